package identity_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

func TestAccessReadsAsRevokedOnlyWhileItIs(t *testing.T) {
	g := portaltest.New(t, "")
	admin := g.Actor(g.SignIn("root", portaltest.In("platform-admins")))
	ann := g.Actor(g.SignIn("ann", portaltest.In("ml-alpha")))
	want := func(when string, revoked bool) {
		t.Helper()
		if got := must(g.Identity.People(t.Context(), admin, ann.ID, 1)).Items[0].Revoked; got != revoked {
			t.Errorf("%s, revoked is %v", when, got)
		}
	}
	want("while signed in", false)
	if err := g.Identity.RevokeAccess(t.Context(), admin, ann.ID); err != nil {
		t.Fatal(err)
	}
	want("after the admin's press", true)
	g.SignIn("ann", portaltest.In("ml-alpha"))
	want("after a new sign-in", false)
}
