//go:build lab

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// mailpit is a real SMTP server of the test's own, which demands TLS and a password.
type mailpit struct {
	t             *testing.T
	dir, smtp, ui string
}

func newMailpit(t *testing.T) mailpit {
	m := mailpit{t: t, dir: t.TempDir()}
	for name, address := range map[string]*string{"smtp": &m.smtp, "ui": &m.ui} {
		l, _, err := listen.Loopback(t.Context(), filepath.Join(m.dir, name))
		Must(t, err)
		defer func() { Must(t, l.Close()) }()
		*address = l.Addr().String()
	}
	_, err := Run(t, m.dir, nil, "sh", "-ec", `echo sutler:mail-password >users
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=mail -addext subjectAltName=IP:127.0.0.1`)
	Must(t, err)
	return m
}

func (m mailpit) start(security string) {
	cmd := exec.CommandContext(context.Background(), "mailpit", "--smtp", m.smtp, "--listen", m.ui, "--database", "mail.db", "--disable-version-check",
		"--smtp-disable-rdns", "--smtp-auth-file", "users", "--smtp-tls-cert", "cert.pem", "--smtp-tls-key", "key.pem", "--smtp-require-"+security)
	cmd.Dir = m.dir
	Must(m.t, cmd.Start())
	m.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	Eventually(m.t, "Mailpit answers", func() bool {
		_, err := Run(m.t, "", nil, "curl", "-fsS", "--noproxy", "*", "http://"+m.ui+"/readyz")
		return err == nil
	})
}

// serving returns a company's server that mails through m.
func (m mailpit) serving(security, more string) *Server {
	return m.servingRepo(Company, security, more)
}

func (m mailpit) servingRepo(files scaffold.Files, security, more string) *Server {
	host, port, err := net.SplitHostPort(m.smtp)
	Must(m.t, err)
	s := NewNotes(m.t, files).BehindFakeSSO().AddConfig(`smtp {
  host     = %q
  port     = %s
  security = %q
  username = "sutler"
  password = "mail-password\n"
  from     = "Sutler <sutler@example.com>"
}
%s`, host, port, security, more)
	s.Env = append(s.Env, "SSL_CERT_FILE="+filepath.Join(m.dir, "cert.pem"))
	return s
}

type letter struct {
	ID, Subject, Text string
	To                []struct{ Address string }
	headers           map[string][]string
}

// await returns every letter, oldest first, once there are n or more.
func (m mailpit) await(n int) []letter {
	m.t.Helper()
	get := func(path string) Reply {
		return Send(m.t, http.DefaultClient, "GET", "http://"+m.ui+"/api/v1/"+path, nil).Expect(200)
	}
	var letters []letter
	Eventually(m.t, fmt.Sprint(n, " letters have come"), func() bool {
		letters = Decode[struct{ Messages []letter }](get("messages?limit=500")).Messages
		return len(letters) >= n
	})
	for i, l := range letters {
		letters[i] = Decode[letter](get("message/" + l.ID))
		letters[i].headers = Decode[map[string][]string](get("message/" + l.ID + "/headers"))
	}
	slices.Reverse(letters)
	return letters
}

func TestLabMailReachesEachPersonOnceThoughTheServerWasDown(t *testing.T) {
	t.Parallel()
	m := newMailpit(t)
	s := m.serving("starttls", "notify \"on-call\" {\nmail = [\"on-call@example.com\"]\ntopics = [\"failed\"]\n}").Start().MakeTokens()
	s.SignIn(Reviewer1).Post("/notifications/mail", url.Values{"mail": {"off"}}).Expect(303)
	r, overseer := s.InReview(Note, `{"text": "a-private-value"}`), s.SignIn(Admin)
	Eventually(t, "the admin sees the trouble", func() bool { return strings.Contains(overseer.Text("/overview"), "connection refused") })
	m.start("starttls")
	m.await(1)
	s.Decide(Reviewer2, "request-changes", r, api.Explanation{Reason: "Меньше, 더 적게"}).Expect(200)
	s.Amend(Alpha, r, `{"gpus": 1}`).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/note/two", `{"fault": "plan"}`)), "held")
	overseer.Post("/targets/people/test", nil).Expect(200, "has accepted the test")

	var got []string
	letters := m.await(7)
	for _, l := range letters {
		got = append(got, l.To[0].Address+" "+l.Subject)
		Absent(t, l.Text, "a-private-value")
	}
	const one, two = ": Create note one for alpha in dev", ": Create note two for beta in dev"
	Equal(t, "the letters", slices.Sorted(slices.Values(got)), []string{
		"admin@example.com [Sutler] Test notification",
		"alpha-engineer@example.com [Sutler] Changes requested" + one, "alpha-engineer@example.com [Sutler] Ready to use" + one,
		"beta-engineer@example.com [Sutler] On hold" + two, "on-call@example.com [Sutler] On hold" + two,
		"reviewer-2@example.com [Sutler] Back in review" + one, "reviewer-2@example.com [Sutler] Ready for review" + one,
	})
	Contains(t, fmt.Sprint(letters), r.URL, "Plan: 3 to add", "> reviewer-2 wrote:\r\n> Меньше, 더 적게", s.URL+"/resources/"+Note)
	Absent(t, s.Read("server.log")+overseer.Page("/overview").Body, "mail-password")
}

func TestLabMailKeepsUsersTextOutOfItsHeaders(t *testing.T) {
	t.Parallel()
	m := newMailpit(t)
	m.start("tls")
	s := m.serving("tls", "")
	s.SSO.Set(Alpha, oidctest.User{IDToken: oidctest.Claims{"groups": []string{"ml-alpha"}, "name": "A\r\nBcc: other@example.com"}})
	s.Start().MakeTokens().SignIn(Reviewer1).Post("/notifications/mail", url.Values{"mail": {"off"}}).Expect(303)
	r := s.InReview(Note, `{}`)
	s.Decide(Reviewer2, "comment", r, api.Comment{Text: "Tell me more."}).Expect(200)
	texts := slices.DeleteFunc(slices.Clone(proptest.Awkward), func(text string) bool { return strings.TrimSpace(text) == "" })
	for _, text := range texts {
		s.Decide(Alpha, "comment", r, api.Comment{Text: text}).Expect(200)
	}
	var quotes []string
	for _, l := range m.await(2 + len(texts)) {
		Equal(t, "the headers", strings.Join(slices.Sorted(maps.Keys(l.headers)), " "),
			"Auto-Submitted Content-Transfer-Encoding Content-Type Date From Message-Id Mime-Version Received References Return-Path Subject To")
		headers, err := json.Marshal(l.headers)
		Must(t, err)
		Absent(t, string(headers), "other@example.com")
		quotes = append(quotes, Reply{T: t, Body: strings.ReplaceAll(l.Text, "&", "&amp;")}.Find(`wrote:\r\n> (.*?)\r\n\r\n-- `))
	}
	for _, text := range texts {
		if quoted := strings.NewReplacer("\n", "\r\n> ", "\u2028", "\r\n> ").Replace(strings.TrimSpace(text)); !slices.Contains(quotes, quoted) {
			t.Errorf("no letter quotes %q", text)
		}
	}
}
