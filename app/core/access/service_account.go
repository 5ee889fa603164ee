package access

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ServiceAccount is an identity that belongs to a team, and depends on no person. The JSON names are a stored format.
type ServiceAccount struct {
	ID          string `json:"id"`
	Team        string `json:"team"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Environments and Kinds limit what it reads and asks for. Neither is ever an empty list.
	Environments settings.Only `json:"environments,omitempty"`
	Kinds        settings.Only `json:"kinds,omitempty"`
	// Actions are those that it may ask for. With none, it only reads.
	Actions []request.Action `json:"actions,omitempty"`
	// MembersMakeTokens lets every member make its tokens. A token's maker approves nothing that it sends, so a team's only lead
	// has to be able to leave that to others.
	MembersMakeTokens bool        `json:"members_make_tokens,omitempty"`
	Made              request.Act `json:"made"`
	// Suspended is when its team was found missing from sutler.hcl, or zero. Only a person ends a suspension, because a team that
	// has the name later may be another.
	Suspended time.Time `json:"-"`
}

// ServiceActions are the actions that a service account can be allowed. A transfer is a matter for people.
var ServiceActions = []request.Action{request.Create, request.Update, request.Sync, request.Import, request.Delete, request.Forget}

// Address is how people name the account: TEAM/NAME.
func (s ServiceAccount) Address() string { return s.Team + "/" + s.Name }

// Person is the identity under which the account acts. Its name says what it is, wherever a person's name would stand. No mail can
// reach its email address, and so no identity provider can verify it.
func (s ServiceAccount) Person() request.Person {
	return request.Person{
		ID:    s.ID,
		Name:  s.Name + " (service account of team " + s.Team + ")",
		Email: s.Name + "@" + s.Team + ".service-account.invalid",
	}
}

// Allows reports whether the account may ask for the action. An update applies all that a sync would, so it includes a sync.
func (s ServiceAccount) Allows(action request.Action) bool {
	return slices.Contains(s.Actions, action) || action == request.Sync && slices.Contains(s.Actions, request.Update)
}

// Rights says in whole sentences what the account may do.
func (s ServiceAccount) Rights() string {
	reach := "resources"
	if s.Kinds != nil {
		reach += " of type " + english.OxfordWordSeries(s.Kinds, "or")
	}
	if s.Environments != nil {
		reach += " in " + english.OxfordWordSeries(s.Environments, "and")
	}
	if len(s.Actions) == 0 {
		return "It may only read the team's " + reach + "."
	}
	var actions []string
	for _, action := range s.Actions {
		actions = append(actions, string(action))
	}
	return "It may read the team's " + reach + ", and request these actions: " + strings.Join(actions, ", ") + "."
}

// ServiceToken is a token of a service account, without its secret.
type ServiceToken struct {
	Token
	Account ServiceAccount
}

// maxExpiryWarning is how long before its end a token is said to expire soon, at the most.
const maxExpiryWarning = 14 * 24 * time.Hour

// ExpiresSoon reports whether the token is in its last two weeks, and in the last quarter of its life.
func (t Token) ExpiresSoon(now time.Time) bool {
	left := t.Expires.Sub(now)
	return left > 0 && left <= min(maxExpiryWarning, t.Expires.Sub(t.Created)/4)
}

// serviceRights are all that a service account can have besides See. A right that is added later is denied until it is listed.
var serviceRights = []Right{Ask, Withdraw, Retry, Discuss, Maintain}

// check is Actor.Check for a service account. What is outside its area is its own team's, so it is told why it is refused.
func (t *ServiceToken) check(right Right, id request.ResourceID, c *catalog.Catalog) error {
	account := t.Account
	switch {
	case id.Team != account.Team:
		return ErrNotFound()
	case !t.Area().Contains(id):
		return account.errBeyondRights()
	case right == See:
		return nil
	case !slices.Contains(serviceRights, right):
		return fault.Forbidden("A service account can never do that. It takes a person's decision.")
	case len(account.Actions) == 0:
		return account.errBeyondRights()
	case right == Ask && c.Withholds(id):
		return fault.Forbidden("The platform team does not offer %.40s in %.40s to team %s.", id.Kind, id.Environment, id.Team)
	}
	return nil
}

func (s ServiceAccount) errBeyondRights() error {
	return fault.Forbidden("The service account %s may not do that. %s Its team can change that on the portal's page /service-accounts.",
		s.Address(), s.Rights())
}

// checkOn is Actor.CheckOn for a service account. It edits, withdraws and retries only what it could have asked for. To put off the
// end of a lease counts as an update.
func (t *ServiceToken) checkOn(right Right, r *request.Request, c *catalog.Catalog) error {
	if right == See && t.Area().Contains(r.Address()) { // The history of a resource that was transferred to its team.
		return nil
	}
	if err := t.check(right, r.Resource, c); err != nil {
		return err
	}
	switch {
	case right == See, right == Discuss:
		return nil
	case right == Withdraw && r.EndsAccess():
		return errEndsAccess(r)
	case right == Withdraw && r.Source.Expiry != "":
		return t.CheckAction(request.Update)
	case right == Retry && r.Current.ForgetsInstead:
		return t.CheckAction(request.Forget)
	case right == Retry && r.Rework().RetryCreates() && r.Action == request.Import:
		return t.CheckAction(request.Create)
	case right == Retry && r.Reimports && !r.Rework().RetryCreates():
		return cmp.Or(t.CheckAction(request.Import), t.CheckAction(r.Action))
	}
	return t.CheckAction(r.Action)
}

// CheckAmendment says why the token may not edit a request whose own action it has, or nil. t may be nil.
func (t *ServiceToken) CheckAmendment(r *request.Request) error {
	switch {
	case r.Reimports:
		return t.CheckAction(request.Import)
	case r.Action.Traits().AppliesGit: // With values, it is an update.
		return t.CheckAction(request.Update)
	}
	return nil
}

// CheckAction says why the token may not ask for the action anywhere, or nil. People are not limited by action, so t may be nil.
func (t *ServiceToken) CheckAction(action request.Action) error {
	switch {
	case t == nil:
		return nil
	case !slices.Contains(ServiceActions, action):
		return fault.Forbidden("A service account can never request that. A member of the team has to.")
	case !t.Account.Allows(action):
		return t.Account.errBeyondRights()
	}
	return nil
}

// Area is the resources that the token reaches.
func (t *ServiceToken) Area() settings.Area {
	return settings.Area{Teams: settings.Only{t.Account.Team}, Environments: t.Account.Environments, Kinds: t.Account.Kinds}
}
