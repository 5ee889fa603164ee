package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// behindProxy serves the forge as https://forge.test, a name that only the returned proxy knows.
func behindProxy(t *testing.T, site http.Handler) (proxyURL, certificate string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	Must(t, err)
	template := &x509.Certificate{DNSNames: []string{"forge.test"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(t, err)
	front := httptest.NewUnstartedServer(site)
	front.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		to, err := new(net.Dialer).DialContext(r.Context(), "tcp", front.Listener.Addr().String())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		from, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(from, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(to, from); _ = to.Close() }()
		_, _ = io.Copy(from, to)
		_ = from.Close()
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestForgeIsReachedThroughAProxyWithAPrivateCA(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil)
		proxy, certificate := behindProxy(t, s.Site.Line)
		s.Env = append(s.Env, "HTTPS_PROXY="+proxy, "SUTLER_FORGE_URL=Forge.test/")
		_, err := s.Command(s.Scratch, "doctor")
		Contains(t, fmt.Sprint(err), "unknown authority", "name its certificate in SUTLER_FORGE_CA_FILE")

		s.Write("ca.pem", certificate)
		s.Env = append(s.Env, "SUTLER_FORGE_CA_FILE="+filepath.Join(s.Scratch, "ca.pem"))
		s.Open().Land(s.InReview(Note, `{}`), "done")
	})
}

func TestTheDoctorTriesSignInTheEngineProvidersAndBackends(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, scaffold.Files{
		"modules/note/provider.tf":      []byte("terraform {\n  required_providers {\n    absent = { source = \"registry.test/nobody/absent\" }\n  }\n}\n"),
		"environments/prod/backend.hcl": []byte(`backend "http" { address = "gopher://${root}" }`),
	}).BehindFakeSSO()
	s.Env = append(s.Env, "SUTLER_PROVIDER_MIRROR="+t.TempDir())
	s.SSO.Fail("/")
	_, err := s.Command(s.Scratch, append([]string{"doctor"}, s.Args...)...)
	Contains(t, fmt.Sprint(err), "FAIL  sign-in", "/auth/callback", "ok    engine", "FAIL  kind note", "nobody/absent", "SUTLER_PROVIDER_MIRROR",
		"ok    state in dev", "FAIL  state in prod", "environments/prod/backend.hcl", "found 3 faults")
	_, err = s.Command(s.Scratch, "doctor", "--engine", filepath.Join(s.Scratch, "missing"), "--secret-key-file", "missing.key")
	Contains(t, fmt.Sprint(err), "FAIL  engine", "There is no platform repo", "FAIL  secret key", "openssl rand -hex 32")
}
