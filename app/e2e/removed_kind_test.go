package e2e

import (
	"net/url"
	"path"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAResourceWhoseKindWasRemovedCanBeForgottenAndNotDestroyed(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{}`), "done")
	effects := s.Effects()
	repo := s.Clone()
	repo.Git("rm", "-rq", "modules/note")
	repo.Write("environments/dev/note.tfvars", "gpus = 1\n")
	repo.Replace("sutler.hcl", `kind "note" { module = "modules/note" }`, "")
	repo.Push()

	report, _ := s.Command(s.Scratch, "doctor") // Only this warning matters here.
	Contains(t, report, `does not have kind "note", which still has 1 resource: `+Note)

	const page = "/resources/" + Note
	alpha := s.SignIn(Alpha)
	Absent(t, alpha.Page(page).Expect(200, "no longer offers this type", `id="forget"`).Body, `id="delete"`, `id="change"`, `id="promote"`)
	form := url.Values{"reason": {"Retired"}, "confirm": {"one"}}
	alpha.Post(page+"/delete", form).Expect(422)

	// With the module gone, nothing says whether a variable that was added by hand is sensitive.
	applied := s.OnMainText(NoteFile) + "\n"
	repo.Write(NoteFile, applied+"token = \"hunter2\"\n")
	repo.Push()
	Absent(t, s.Call(Alpha, "POST", "/requests/preview", s.Submission("forget", Note, `{}`)).Body, "hunter2")
	alpha.Post(page+"/forget", form).Expect(409, "whether it is a secret")
	repo.Git("revert", "--no-edit", "HEAD")
	repo.Git("push", "--quiet")

	r := api.Request{ID: path.Base(alpha.Post(page+"/forget", form).Expect(303).Header.Get("Location"))}
	r = s.Await(r, "in_review")
	if r.Plan.Forget == 0 || r.Plan.Destroy > 0 {
		t.Fatalf("the plan is %+v", *r.Plan)
	}
	s.SignIn(Reviewer2).Page("/requests/" + r.ID).Expect(200)
	s.Land(r, "done")
	s.Call(Alpha, "GET", page, nil).Expect(404)
	Equal(t, "its file is on main", s.OnMain(NoteFile), false)
	Equal(t, "what was done to the real thing", s.Effects(), effects)
}
