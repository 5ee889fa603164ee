package notices_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

var callForReview = request.Notice{Topic: request.TopicReview, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"}}

func mailboxIs(g *portaltest.Rig, user, want string) {
	g.T.Helper()
	address, confirmed, err := g.Notices.Mailbox(g.T.Context(), user, callForReview)
	g.Starts(fmt.Sprintf("%q %v %v", address, confirmed, err), want)
}

func TestOnlyVerifiedReviewersWhoWantItAreMailed(t *testing.T) {
	g := portaltest.New(t, "")
	unverified := portaltest.In("platform")
	unverified.IDToken["email_verified"] = false
	reviewer := g.Actor(g.SignIn("reviewer", portaltest.In("platform")))
	g.SignIn("unverified", unverified)
	g.SignIn("engineer", portaltest.In("ml-alpha"))
	g.SignIn("admin", portaltest.In("platform-admins"))
	if err := g.Notices.SetWantsMail(t.Context(), g.Actor(g.SignIn("quiet", portaltest.In("platform"))), false); err != nil {
		t.Fatal(err)
	}
	g.SignIn("quiet", portaltest.In("platform"))
	if got := must(g.Notices.Audience(t.Context(), callForReview)); !slices.Equal(got, []string{reviewer.ID}) {
		t.Errorf("the audience is %v, want only %s", got, reviewer.ID)
	}
}

func TestMailGoesByGroupsAsFreshAsAPages(t *testing.T) {
	g := portaltest.New(t, "")
	user := g.Actor(g.SignIn("reviewer", portaltest.In("platform"))).ID
	mailboxIs(g, user, `"reviewer@example.com" true <nil>`)
	g.Provider.Set("reviewer", portaltest.In())
	g.Pass(portaltest.Recheck)
	g.Provider.Fail("/")
	mailboxIs(g, user, `"" false The identity provider does not answer`)
	g.Provider.Fail("")
	g.Pass(time.Minute)
	mailboxIs(g, user, `"" false <nil>`)
}

func TestSomeoneWhoseGroupsCannotBeConfirmedIsToldNoDetailsAndThenNothing(t *testing.T) {
	g := portaltest.New(t, "")
	user := g.Actor(g.SignIn("reviewer", oidctest.User{IDToken: portaltest.In("platform").IDToken, NoRefresh: true})).ID
	g.Pass(portaltest.Life)
	mailboxIs(g, user, `"reviewer@example.com" false <nil>`)
	g.Pass(30 * 24 * time.Hour)
	mailboxIs(g, user, `"" false <nil>`)
}

func must[T any](value T, err error) T { return portaltest.Must(value, err) }
