package canary_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/testkit/canary"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const secret = "canary-5b0e71c2d9a4"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// padded is long enough to be compressed, so that the text is not stored as it is.
func padded(text string) string { return strings.Repeat("canary padding ", 100) + text }

func TestASecretIsFoundHoweverItIsWrapped(t *testing.T) {
	inBase64 := func(before string) func(string) []byte {
		return func(text string) []byte { return base64.StdEncoding.AppendEncode(nil, []byte(before+text+"!")) }
	}
	inGzip := func(text string) []byte {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err := io.WriteString(w, padded(text))
		must(t, err, w.Close())
		return b.Bytes()
	}
	for name, wrap := range map[string]func(string) []byte{
		"plain":            func(text string) []byte { return []byte(padded(text)) },
		"hex":              func(text string) []byte { return hex.AppendEncode(nil, []byte(text)) },
		"base64":           inBase64(""),
		"base64 after one": inBase64("a"),
		"base64 after two": inBase64("ab"),
		"gzip":             inGzip,
		"gzip in zip": func(text string) []byte {
			var b bytes.Buffer
			archive := zip.NewWriter(&b)
			w, err := archive.Create("plan")
			must(t, err)
			_, err = w.Write(inGzip(text))
			must(t, err, archive.Close())
			return b.Bytes()
		},
	} {
		if !canary.In(wrap(secret), secret) || canary.In(wrap("canary-of-another-test"), secret) {
			t.Errorf("%s: the secret is missed, or found where it is not", name)
		}
	}
}

func TestASecretIsFoundInTheHistoryOfARepo(t *testing.T) {
	repo := testrepo.Clone(t, testrepo.New(t, nil))
	objects := strings.TrimSpace(repo.Git("rev-parse", "--absolute-git-dir")) + "/objects"
	expect := func(when string, want int) {
		t.Helper()
		found, searched, err := canary.Files(objects, secret)
		if len(found) != want || searched == 0 || err != nil {
			t.Errorf("%s: found in %q of %d files (%v)", when, found, searched, err)
		}
	}
	expect("before the commit", 0)
	repo.Write("leak", padded(secret))
	repo.Git("add", "leak")
	expect("in a loose object", 1)
	repo.Git("commit", "--message", "Leak")
	repo.Git("repack", "-a", "-d")
	expect("in a pack", 1)
}
