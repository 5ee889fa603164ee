package e2e

import (
	"testing"
)

func TestAResourceThatIsTooCostlyToCheckCanBeOpenedAndDeleted(t *testing.T) {
	t.Parallel()
	files := costlyFiles(t)
	delete(files, "modules/costly/form.hcl")
	s := startNotes(t, files)
	const resource = "dev/alpha/costly/old"
	created := s.land(s.inReview(resource, `{"told": 1000}`), "done")
	checkout := s.clone()
	checkout.Write("modules/costly/form.hcl", costlyHints)
	checkout.Push()

	browser := s.signIn(alpha)
	s.call(alpha, "POST", "/requests", s.wish("update", resource, `{"turns": 2}`)).expect(422, "body.values.told")
	browser.page("/requests/" + created.ID).expect(200)
	browser.page("/resources/" + resource).expect(200)
	deletion := s.wish("delete", resource, `{}`)
	deletion.Confirm = "old"
	s.land(s.await(s.submit(alpha, deletion), "in_review"), "done")
}
