package enginefetch_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/opentofu/tofudl/mockmirror"

	"github.com/sutler-portal/sutler/app/infra/enginefetch"
)

// The mirror is tofudl's own fake, on loopback. It signs one release, 1.0.0, with a key of its own.
func TestOnlyTheSignedPinnedReleaseIsInstalled(t *testing.T) {
	mirror := mockmirror.NewFromBinary(t, []byte("#!/bin/sh\necho fetched\n"))
	good := enginefetch.Source{APIURL: mirror.APIURL(), URLTemplate: mirror.DownloadMirrorURLTemplate(), GPGKey: mirror.GPGKey()}
	base := strings.TrimSuffix(good.APIURL, "/api.json")
	tamperer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tar.gz") {
			_, _ = fmt.Fprint(w, "something else")
			return
		}
		http.Redirect(w, r, base+r.URL.Path, http.StatusFound)
	}))
	defer tamperer.Close()
	gone := httptest.NewServer(nil)
	gone.Close()

	dir := t.TempDir()
	for cause, tt := range map[string]struct {
		source  enginefetch.Source
		version string
	}{
		"ignature": {enginefetch.Source{APIURL: good.APIURL, URLTemplate: good.URLTemplate}, "1.0.0"},
		"checksum": {enginefetch.Source{APIURL: good.APIURL, URLTemplate: strings.Replace(good.URLTemplate, base, tamperer.URL, 1), GPGKey: good.GPGKey}, "1.0.0"},
		"o such":   {good, "1.0.1"},
		"refused":  {enginefetch.Source{APIURL: gone.URL, URLTemplate: good.URLTemplate}, "1.0.0"},
	} {
		_, err := enginefetch.Fetch(t.Context(), tt.source, tt.version, dir)
		left, _ := os.ReadDir(dir)
		if message := fmt.Sprint(err); !strings.Contains(message, cause) || !strings.Contains(message, "Install OpenTofu") || len(left) > 0 {
			t.Errorf("want a refusal for %q, got %v, leaving %v", cause, err, left)
		}
	}

	// The second time it needs no mirror.
	for _, source := range []enginefetch.Source{good, {APIURL: gone.URL, URLTemplate: gone.URL}} {
		path, err := enginefetch.Fetch(t.Context(), source, "1.0.0", dir)
		if err != nil {
			t.Fatal(err)
		}
		if out, err := exec.CommandContext(t.Context(), path).Output(); string(out) != "fetched\n" {
			t.Errorf("it prints %q (%v)", out, err)
		}
	}
}
