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
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// behindProxy serves the forge as https://forge.test, a name that only the returned proxy knows.
func behindProxy(t *testing.T, site http.Handler) (proxyURL, certificate string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"forge.test"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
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
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil)
		proxy, certificate := behindProxy(t, s.site.Line)
		s.env = append(s.env, "HTTPS_PROXY="+proxy, "SUTLER_FORGE_URL=Forge.test/")
		_, err := s.command(s.scratch, "doctor")
		contains(t, fmt.Sprint(err), "unknown authority", "name its certificate in SUTLER_FORGE_CA_FILE")

		s.write("ca.pem", certificate)
		s.env = append(s.env, "SUTLER_FORGE_CA_FILE="+filepath.Join(s.scratch, "ca.pem"))
		s.open().land(s.inReview(note, `{}`), "done")
	})
}

func TestForgeFaultsAreNamedByTheDoctorWithTheirCures(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil)
		fails := func(words []string, flags ...string) {
			t.Helper()
			_, err := s.command(s.scratch, append([]string{"doctor"}, flags...)...)
			contains(t, fmt.Sprint(err), append(words, "FAIL", "To mend: ")...)
			absent(t, fmt.Sprint(err), s.site.Settings.Token)
		}
		fails([]string{"The token is wrong, revoked or expired"}, "--forge-token", "wrong-token")
		fails([]string{"Check SUTLER_FORGE_REPO"}, "--forge-repo", "nobody/nothing")
		fails([]string{"SUTLER_FORGE_BRANCH"}, "--forge-branch", "trunk")
		s.site.Protect(forgetest.Rules{})
		fails([]string{"main does not require " + forge.ApprovalCheck})
	})
}

func TestTheDoctorTriesSignInTheEngineProvidersAndBackends(t *testing.T) {
	t.Parallel()
	s := newNotes(t, scaffold.Files{
		"modules/note/provider.tf":      []byte("terraform {\n  required_providers {\n    absent = { source = \"registry.test/nobody/absent\" }\n  }\n}\n"),
		"environments/prod/backend.hcl": []byte(`backend "http" { address = "gopher://${root}" }`),
	}).behindFake()
	s.env = append(s.env, "SUTLER_PROVIDER_MIRROR="+t.TempDir())
	s.idp.Fail("/")
	_, err := s.command(s.scratch, append([]string{"doctor"}, s.args...)...)
	contains(t, fmt.Sprint(err), "FAIL  sign-in", "/auth/callback", "ok    engine", "FAIL  kind note", "nobody/absent", "SUTLER_PROVIDER_MIRROR",
		"ok    state in dev", "FAIL  state in prod", "environments/prod/backend.hcl", "found 3 faults")
	_, err = s.command(s.scratch, "doctor", "--engine", filepath.Join(s.scratch, "missing"))
	contains(t, fmt.Sprint(err), "FAIL  engine", "There is no platform repo")
}

func TestAnInstallationMovesToAForgeOnceNoRequestIsOpen(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	s.land(s.inReview(note, `{"gpus": 1}`), "done")
	open := s.inReview("dev/alpha/note/two", `{}`)
	s.stop(syscall.SIGTERM)
	site, embedded := forgetest.StartGitLab(t, s.clone().Dir), s.env
	s.args = nil
	_, err := sited{s, site}.connect(site.Settings).command(s.scratch, "serve", "--listen", "127.0.0.1:0")
	contains(t, fmt.Sprint(err), open.ID, "are open on the embedded forge")

	s.env = embedded
	s.start().decide(alpha, "cancel", open, nil).expect(200)
	s.stop(syscall.SIGTERM)
	moved := sited{s, site}.connect(site.Settings)
	s.start()
	changed := s.await(s.submit(alpha, s.wish("update", note, `{"gpus": 2}`)), "in_review")
	moved.awaitComment(s.land(changed, "done"), "Done")
	equal(t, "GPUs", s.output(note, "gpus"), "2")
	contains(t, s.signIn(alpha).text("/merge-requests/1"), "Merged")
}
