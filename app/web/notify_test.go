package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestThePortalTellsEachPersonWhatIsTheirs(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	browsers := map[string]*Session{}
	for _, who := range []string{Alpha, Beta, Reviewer1, Reviewer2, ProdReviewer, Admin} {
		browsers[who] = s.SignIn(who)
	}
	check := func(when string, want map[string]string) {
		t.Helper()
		for who, b := range browsers {
			var unread []string
			for _, item := range strings.Split(b.Page("/notifications?show=unread").Expect(200).Body, `<li class="unread">`)[1:] {
				unread = append(unread, strings.TrimSpace(Reply{T: t, Body: item}.Find(`class="badge.*?</svg>([^<]*)`)))
			}
			Equal(t, who+"'s unread notices "+when, strings.Join(unread, ", "), want[who])
			Equal(t, "whether the bell of "+who+" has the count", strings.Contains(b.Text("/profile"), fmt.Sprint("Notifications ", len(unread), " unread")), unread != nil)
		}
	}
	// reviewer-1 asks, and so is not called on to review.
	r := s.Await(s.Submit(Reviewer1, s.Submission("create", Note, `{}`)), "in_review")
	check("of a new plan", map[string]string{Reviewer2: "Ready for review"})
	browsers[Reviewer2].Page("/requests/" + r.ID + "/live").Expect(200)
	check("after a page has updated itself", map[string]string{Reviewer2: "Ready for review"})
	browsers[Reviewer2].Page("/requests/" + r.ID).Expect(200)
	s.Decide(Reviewer2, "comment", r, api.Comment{Text: "What for?"}).Expect(200)
	check("after a question", map[string]string{Reviewer1: "New comment"})
	s.Decide(Alpha, "comment", r, api.Comment{Text: "For the launch"}).Expect(200)
	seen := browsers[Reviewer1].Page("/notifications").Input("up_to")
	s.Land(r, "done")
	check("at the end", map[string]string{Reviewer1: "Ready to use, New comment, New comment", Reviewer2: "New comment"})

	browsers[Reviewer1].Post("/notifications/read", url.Values{"up_to": {seen}}).Expect(303)
	s.SSO.Set(Reviewer2, InGroups("ml-beta"))
	browsers[Reviewer2] = s.SignIn(Reviewer2)
	check("after reading, and losing a role", map[string]string{Reviewer1: "Ready to use"})
}
