package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func TestAnotherTeamSeesAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview(note, `{}`), "done")
	s.hold("hold-plan")
	r := s.submit(alpha, s.wish("update", note, `{"gpus": 1}`))
	own, other, stranger := s.signIn(alpha), s.signIn(beta), s.signedOut()
	request := "/requests/" + r.ID
	eventually(t, "the plan runs", func() bool { return strings.Contains(own.page(request).body, "/log?") })
	log := own.page(request).find(`hx-get="([^"]*/log\?)`)
	s.release("hold-plan")
	r = s.await(r, "in_review")

	for _, path := range []string{request, request + "/live", request + "/amend", log, "/requests?after=" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + note} {
		own.page(path).expect(200)
		other.page(path).expect(404)
		equal(t, "where a stranger is sent", stranger.page(path).expect(303).header.Get("Location"), "/sign-in?next="+url.QueryEscape(path))
	}
	mine := s.submit(beta, s.wish("create", "dev/beta/note/theirs", `{}`))
	other.page(strings.Replace(log, r.ID, mine.ID, 1)).expect(404)
	for _, path := range []string{"/", "/requests", "/teams/beta"} {
		equal(t, path+" lists the other team's request", strings.Contains(other.text(path), "for alpha"), false)
	}
	other.page("/inbox").expect(403)
	other.page("/resources/" + note + "/change").expect(403)
	other.post("/resources/"+note+"/sync", nil).expect(403)

	for _, path := range []string{request, "/requests?team=alpha", "/resources/" + note, "/resources/" + note + "/outputs"} {
		s.call(alpha, "GET", path, nil).expect(200)
		s.call(beta, "GET", path, nil).expect(404)
		s.call("nobody", "GET", path, nil).expect(401)
	}
	equal(t, "requests that beta lists", len(decode[[]api.Request](s.call(beta, "GET", "/requests", nil))), 1)
	s.call(beta, "POST", "/requests", s.wish("create", "dev/alpha/note/two", `{}`)).expect(403)
	s.call(reviewer2, "POST", "/requests", s.wish("create", "dev/alpha/note/two", `{}`)).expect(403)
	consent, reason := api.Consent{Seal: r.Seal}, api.Explanation{Reason: "Because"}
	for verb, body := range map[string]any{
		"approve": consent, "apply": consent, "reject": reason, "cancel": reason, "retry": reason, "revert": reason, "amend": api.Amendment{Values: s.values(`{}`)},
	} {
		s.decide(beta, verb, r, body).expect(404)
		s.decide("nobody", verb, r, body).expect(401)
		form := url.Values{"seal": {r.Seal}, "reason": {"Because"}}
		other.post(request+"/"+verb, form).expect(404)
		stranger.post(request+"/"+verb, form).expect(401)
	}
	equal(t, "the request afterwards", s.get(r), r)
}

func TestFormsAreRefusedFromElsewhere(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{}`)
	browser, path, form := s.signIn(reviewer2), "/requests/"+r.ID+"/approve", url.Values{"seal": {r.Seal}}

	browser.post(path, form, "Sec-Fetch-Site", "cross-site").expect(403)
	browser.post(path, form, "Origin", "https://elsewhere.example").expect(403)
	s.signedOut().post("/demo/sign-in", url.Values{"account": {admin}}, "Sec-Fetch-Site", "cross-site").expect(403)
	s.signedOut().post("/demo/sign-in", url.Values{"account": {admin}}, "Host", "rebound.example").expect(403)
	own := browser.csrf
	for _, browser.csrf = range []string{"", s.signIn(reviewer2).csrf} {
		browser.post(path, form).expect(403)
	}
	send(t, browser.client, "GET", s.URL+"/api/v1/requests", nil).expect(401)
	equal(t, "approvals", s.get(r).ApprovedBy, []string{})

	for _, next := range []string{"//elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", "https://elsewhere.example"} {
		reply := s.signedOut().post("/demo/sign-in", url.Values{"account": {admin}, "next": {next}})
		equal(t, "where "+next+" leads", reply.header.Get("Location"), "/")
	}

	browser.csrf = own
	site, err := url.Parse(s.URL)
	must(t, err)
	cookies := browser.client.Jar.Cookies(site)
	browser.post("/sign-out", nil).expect(303)
	browser.client.Jar.SetCookies(site, cookies)
	browser.page("/inbox").expect(303)
}

func TestSensitiveValuesReachNoPageReplyLogCommitOrRow(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	var seen strings.Builder
	refusal := s.call(alpha, "POST", "/requests", s.wish("create", note, `{"token": "pasted-91c2"}`)).expect(422, "secret")
	seen.WriteString(refusal.body)

	// The second plan holds the secret unmarked, and a failed apply quotes what it printed.
	s.hold("fail-apply")
	r := s.land(s.inReview(note, `{}`), "failed")
	s.release("fail-apply")
	s.stop(syscall.SIGTERM)
	s.write("token", "rotated-token-22aa")
	s.start()
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")

	browser := s.signIn(admin)
	page := browser.text("/requests/" + r.ID)
	contains(t, page, "input (sensitive) → (sensitive)", "token: (sensitive), key: (sensitive), server: , phase: apply.",
		"Left out for holding the text of a secret: unmarked.")
	for _, path := range []string{"/requests/" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + note} {
		seen.WriteString(browser.page(path).body)
	}
	seen.WriteString(s.signIn(alpha).page("/new/note").expect(200).body)
	for _, path := range []string{"/requests", "/resources/" + note, "/resources/" + note + "/outputs?format=env"} {
		seen.WriteString(s.call(admin, "GET", path, nil).expect(200).body)
	}
	equal(t, "outputs", s.call(admin, "GET", "/resources/"+note+"/outputs", nil).body, `{"gpus":0,"text":"hello"}`+"\n")
	seen.WriteString(s.git("log", "--all", "--patch", "--min-parents=1"))
	seen.WriteString(s.read("server.log"))

	exported := filepath.Join(s.scratch, "exported")
	_, err := s.command(s.scratch, "state", "export", note, "--out", exported)
	must(t, err)
	contains(t, s.read("exported"), "rotated-token-22aa")

	eventually(t, "the work directory is gone", func() bool {
		entries, err := os.ReadDir(filepath.Join(s.data, "engine", "work"))
		return err == nil && len(entries) == 0
	})
	s.stop(syscall.SIGTERM)
	absent(t, seen.String()+s.onDisk(), "s3cr3t", "pasted-91c2", "rotated-token", "default-token", cloudKey, serverOnly)
}

func TestASecretThatOnlyTheStateKnowsIsKeptOutOfDiagnosticsAndStoredLogs(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"modules/note/password.tf": []byte(`
resource "terraform_data" "seed" {}
resource "terraform_data" "password" { input = sensitive("generated-${terraform_data.seed.id}") }
locals { unmarked = nonsensitive(sensitive(terraform_data.password.output)) }
resource "terraform_data" "login" {
  input = var.text
  provisioner "local-exec" { command = "echo logging in with ${local.unmarked}; [ ${var.name} != failing ]" }
  lifecycle {
    precondition {
      condition     = var.text != "refuse"
      error_message = "Cannot log in with ${local.unmarked}."
    }
  }
}`)})
	done, failed := s.land(s.inReview(note, `{}`), "done"), s.land(s.inReview("dev/alpha/note/failing", `{}`), "failed")
	held := s.await(s.submit(alpha, s.wish("update", note, `{"text": "refuse"}`)), "held")
	for _, r := range []api.Request{done, failed, held} {
		page := s.signIn(alpha).text("/requests/" + r.ID)
		if contains(t, page, "in with (sensitive)"); strings.Contains(page, "generated-") {
			t.Errorf("the %s request shows the password:\n%s", r.Phase, page)
		}
	}
}
