package access

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Token is an API token, without its secret.
type Token struct {
	ID   string
	Name string
	// Maker is the person who saw its secret. It never has a right that they lack.
	Maker request.Person
	// Team is "" for a personal token, which acts as its maker. A team's token only reads that team.
	Team string
	// Root is set only on an external applier's token, which can only report on that root and run `sutler gate` for it.
	Root             request.RootID
	Created, Expires time.Time
	// Used is zero until its first use.
	Used time.Time
}

// NarrowTo returns the actor that a call with the token acts as: its maker, narrowed to what the token may do.
func (a Actor) NarrowTo(t Token) (Actor, error) {
	switch {
	case t.Root != "" && !a.Admin:
		return Actor{}, fault.Unauthenticated("The person who made this token is no longer an admin. An admin has to make a new one.")
	case t.Root != "":
		return Actor{Person: a.Person, ApplierRoot: t.Root, readOnly: true, catalog: a.catalog}, nil
	case t.Team == "":
		return a, nil
	case !a.InTeam(t.Team):
		return Actor{}, fault.Unauthenticated("The person who made this token is no longer in team %s. A member has to make a new one.", t.Team)
	}
	return Actor{Person: a.Person, Teams: []string{t.Team}, readOnly: true, catalog: a.catalog}, nil
}

// CheckNewToken says why the actor may not make a token for the team, or with team "" for themselves, or nil.
func (a Actor) CheckNewToken(team string) error {
	switch {
	case a.issuer == HostIssuer:
		return fault.Forbidden("A sign-in from the server's host cannot make tokens.")
	case !a.HasRole():
		return fault.Forbidden("You have no team or role, so a token could do nothing.")
	case team != "" && !a.InTeam(team):
		return fault.Forbidden("You can make a token only for a team that you belong to.")
	}
	return nil
}

// CheckApplier says why the actor may not speak for an external applier, or nil.
func (a Actor) CheckApplier() error {
	if a.ApplierRoot == "" {
		return fault.Forbidden("This needs an external applier's token. An admin can make one for the root module on the portal's page /tokens.")
	}
	return nil
}

// ApplierRoots lists the roots that the actor may make an applier's token for.
func (a Actor) ApplierRoots() []request.RootID {
	if !a.Admin {
		return nil
	}
	return a.catalog.ExternalRoots()
}

// CanRevoke reports whether the actor may revoke the token.
func (a Actor) CanRevoke(t Token) bool { return a.Admin || t.Maker.ID == a.ID || a.InTeam(t.Team) }

// SeesToken reports whether the actor may know of the token.
func (a Actor) SeesToken(t Token) bool { return a.Oversees() || a.CanRevoke(t) }
