package identity_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

func TestWhatHappensToAnApproverDecidesWhetherTheirApprovalStillCounts(t *testing.T) {
	reviewer := portaltest.In("platform")
	revoke := func(g *portaltest.Rig, id string) {
		admin := g.Actor(g.SignIn("root", portaltest.In("platform-admins")))
		if err := g.Identity.RevokeAccess(g.T.Context(), admin, id); err != nil {
			g.T.Fatal(err)
		}
		g.Pass(time.Second)
		g.SignIn("ann", reviewer)
	}
	for name, tt := range map[string]struct {
		happens                 func(g *portaltest.Rig, id string)
		plain, withRequirements bool
	}{
		"nothing":                        {func(*portaltest.Rig, string) {}, true, true},
		"they leave the group":           {func(g *portaltest.Rig, _ string) { g.Provider.Set("ann", portaltest.In()) }, false, false},
		"the provider refuses them":      {func(g *portaltest.Rig, _ string) { g.Provider.Set("ann", oidctest.User{Disabled: true}) }, true, false},
		"revoked, and a new sign-in too": {revoke, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			g := portaltest.New(t, "")
			ann := g.Actor(g.SignIn("ann", reviewer))
			given := request.Approval{Act: request.Act{By: ann.Person, At: g.Directory.Now()}}
			tt.happens(g, ann.ID)
			g.Pass(portaltest.Recheck)

			r := request.Request{Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"}}
			counts := func() bool {
				return slices.Contains(must(g.Directory.RolesOf(t.Context(), given, &r, true)), request.RoleReviewers)
			}
			plain := counts()
			r.Current.Demands.Others = []request.Requirement{{Name: "lead"}}
			if with := counts(); plain != tt.plain || with != tt.withRequirements {
				t.Errorf("it counts: %t, and with requirements: %t", plain, with)
			}
		})
	}
}
