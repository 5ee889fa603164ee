package oidc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"github.com/sutler-portal/sutler/app/core/access"
)

// claims are those of an ID token or of userinfo. They stay raw, because providers disagree on their types, and an admin
// chooses the name of the one that holds the groups.
type claims map[string]json.RawMessage

// describe reads a user from the ID token, which may be nil, and from userinfo for what that lacks.
func (p *Provider) describe(ctx context.Context, at *endpoints, token *oauth2.Token, subject string, id claims) (access.User, error) {
	name, source := p.settings.GroupsClaim, p.settings.GroupsSource
	groups, shape := id.groups(name)
	fromInfo := source == UserInfo || source == Anywhere && shape == access.GroupsAbsent

	var info claims
	lacksSomething := fromInfo || id.text("email") == ""
	if id == nil || lacksSomething && at.provider.UserInfoEndpoint() != "" {
		var err error
		info, err = at.userInfo(ctx, token)
		if err != nil {
			return access.User{}, fmt.Errorf("read userinfo: %.300w", err)
		}
	}
	for _, c := range []claims{id, info} {
		if c != nil && (subject == "" || c.text("sub") != subject) {
			return access.User{}, fmt.Errorf("%w: the answer is about nobody, or about another user", ErrRefused)
		}
	}
	if fromInfo {
		groups, shape = info.groups(name)
	}
	// An address and the word that it is verified must come from the same place.
	mail := id
	if id.text("email") == "" {
		mail = info
	}
	user := access.User{Issuer: p.Issuer(), Subject: subject, Groups: groups, GroupsShape: shape}
	user.Email = oneLine(mail.text("email"))
	user.EmailVerified = mail.flag("email_verified") && user.Email == mail.text("email")
	for _, c := range []string{"name", "preferred_username"} {
		user.Name = cmp.Or(user.Name, oneLine(id.text(c)), oneLine(info.text(c)))
	}
	user.Name = cmp.Or(user.Name, user.Email, oneLine(subject))
	return user, nil
}

func (e *endpoints) userInfo(ctx context.Context, token *oauth2.Token) (claims, error) {
	reply, err := e.provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	}
	var info claims
	if err := reply.Claims(&info); err != nil {
		return nil, err
	}
	return info, nil
}

// text is "" for a claim that is missing or no string.
func (c claims) text(name string) (value string) {
	_ = json.Unmarshal(c[name], &value)
	return value
}

// flag reads a boolean claim. It takes the string "true" as well, which is how Cognito and others send it.
func (c claims) flag(name string) bool {
	return string(c[name]) == "true" || strings.EqualFold(c.text(name), "true")
}

// find returns the claim at a dotted path. It tries the whole name first, since a namespaced claim is a URL and holds dots.
func (c claims) find(name string) json.RawMessage {
	outer, inner, nested := strings.Cut(name, ".")
	var within claims
	if c[name] == nil && nested && json.Unmarshal(c[outer], &within) == nil {
		return within.find(inner)
	}
	return c[name]
}

// groups reads the groups from the named claim, and says in what shape they came. It never follows the URL that comes with
// an overage: that would take an access token to wherever the claim points.
func (c claims) groups(name string) ([]string, access.GroupsShape) {
	raw := c.find(name)
	var list []string
	var one string
	switch {
	case c.find("_claim_names."+name) != nil, raw == nil && name == "groups" && c.flag("hasgroups"):
		return nil, access.GroupsOverage
	case raw == nil:
		return nil, access.GroupsAbsent
	case json.Unmarshal(raw, &one) == nil:
		list = []string{one}
	case json.Unmarshal(raw, &list) != nil:
		return nil, access.GroupsUnreadable
	}
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(group string) bool { return group == "" }), access.GroupsListed
}

// clockSkew is how far ahead of Sutler's the provider's clock may be.
const clockSkew = 5 * time.Minute

func (c claims) proof(now time.Time) access.Proof {
	proof := access.Proof{Browser: true, ACR: c.text("acr")}
	var seconds float64
	if json.Unmarshal(c["auth_time"], &seconds) == nil && seconds > 0 && seconds < float64(now.Add(clockSkew).Unix()) {
		proof.At = time.Unix(min(int64(seconds), now.Unix()), 0).UTC()
	}
	return proof
}

// oneLine makes a name that its owner chose fit for a commit, a log and a table.
func oneLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	return fmt.Sprintf("%.254s", text)
}
