package stories

import (
	"net/url"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestARefusedFormMarksItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev("delete { ticket = true }")
	s.Land(s.InReview(Note, `{"text": "first", "gpus": 2}`), "done")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "by hand", "gpus": 8}`)), "in_review"), "done")
	admin, alpha := s.SignIn(Admin), s.SignIn(Alpha)
	const page = "/resources/" + Note
	for _, tt := range []struct {
		who          *Session
		target, form string
		marked       string
	}{
		{alpha, page + "/delete", "reason=typed-1&ticket=typed-2&confirm=typed-3", "delete-confirm"},
		{alpha, page + "/delete", "reason=typed-1&ticket=+&confirm=one", "ticket"},
		{alpha, page + "/forget", "reason=typed-1&confirm=typed-2", "forget-confirm"},
		{admin, page + "/state/restore", "version=1&latest=2&reason=typed-1&confirm=typed-2", "confirm"},
		{admin, "/freezes", "covers=dev&until=typed-1&reason=typed-2", "until"},
		{admin, "/freezes", "covers=dev&until=3m&reason=typed-1", "until"},
		{alpha, "/tokens", "days=7&name=typed-" + strings.Repeat("x", 60), "token-name"},
	} {
		form, err := url.ParseQuery(tt.form)
		Must(t, err)
		reply := tt.who.Post(tt.target, form).Expect(422, `role="alert"`)
		Equal(t, "marked after "+tt.form, reply.All(`<\w+ [^<>]*id="([\w-]+)"[^<>]* aria-invalid="true" autofocus`), []string{tt.marked})
		reply.Find(`id="` + tt.marked + `-problem" class="problem">([^<]+)`)
		for _, values := range form {
			if strings.HasPrefix(values[0], "typed") {
				reply.Expect(422, values[0])
			}
		}
	}
	admin.Page("/audit/export?format=csv&from=soon&actor=someone").Expect(422, "Write the year first", `value="someone"`)

	s.Engine.Hold("plan")
	alpha.Post(page+"/delete", url.Values{"reason": {"Done"}, "ticket": {"OPS-77"}, "confirm": {"one"}}).Expect(303)
	Contains(t, admin.Page("/audit/export?format=csv&target=delete+ops-77&from=yesterday").Expect(200).Body, ",ticket\n", ",OPS-77\n")
}

func TestThePagesSayWhoHoldsWhatAndWhereAPoolIsOverdrawn(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 16\n}")
	leased := s.Submission("create", Note, `{"text": "first", "gpus": 2}`)
	leased.ExpiresAt = "30 days"
	s.Land(s.Await(s.Submit(Alpha, leased), "in_review"), "done")
	s.Engine.Hold("plan")
	theirs := s.Submit(Beta, s.Submission("create", "dev/beta/note/b", `{"gpus": 14}`))

	admin, alpha := s.SignIn(Admin), s.SignIn(Alpha)
	const own = "Team alpha: one gpus in dev · Until "
	Contains(t, admin.Text("/ledger"), own, "2 allocated Team beta: b gpus in dev · Not allocated yet 14 requested")
	Contains(t, alpha.Text("/ledger"), own)
	Absent(t, alpha.Text("/ledger"), "Team beta", "Over capacity")
	s.SignIn(Beta).Page("/resources/dev/beta/note/b").Expect(404, `href="/requests/`+theirs.ID+`"`)
	Absent(t, alpha.Page("/resources/dev/beta/note/b").Expect(404).Body, theirs.ID)

	repo := s.Clone()
	repo.Replace("sutler.hcl", "total = 16", "total = 10")
	repo.Push()
	const overdrawn = "Over capacity by 6: gpus in dev. The total is 10, with 2 allocated and 14 requested."
	for page, who := range map[string]*Session{"/overview": admin, "/attention": alpha, "/ledger": alpha, "/resources/" + Note: alpha} {
		Contains(t, who.Text(page), overdrawn)
	}

	Absent(t, admin.Text("/operations"), "sutler.hcl on main")
	repo.Replace("sutler.hcl", "total = 10", "totall = 10")
	repo.Push()
	for _, page := range []string{"/overview", "/operations"} {
		Contains(t, admin.Text(page), "sutler.hcl on main has an error", "totall")
	}
}
