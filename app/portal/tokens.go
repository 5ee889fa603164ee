package portal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Limits on tokens.
const (
	maxTokenDays = 365
	maxTokenName = 60
	maxTokens    = 50
	day          = 24 * time.Hour
)

// TokenWish is the form for a new token, as typed. Team is "" for a personal one, and RootPrefix and a root for an applier's.
type TokenWish struct {
	Name, Team, Days string
}

// RootPrefix cannot start a team's name.
const RootPrefix = "root:"

// MakeToken returns a new token's secret. Only its hash is kept.
func (p *Portal) MakeToken(ctx context.Context, a access.Actor, w TokenWish) (string, error) {
	name, team := strings.Join(strings.Fields(w.Name), " "), request.CleanName(w.Team)
	var root request.RootID
	if named, forRoot := strings.CutPrefix(w.Team, RootPrefix); forRoot {
		root, team = request.RootID(named), ""
		if !slices.Contains(a.ApplierRoots(), root) {
			return "", p.refused(ctx, a, audit.MakeToken, fault.Forbidden("Only an admin can make an applier's token, and only for a root with an external applier."), nil)
		}
	}
	if err := a.CheckNewToken(team); err != nil {
		return "", p.refused(ctx, a, audit.MakeToken, err, nil)
	}
	all, err := p.Store.Tokens(ctx)
	days, _ := strconv.Atoi(strings.TrimSpace(w.Days)) // Anything else is 0.
	switch {
	case err != nil:
		return "", err
	case name == "" || utf8.RuneCountInString(name) > maxTokenName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fault.InvalidField("name", "Say what the token is for, in up to %d characters.", maxTokenName)
	case days < 1 || days > maxTokenDays:
		return "", fault.InvalidField("days", "Choose from 1 to %d days.", maxTokenDays)
	case len(slices.DeleteFunc(all, func(t store.Token) bool { return t.Maker.ID != a.ID })) >= maxTokens:
		return "", fault.Conflict("You have made %d tokens, which is the limit. Revoke one first.", maxTokens)
	}
	secret := newSecret()
	return secret, p.saveToken(ctx, p.act(a), secret, access.Token{Name: name, Team: team, Root: root}, days)
}

// DemoToken returns a demo account's token. It is the same after a restart, and good for 90 days from now.
func (p *Portal) DemoToken(ctx context.Context, u access.User) (secret string, err error) {
	u.ID = newID("user")
	if u.ID, err = p.Store.SaveUser(ctx, u, nil); err != nil {
		return "", err
	}
	secret = "sutler_" + p.Keys.Digest("demo token", u.Subject)
	return secret, p.saveToken(ctx, request.Act{By: u.Person, At: p.Now()}, secret, access.Token{Name: "demo.json"}, 90)
}

func (p *Portal) saveToken(ctx context.Context, act request.Act, secret string, t access.Token, days int) error {
	t.ID, t.Maker, t.Created, t.Expires = newID("tok"), act.By, act.At, act.At.Add(time.Duration(days)*day)
	err := p.Store.SaveToken(ctx, hash(secret), t, tokenEntry(act, audit.MakeToken, t))
	if errors.Is(err, store.ErrTokenName) {
		return fault.Taken("You have a token of that name. Choose another name, or revoke that one.")
	}
	return err
}

func tokenEntry(act request.Act, action audit.Action, t access.Token) audit.Entry {
	entry := audit.New(act, action, audit.OK, fmt.Sprintf("%s, made by %s, good until %s.", tokenLabel(t), t.Maker.Name, t.Expires.UTC().Format(time.DateOnly)))
	if entry.Team = t.Team; t.Root != "" {
		entry.Detail += " For the applier of " + string(t.Root) + "."
	}
	return entry
}

func tokenLabel(t access.Token) string { return t.ID + " (" + t.Name + ")" }

// ListedToken is one line of the list of tokens.
type ListedToken struct {
	access.Token
	// Trouble says why it does not work now, or is "".
	Trouble   string
	CanRevoke bool
}

// Tokens lists the actor's own tokens and their teams', and for admins and auditors everyone's.
func (p *Portal) Tokens(ctx context.Context, a access.Actor) (list []ListedToken, err error) {
	all, err := p.Store.Tokens(ctx)
	for _, t := range all {
		if !a.SeesToken(t.Token) {
			continue
		}
		maker, _, err := p.resolve(t.Account.User)
		if err != nil {
			return nil, err
		}
		line := ListedToken{Token: t.Token, CanRevoke: a.CanRevoke(t.Token)}
		switch _, left := maker.Through(t.Token); {
		case !p.Now().Before(t.Expires):
			line.Trouble = "Expired"
		case p.lapsed(t.Account):
			line.Trouble = "Paused until its maker signs in"
		case left != nil && t.Root != "":
			line.Trouble = "Its maker is no longer an admin"
		case left != nil:
			line.Trouble = "Its maker has left the team"
		}
		list = append(list, line)
	}
	return list, err
}

// FindTokens returns a page of Tokens. The words may be from a token's name, its team or its maker's name.
func (p *Portal) FindTokens(ctx context.Context, a access.Actor, words string, page int) (Paged[ListedToken], error) {
	if err := checkLength(words); err != nil {
		return Paged[ListedToken]{}, err
	}
	list, err := p.Tokens(ctx, a)
	matches := matcher(words)
	return paged(slices.DeleteFunc(list, func(t ListedToken) bool { return !matches(t.ID, t.Name, t.Team, t.Maker.Name) }), page), err
}

// RevokeToken makes a token useless at once.
func (p *Portal) RevokeToken(ctx context.Context, a access.Actor, id string) error {
	list, err := p.Tokens(ctx, a)
	switch i := slices.IndexFunc(list, func(t ListedToken) bool { return t.ID == id }); {
	case err != nil:
		return err
	case i < 0:
		return access.ErrNotFound()
	case !list[i].CanRevoke:
		return p.refused(ctx, a, audit.RevokeToken, fault.Forbidden("Only its maker, its team or an admin can revoke a token."), nil)
	default:
		return hide(p.Store.RevokeToken(ctx, id, tokenEntry(p.act(a), audit.RevokeToken, list[i].Token)))
	}
}

// TokenActor returns who is behind an API token.
func (p *Portal) TokenActor(ctx context.Context, secret, address string) (access.Actor, error) {
	t, err := p.Store.TokenByHash(ctx, hash(secret))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return access.Actor{}, fault.Unauthenticated("Send a valid API token in the header Authorization: Bearer <token>. Make one on the portal's page /tokens.")
	case err != nil:
		return access.Actor{}, err
	case !p.Now().Before(t.Expires):
		return access.Actor{}, fault.Unauthenticated("This token expired on %s. Make a new one on the portal's page /tokens.", t.Expires.Format(time.DateOnly))
	}
	a, err := p.actor(ctx, t.Account, fault.Unauthenticated("This token is paused until the person who made it signs in to the portal again, which confirms their groups."))
	if err == nil {
		a, err = a.Through(t.Token)
	}
	if err == nil && p.Now().Sub(t.Used) > touchEvery {
		err = p.Store.TouchToken(ctx, t.ID)
	}
	if err != nil {
		return access.Actor{}, err
	}
	a.Origin = request.Origin{Via: tokenLabel(t.Token), Address: address}
	return a, nil
}
