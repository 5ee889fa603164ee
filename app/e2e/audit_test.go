package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/audit"
)

func (s *server) audited(query string) (entries []audit.Entry) {
	s.t.Helper()
	for line := range strings.Lines(s.call(auditor, "GET", "/audit?"+query, nil).expect(200).body) {
		var e audit.Entry
		must(s.t, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

func TestTheAuditLogSaysWhoDidWhatOnWhichSealWithWhichResult(t *testing.T) {
	t.Parallel()
	s := startCompany(t, "SUTLER_TRUSTED_PROXIES=127.0.0.1")
	wish := s.wish("create", note, `{}`)
	wish.Reason = "=1+1\n@SUM(A1);-2 <b>"
	first := s.await(s.submit(reviewer1, wish), "in_review")
	s.approve(reviewer1, first).expect(403)
	s.decide(beta, "cancel", first, nil).expect(404)
	s.amend(alpha, first, `{"gpus": 1}`).expect(200)
	second := s.await(first, "in_review")
	s.approve(reviewer2, first).expect(409)
	s.signIn(reviewer2).post("/requests/"+first.ID+"/approve", url.Values{"seal": {second.Seal}}, "X-Forwarded-For", "192.0.2.7").expect(303)
	s.await(second, "done")
	_, err := s.command(s.scratch, "state", "export", note)
	must(t, err)

	var story []string
	seals := strings.NewReplacer(first.Seal, "first", second.Seal, "second")
	for _, e := range s.audited("target=" + note) {
		if e.Action == audit.ExportState {
			e.Actor = e.Via
		}
		if e.Action != audit.Propose { // It runs beside the plan, so its place varies.
			story = append(story, strings.TrimSpace(fmt.Sprint(e.Actor, " ", e.Action, " ", e.Result, " ", seals.Replace(e.Seal))))
		}
	}
	equal(t, "the log", story, []string{
		"reviewer-1 request.submit ok", "Sutler request.plan ok first", "reviewer-1 request.approve refused first",
		"beta-engineer request.cancel refused first", "alpha-engineer request.amend ok", "Sutler request.plan ok second",
		"reviewer-2 request.approve refused first", "reviewer-2 request.approve ok second", "Sutler request.merge ok second",
		"Sutler request.apply started second", "Sutler request.apply ok second", "Sutler request.publish ok second", "host host.state_export ok",
	})
	approvals := s.audited("actor=REVIEWER-2@&action=request.approve")
	contains(t, approvals[0].Via+" "+approvals[0].Address, " (tests) 127.0.0.1")
	equal(t, "the approval's origin", approvals[1].Via+" "+approvals[1].Address, "browser 192.0.2.7")
	contains(t, s.audited("action=request.submit")[0].Detail, wish.Reason)

	b := s.signIn(auditor)
	contains(t, b.text("/audit?action=request.submit"), "@SUM(A1);-2 <b>")
	b.page("/audit?from=1/2/2026&actor=kept").expect(422, "year first", `value="kept"`)
	file := b.page("/audit/export?format=CSV&action=request.submit").expect(200)
	contains(t, file.header.Get("Content-Disposition"), "attachment", ".csv")
	rows, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	must(t, err)
	equal(t, "the reason in the CSV", rows[1][14], "Create note one for alpha in dev: =1+1\n'@SUM(A1);'-2 <b>")
	s.call(auditor, "GET", "/audit?format=xlsx", nil).expect(422, "jsonl or csv")
	contains(t, s.audited("action=audit.export&actor=auditor")[0].Detail, "target=dev")
}

func TestARefusedFormIsAuditedButNotItsPreviewAndNoEntryIsHuge(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	r, b := s.inReview(note, `{}`), s.signIn(beta)
	for _, intent := range []string{"check", ""} {
		b.post("/requests/"+r.ID+"/amend", url.Values{"intent": {intent}}).expect(404)
		b.post("/resources/"+note+"/change", url.Values{"intent": {intent}}).expect(403)
		b.post("/new/note", url.Values{"intent": {intent}, "environment": {"prod"}, "name": {"two"}})
	}
	s.call(beta, "POST", "/requests", s.wish("create", "prod/beta/"+strings.Repeat("k", 900_000)+"/a", `{}`)).expect(403)
	var got []string
	for _, e := range s.audited("result=refused") {
		got = append(got, fmt.Sprint(e.Action, " ", e.Resource, " ", len(e.Detail) < 200))
	}
	equal(t, "refusals", got, []string{"request.amend " + note + " true", "request.submit " + note + " true", "request.submit prod/beta/note/two true", "request.submit  true"})
}

func TestALongAuditLogIsPagedAndExportedWhole(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	const n = 510
	for range n {
		s.call(beta, "POST", "/requests", api.Submission{Action: "create", Team: "alpha"}).expect(403)
	}
	equal(t, "exported entries", len(s.audited("result=refused")), n)
	b, shown := s.signIn(admin), 0
	for path := "/audit?result=refused"; path != ""; {
		page := b.page(path).expect(200)
		if shown, path = shown+strings.Count(page.body, "<time"), ""; strings.Contains(page.body, `rel="next"`) {
			path = page.find(`rel="next" href="([^"]*)"`)
		}
	}
	equal(t, "entries on the pages", shown, n)
}
