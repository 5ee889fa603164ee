package identity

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
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Limits on tokens.
const (
	maxTokenDays  = 365
	demoTokenDays = 90
	maxTokenName  = 60
	maxTokens     = 50
	// resendWindow is how long the form that made a token gets its secret again.
	resendWindow = 5 * time.Minute
)

// TokenForm is the form for a new token, as typed.
type TokenForm struct {
	Name string
	// Team is "" for a personal token, and RootPrefix followed by a root for an external applier's.
	Team string
	Days string
	// Nonce is random for each showing of the form, and makes it safe to send twice. It may be "".
	Nonce string
}

// RootPrefix marks a root in TokenForm.Team. No team's name can start with it.
const RootPrefix = "root:"

// MakeToken returns a new token's secret. Only its hash is kept. The same form, sent again soon, makes no second token and
// returns the same secret, since the browser has thrown the first answer away.
func (s *Service) MakeToken(ctx context.Context, a access.Actor, form TokenForm) (string, error) {
	token, err := authorizeToken(a, form)
	if err != nil {
		return "", s.recorder.IfRefused(ctx, a, audit.MakeToken, err)
	}
	var days int
	token.Name, days, err = form.nameAndDays()
	if err != nil {
		return "", err
	}
	var secret string
	err = s.store.WithMutex(ctx, "tokens of "+a.ID, func(ctx context.Context) error {
		secret, err = s.issueToken(ctx, a, token, form, days)
		return err
	})
	return secret, err
}

// nameAndDays returns the token's name and its life, or what is wrong with one of them.
func (form TokenForm) nameAndDays() (name string, days int, err error) {
	name = strings.Join(strings.Fields(form.Name), " ")
	if !validTokenName(name) {
		return "", 0, fault.InvalidField("name", "Say what the token is for, in up to %d characters.", maxTokenName)
	}
	days, _ = strconv.Atoi(strings.TrimSpace(form.Days)) // Anything else is 0.
	if days < 1 || days > maxTokenDays {
		return "", 0, fault.InvalidField("days", "Choose from 1 to %d days.", maxTokenDays)
	}
	return name, days, nil
}

// issueToken stores a checked token and returns its secret, unless the same form has just made one.
func (s *Service) issueToken(ctx context.Context, a access.Actor, token access.Token, form TokenForm, days int) (string, error) {
	all, err := s.store.Tokens(ctx)
	if err != nil {
		return "", fmt.Errorf("list the actor's tokens: %w", err)
	}
	own := slices.DeleteFunc(all, func(t store.Token) bool { return t.Maker.ID != a.ID })
	i := slices.IndexFunc(own, func(t store.Token) bool { return t.Name == token.Name && s.now().Sub(t.Created) < resendWindow })
	if i >= 0 {
		secret := s.tokenSecret(own[i].ID, form)
		if _, err := s.store.TokenByHash(ctx, hash(secret)); !errors.Is(err, store.ErrNotFound) {
			return secret, err
		}
	}
	if len(own) >= maxTokens {
		return "", fault.Conflict("You have made %d tokens, which is the limit. Revoke one first.", maxTokens)
	}
	token.ID = randid.New("tok")
	secret := s.tokenSecret(token.ID, form)
	if err := s.saveToken(ctx, s.recorder.Act(a), secret, token, days); err != nil {
		return "", err
	}
	return secret, nil
}

// tokenSecret derives a secret from the form's nonce, which is never stored. The token's random ID goes into it too, so
// that the form cannot bring a revoked secret back.
func (s *Service) tokenSecret(id string, form TokenForm) string {
	return s.secretOfForm("api token", form.Nonce, id, form.Team, form.Days)
}

// authorizeToken returns a token with the team or the root that the form names, if the actor may make one for it.
func authorizeToken(a access.Actor, form TokenForm) (access.Token, error) {
	token := access.Token{Team: request.CleanName(form.Team)}
	if root, forApplier := strings.CutPrefix(form.Team, RootPrefix); forApplier {
		token = access.Token{Root: request.RootID(root)}
		if !slices.Contains(a.ApplierRoots(), token.Root) {
			return access.Token{}, fault.Forbidden(
				"Only an admin can make a token for an external applier, and only for a root module that has one.")
		}
	}
	return token, a.CheckNewToken(token.Team)
}

func validTokenName(name string) bool {
	plainText := utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
	return name != "" && utf8.RuneCountInString(name) <= maxTokenName && plainText
}

// DemoToken returns a demo account's token. It is the same after a restart, and good for 90 days from now.
func (s *Service) DemoToken(ctx context.Context, u access.User) (string, error) {
	u, err := saveUser(ctx, s.store, u, nil)
	if err != nil {
		return "", err
	}
	secret := "sutler_" + s.users.Keys.Digest("demo token", u.Subject)
	token := access.Token{ID: randid.New("tok"), Name: "demo.json"}
	return secret, s.saveToken(ctx, request.Act{By: u.Person, At: s.now()}, secret, token, demoTokenDays)
}

func (s *Service) saveToken(ctx context.Context, act request.Act, secret string, t access.Token, days int) error {
	t.Maker = act.By
	t.Created = act.At
	t.Expires = act.At.Add(time.Duration(days) * 24 * time.Hour)
	err := s.store.SaveToken(ctx, hash(secret), t, tokenEntry(act, audit.MakeToken, t))
	if errors.Is(err, store.ErrTokenName) {
		return fault.Taken("You have a token of that name. Choose another name, or revoke that one.")
	}
	return err
}

func tokenEntry(act request.Act, action audit.Action, t access.Token) audit.Entry {
	detail := fmt.Sprintf("%s, made by %s, good until %s.", tokenLabel(t), t.Maker.Name, t.Expires.UTC().Format(time.DateOnly))
	entry := audit.New(act, action, audit.OK, detail)
	entry.Team = t.Team
	if t.Root != "" {
		entry.Detail += " For the applier of " + string(t.Root) + "."
	}
	return entry
}

func tokenLabel(t access.Token) string { return t.ID + " (" + t.Name + ")" }

// ListedToken is one line of the list of tokens.
type ListedToken struct {
	access.Token
	// ServiceAccount is the TEAM/NAME of the service account that the token acts as, or "".
	ServiceAccount string
	// Problem says why it does not work now, or is "". Warning says why a service account's token that works should be replaced.
	Problem, Warning string
	CanRevoke        bool
}

// Tokens lists the actor's own tokens and their teams', and for admins and auditors everyone's. Those of service accounts are among them.
func (s *Service) Tokens(ctx context.Context, a access.Actor) ([]ListedToken, error) {
	all, err := s.store.Tokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the tokens: %w", err)
	}
	list, err := s.serviceTokens(ctx, a)
	if err != nil {
		return nil, err
	}
	for _, t := range all {
		if !a.SeesToken(t.Token) {
			continue
		}
		maker, _, err := s.users.resolve(t.Account.User)
		if err != nil {
			return nil, err
		}
		list = append(list, ListedToken{Token: t.Token, Problem: s.whyUnusable(t, maker), CanRevoke: a.CanRevoke(t.Token)})
	}
	slices.SortStableFunc(list, func(x, y ListedToken) int { return y.Created.Compare(x.Created) })
	return list, nil
}

func (s *Service) whyUnusable(t store.Token, maker access.Actor) string {
	_, lostRole := maker.NarrowTo(t.Token)
	switch {
	case !s.now().Before(t.Expires):
		return "Expired"
	case s.users.Lapsed(t.Account):
		return "Paused until its owner signs in"
	case lostRole != nil && t.Root != "":
		return "Its owner is no longer an admin"
	case lostRole != nil:
		return "Its owner has left the team"
	}
	return ""
}

// FindTokens returns a page of Tokens. The words may be from a token's name, its team, its service account or its maker.
func (s *Service) FindTokens(ctx context.Context, a access.Actor, words string, page int) (listing.Paged[ListedToken], error) {
	if err := listing.CheckLength(words); err != nil {
		return listing.Paged[ListedToken]{}, err
	}
	list, err := s.Tokens(ctx, a)
	if err != nil {
		return listing.Paged[ListedToken]{}, err
	}
	matches := listing.Matcher(words)
	list = slices.DeleteFunc(list, func(t ListedToken) bool {
		return !matches(t.ID, t.Name, t.Team, t.ServiceAccount, t.Maker.ID, t.Maker.Name)
	})
	return listing.Paginate(list, page), nil
}

// RevokeToken makes a token useless at once. Revoking it a second time changes nothing, and is no error.
func (s *Service) RevokeToken(ctx context.Context, a access.Actor, id string) error {
	list, err := s.Tokens(ctx, a)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(list, func(t ListedToken) bool { return t.ID == id })
	if i < 0 {
		return s.checkRevoked(ctx, a, id)
	}
	if !list[i].CanRevoke {
		return s.recorder.IfRefused(ctx, a, audit.RevokeToken, fault.Forbidden("Only its owner, its team or an admin can revoke a token."))
	}
	entry := tokenEntry(s.recorder.Act(a), audit.RevokeToken, list[i].Token)
	if account := list[i].ServiceAccount; account != "" {
		err = s.store.RevokeServiceToken(ctx, id, forServiceAccount(entry, account))
	} else {
		err = s.store.RevokeToken(ctx, id, entry)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil // Another call has just revoked it.
	}
	return err
}

// checkRevoked returns nil if the audit log has the token's revocation, and the actor has reason to know of the token.
func (s *Service) checkRevoked(ctx context.Context, a access.Actor, id string) error {
	if !request.ValidName(id) {
		return access.ErrNotFound()
	}
	revocations := audit.Filter{Action: audit.RevokeToken, Result: audit.OK, Target: id}
	entries, err := s.store.AuditLog(ctx, revocations, store.AuditRange{Limit: listing.PageSize})
	if err != nil {
		return err
	}
	for _, e := range entries {
		mayKnow := e.ActorID == a.ID || a.InTeam(e.Team) || a.Admin
		if mayKnow && strings.HasPrefix(e.Detail, id+" ") {
			return nil
		}
	}
	return access.ErrNotFound()
}

// TokenActor returns who is behind an API token. address is the caller's, for the audit log.
func (s *Service) TokenActor(ctx context.Context, secret, address string) (access.Actor, error) {
	t, err := s.store.TokenByHash(ctx, hash(secret))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return s.serviceActor(ctx, secret, address)
	case err != nil:
		return access.Actor{}, fmt.Errorf("read the token: %w", err)
	case !s.now().Before(t.Expires):
		return access.Actor{}, fault.Unauthenticated(
			"This token expired on %s. Make a new one on the portal's page /tokens.", t.Expires.Format(time.DateOnly))
	}
	maker, err := s.users.Actor(ctx, t.Account)
	if errors.Is(err, ErrLapsed) {
		return access.Actor{}, fault.Unauthenticated(
			"This token is paused until the person who made it signs in to the portal again, which confirms their groups.")
	}
	if err != nil {
		return access.Actor{}, err
	}
	a, err := maker.NarrowTo(t.Token)
	if err != nil {
		return access.Actor{}, err
	}
	if s.now().Sub(t.Used) > touchEvery {
		if err := s.store.TouchToken(ctx, t.ID); err != nil {
			return access.Actor{}, fmt.Errorf("note the token's use: %w", err)
		}
	}
	a.Origin = request.Origin{Via: tokenLabel(t.Token), Address: address}
	return a, nil
}
