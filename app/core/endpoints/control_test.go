package endpoints_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/endpoints"
)

func TestNoFormatHasARawControlCharacter(t *testing.T) {
	const controls = "\x00\x07\x1b\x7f\u009b"
	for _, format := range []endpoints.Format{endpoints.Dotenv, endpoints.Markdown, endpoints.JSON} {
		if file := write(t, format, "a"+controls+"[2J"); strings.ContainsAny(file, controls) || !strings.Contains(file, `\u001b`) {
			t.Errorf("%s is %q", format, file)
		}
	}
	var back map[string]map[string]string
	err := json.Unmarshal([]byte(write(t, endpoints.JSON, controls)), &back)
	if got := back["dev/alpha/note/my-note"]["text"]; err != nil || got != controls {
		t.Errorf("JSON reads back as %q (%v)", got, err)
	}
}
