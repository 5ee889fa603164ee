package access

import (
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/fault"
)

// Actor returns who a call with the token acts as. Nothing of it comes from the token's maker.
func (t ServiceToken) Actor(c *catalog.Catalog) (Actor, error) {
	account := t.Account
	switch {
	case !c.HasTeam(account.Team):
		return Actor{}, fault.Unauthenticated(
			"This token belongs to a service account of team %s, and that team no longer exists. Ask the platform team.", account.Team)
	case !account.Suspended.IsZero():
		return Actor{}, fault.Unauthenticated("The service account %s is suspended, because its team was missing from sutler.hcl on %s. "+
			"The team can resume it on the portal's page /service-accounts.", account.Address(), account.Suspended.Format(time.DateOnly))
	}
	return Actor{Person: account.Person(), Teams: []string{account.Team}, Service: &t, catalog: c}, nil
}

// SeesServiceAccounts reports whether the actor may know of the team's service accounts and their tokens.
func (a Actor) SeesServiceAccounts(team string) bool {
	return a.CheckPersonal() == nil && (a.InTeam(team) || a.Oversees())
}

// CheckManageServiceAccounts says why the actor may not make, change or resume a service account of the team, or nil. An admin may not:
// admins cannot ask for a team's resources, and must not be able to give that right to a token.
func (a Actor) CheckManageServiceAccounts(team string) error {
	switch {
	case a.CheckPersonal() != nil:
		return a.CheckPersonal()
	case a.SpeaksFor(team):
		return nil
	case a.InTeam(team):
		return fault.Forbidden("Only a lead of team %s can manage its service accounts.", team)
	}
	return fault.Forbidden("You can manage service accounts only for a team that you belong to.")
}

// CheckDeleteServiceAccount says why the actor may not delete the account, or nil.
func (a Actor) CheckDeleteServiceAccount(account ServiceAccount) error {
	if a.Admin {
		return nil
	}
	return a.CheckManageServiceAccounts(account.Team)
}

// CheckNewServiceToken says why the actor may not make a token for the account, or nil.
func (a Actor) CheckNewServiceToken(account ServiceAccount) error {
	switch {
	case !a.Proof.Browser:
		return fault.Forbidden("A token cannot make another token. Sign in to the portal to make one.")
	case !a.InTeam(account.Team):
		return fault.Forbidden("Only team %s can make a token for its service account.", account.Team)
	case !a.SpeaksFor(account.Team) && !account.MembersMakeTokens:
		return fault.Forbidden("Only a lead of team %s can make a token for this service account. A lead can also allow all members to.",
			account.Team)
	case !account.Suspended.IsZero():
		return fault.Conflict("This service account is suspended. Resume it first.")
	}
	return nil
}

// CanRevokeServiceToken reports whether the actor may revoke the account's tokens. Any member may, since a leak cannot wait for a lead.
// A maker who has left the team may not.
func (a Actor) CanRevokeServiceToken(account ServiceAccount) bool {
	return a.CheckPersonal() == nil && (a.InTeam(account.Team) || a.Admin)
}
