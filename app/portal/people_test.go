package portal_test

import "testing"

func TestAccessReadsAsRevokedOnlyWhileItIs(t *testing.T) {
	g := newRig(t, "")
	admin := g.actor(g.signIn("root", in("platform-admins")))
	ann := g.actor(g.signIn("ann", in("ml-alpha")))
	want := func(when string, revoked bool) {
		t.Helper()
		if got := must(g.People(t.Context(), admin, ann.ID, 1)).Items[0].Revoked; got != revoked {
			t.Errorf("%s, revoked is %v", when, got)
		}
	}
	want("while signed in", false)
	if err := g.RevokeAccess(t.Context(), admin, ann.ID); err != nil {
		t.Fatal(err)
	}
	want("after the admin's press", true)
	g.signIn("ann", in("ml-alpha"))
	want("after a new sign-in", false)
}
