package stories

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/audit"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestTheAuditLogSaysWhoDidWhatOnWhichSealWithWhichResult(t *testing.T) {
	t.Parallel()
	s := StartCompany(t, "SUTLER_TRUSTED_PROXIES=127.0.0.1")
	submission := s.Submission("create", Note, `{}`)
	submission.Reason = "=1+1\n@SUM(A1);-2 <b>"
	first := s.Await(s.Submit(Reviewer1, submission), "in_review")
	s.Approve(Reviewer1, first).Expect(403)
	s.Decide(Beta, "cancel", first, nil).Expect(404)
	s.Amend(Alpha, first, `{"gpus": 1}`).Expect(200)
	second := s.Await(first, "in_review")
	s.Approve(Reviewer2, first).Expect(409)
	s.SignIn(Reviewer2).Post("/requests/"+first.ID+"/approve", url.Values{"seal": {second.Seal}}, "X-Forwarded-For", "192.0.2.7").Expect(303)
	s.Await(second, "done")
	_, err := s.Command(s.Scratch, "state", "export", Note)
	Must(t, err)

	var story []string
	seals := strings.NewReplacer(first.Seal, "first", second.Seal, "second")
	for _, e := range s.AuditLog("target=" + Note) {
		if e.Action == audit.ExportState {
			e.Actor = e.Via
		}
		if e.Action != audit.Propose { // It runs beside the plan, so its place varies.
			story = append(story, strings.TrimSpace(fmt.Sprint(e.Actor, " ", e.Action, " ", e.Result, " ", seals.Replace(e.Seal))))
		}
	}
	Equal(t, "the log", story, []string{
		"reviewer-1 request.submit ok", "Sutler request.plan ok first", "reviewer-1 request.approve refused first",
		"beta-engineer request.cancel refused first", "alpha-engineer request.amend ok", "Sutler request.plan ok second",
		"reviewer-2 request.approve refused first", "reviewer-2 request.approve ok second", "Sutler request.merge ok second",
		"Sutler request.apply started second", "Sutler request.apply ok second", "Sutler request.publish ok second", "host host.state_export ok",
	})
	approvals := s.AuditLog("actor=REVIEWER-2@&action=request.approve")
	Contains(t, approvals[0].Via+" "+approvals[0].Address, " (tests) 127.0.0.1")
	Equal(t, "the approval's origin", approvals[1].Via+" "+approvals[1].Address, "browser 192.0.2.7")
	Contains(t, s.AuditLog("action=request.submit")[0].Detail, submission.Reason)

	b := s.SignIn(Auditor)
	Contains(t, b.Text("/audit?action=request.submit"), "@SUM(A1);-2 <b>")
	b.Page("/audit?from=1/2/2026&actor=kept").Expect(422, "year first", `value="kept"`)
	file := b.Page("/audit/export?format=CSV&action=request.submit").Expect(200)
	Contains(t, file.Header.Get("Content-Disposition"), "attachment", ".csv")
	rows, err := csv.NewReader(strings.NewReader(file.Body)).ReadAll()
	Must(t, err)
	Equal(t, "the reason in the CSV", rows[1][14], "Create note one for alpha in dev: =1+1\n'@SUM(A1);'-2 <b>")
	s.Call(Auditor, "GET", "/audit?format=xlsx", nil).Expect(422, "jsonl or csv")
	Contains(t, s.AuditLog("action=audit.export&actor=auditor")[0].Detail, "target=dev")
}
