//go:build lab

package runner_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ProtonMail/gopenpgp/v2/crypto"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fakeRegistry serves one signed provider, test/fake 1.0.0, by the provider registry protocol.
func fakeRegistry(t *testing.T, downloads *atomic.Int32) *httptest.Server {
	t.Helper()
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	header := &zip.FileHeader{Name: "terraform-provider-fake_v1.0.0"}
	header.SetMode(0o755)
	_, err := must(zipper.CreateHeader(header)).Write([]byte("#!/bin/sh\n"))
	if err := errors.Join(err, zipper.Close()); err != nil {
		t.Fatal(err)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))
	sums := sum + "  fake.zip\n"
	key := must(crypto.GenerateKey("Test", "test@example.com", "rsa", 2048))
	documents := map[string]string{
		"/.well-known/terraform.json": `{"providers.v1": "/v1/"}`,
		"/v1/test/fake/versions":      `{"versions": [{"version": "1.0.0", "protocols": ["6.0"]}]}`,
		"/v1/test/fake/1.0.0/download/" + runtime.GOOS + "/" + runtime.GOARCH: fmt.Sprintf(`{"protocols": ["6.0"], "os": %q, "arch": %q,
			"filename": "fake.zip", "download_url": "/fake.zip", "shasum": %q, "shasums_url": "/sums", "shasums_signature_url": "/sums.sig",
			"signing_keys": {"gpg_public_keys": [{"ascii_armor": %q}]}}`, runtime.GOOS, runtime.GOARCH, sum, must(key.GetArmoredPublicKey())),
		"/sums":     sums,
		"/sums.sig": string(must(must(crypto.NewKeyRing(key)).SignDetached(crypto.NewPlainMessage([]byte(sums)))).GetBinary()),
		"/fake.zip": archive.String(),
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/fake.zip" && r.Method == http.MethodGet {
			downloads.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(documents[r.URL.Path]))
	}))
	t.Cleanup(server.Close)
	return server
}

// It is a lab test because only on Linux does the engine take its CAs from SSL_CERT_FILE.
func TestLabAProviderFromARegistryIsDownloadedOnceAndSealedAlikeEveryTime(t *testing.T) {
	var downloads atomic.Int32
	registry, ca := fakeRegistry(t, &downloads), filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	source := registry.Listener.Addr().String() + "/test/fake"
	files := map[string]runner.File{"m/main.tf": {Content: fmt.Appendf(nil, "terraform {\n required_providers {\n fake = { source = %q }\n }\n}", source)}}
	ws := must(runner.New(t.Context(), runner.Config{Engine: os.Getenv("SUTLER_ENGINE"), Dir: t.TempDir()})).Workspace("w")
	initialise := func() ([]string, error) {
		var log bytes.Buffer
		err := ws.Prepare(runner.Spec{Files: files, Dir: "m", Backend: "terraform {}"})
		if err := errors.Join(err, ws.Init(t.Context(), runner.Env{"SSL_CERT_FILE": ca}, &log)); err != nil {
			return nil, fmt.Errorf("%w: %s", err, &log)
		}
		return ws.Resolved()
	}

	first, second := must(initialise()), must(initialise())
	if len(first) != 2 || !slices.Equal(first, second) || downloads.Load() != 1 {
		t.Errorf("resolved as %v and then %v, with %d downloads", first, second, downloads.Load())
	}

	files["m/.terraform.lock.hcl"] = runner.File{Content: fmt.Appendf(nil,
		"provider %q {\n version = \"1.0.0\"\n hashes = [\"zh:%s\"]\n}\n", source, strings.Repeat("0", 64))}
	if _, err := initialise(); !errors.Is(err, runner.ErrEngine) || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("with another checksum in the repo's lock file: %v", err)
	}
}
