//go:build lab

package e2e

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// furnishReferences has a service that its own team and another use, and the requests that sharing and a changed output lead to.
func furnishReferences(t *testing.T) (*Server, []visit) {
	s := StartNotes(t, testrepo.Linked(t))
	const service, pointsToIt = "dev/alpha/service/" + longName, `{"points_to": {"ref": "alpha/` + longName + `"}}`
	s.Land(s.InReview(service, `{}`), "done")
	s.Land(s.InReview("dev/alpha/hop/inner", `{"service": {"ref": "`+longName+`"}}`), "done")
	s.InReview("dev/alpha/hop/outer", `{"next": {"ref": "inner"}}`)
	shared := s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/alias/www", pointsToIt)), "in_review")
	s.Approve(Alpha, shared).Expect(200)
	s.Land(s.Await(shared, "in_review"), "done")
	asking := s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/alias/docs", pointsToIt)), "in_review")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", service, `{"zone": "green"}`)), "in_review"), "done")
	moving := s.Await(s.Submit(Alpha, s.Submission("update", service, `{"zone": "red"}`)), "in_review")
	return s, []visit{
		{"used", Alpha, "/resources/" + service}, {"uses-and-used", Alpha, "/resources/dev/alpha/hop/inner"},
		{"sharing", Alpha, "/requests/" + asking.ID}, {"reference-form", Beta, "/resources/dev/beta/alias/www/change"},
		{"changes-used-output", Reviewer2, "/requests/" + moving.ID},
	}
}
