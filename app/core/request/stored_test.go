package request_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
)

// testdata/stored.json is a request as a database holds it. It is never edited: a later format gets
// a file of its own.
func TestAStoredRequestStillOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/stored.json")
	if err != nil {
		t.Fatal(err)
	}
	var r request.Request
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		t.Fatal(err)
	}
	if r.Phase() != request.InReview || r.Next() != request.Wait || !r.NeedsRepair() || !r.Current.Destroys() || r.Past[0].Apply.Result != request.Errored {
		t.Errorf("a revert in review after a failed apply opens as %s with %s next: %+v", r.Phase(), r.Next(), r)
	}
}
