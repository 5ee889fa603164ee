package stories

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAResourceThatIsTooCostlyToCheckCanBeOpenedAndDeleted(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	files := CostlyFiles(t)
	delete(files, "modules/costly/form.hcl")
	s := StartNotes(t, files)
	const resource = "dev/alpha/costly/old"
	created := s.Land(s.InReview(resource, `{"told": 1000}`), "done")
	checkout := s.Clone()
	checkout.Write("modules/costly/form.hcl", CostlyHints)
	checkout.Push()

	browser := s.SignIn(Alpha)
	s.Call(Alpha, "POST", "/requests", s.Submission("update", resource, `{"turns": 2}`)).Expect(422, "body.values.told")
	browser.Page("/requests/" + created.ID).Expect(200)
	browser.Page("/resources/" + resource).Expect(200)
	deletion := s.Submission("delete", resource, `{}`)
	deletion.Confirm = "old"
	s.Land(s.Await(s.Submit(Alpha, deletion), "in_review"), "done")
}
