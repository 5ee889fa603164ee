package portal_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/portal"
)

var callForReview = request.Notice{Topic: request.TopicReview, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"}}

func (g *rig) mailboxIs(user, want string) {
	g.t.Helper()
	address, confirmed, err := g.Mailbox(g.t.Context(), user, callForReview)
	g.starts(fmt.Sprintf("%q %v %v", address, confirmed, err), want)
}

func TestOnlyVerifiedReviewersWhoWantItAreMailed(t *testing.T) {
	g := newRig(t, "")
	unverified := in("platform")
	unverified.IDToken["email_verified"] = false
	reviewer := g.actor(g.signIn("reviewer", in("platform")))
	g.signIn("unverified", unverified)
	g.signIn("engineer", in("ml-alpha"))
	g.signIn("admin", in("platform-admins"))
	if err := g.SetWantsMail(t.Context(), g.actor(g.signIn("quiet", in("platform"))), false); err != nil {
		t.Fatal(err)
	}
	g.signIn("quiet", in("platform"))
	if got := must(g.Audience(t.Context(), callForReview)); !slices.Equal(got, []string{reviewer.ID}) {
		t.Errorf("the audience is %v, want only %s", got, reviewer.ID)
	}
}

func TestMailGoesByGroupsAsFreshAsAPages(t *testing.T) {
	g := newRig(t, "")
	user := g.actor(g.signIn("reviewer", in("platform"))).ID
	g.mailboxIs(user, `"reviewer@example.com" true <nil>`)
	g.fake.Set("reviewer", in())
	g.pass(recheck)
	g.fake.Fail("/")
	g.mailboxIs(user, `"" false The identity provider does not answer`)
	g.fake.Fail("")
	g.pass(time.Minute)
	g.mailboxIs(user, `"" false <nil>`)
}

func TestSomeoneWhoseGroupsCannotBeConfirmedIsToldNoDetailsAndThenNothing(t *testing.T) {
	g := newRig(t, "")
	user := g.actor(g.signIn("reviewer", oidctest.User{IDToken: in("platform").IDToken, NoRefresh: true})).ID
	g.pass(life)
	g.mailboxIs(user, `"reviewer@example.com" false <nil>`)
	g.pass(30 * 24 * time.Hour)
	g.mailboxIs(user, `"" false <nil>`)
}

func TestTimeToReadyIsANearestRankPercentile(t *testing.T) {
	day := portal.Day{Ready: []time.Duration{1, 2, 3, 4, 5, 6, 7, 8, 9, 100}}
	if got := []time.Duration{day.TimeToReady(50), day.TimeToReady(90), day.TimeToReady(91), (portal.Day{}).TimeToReady(50)}; !slices.Equal(got, []time.Duration{5, 9, 100, 0}) {
		t.Errorf("got %d", got)
	}
}
