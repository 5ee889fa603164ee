package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Members names people: by a group of the identity provider, or by an email address that it has verified.
type Members struct {
	Groups []string
	// Emails are as CleanEmail gives them.
	Emails []string
}

// CleanEmail folds only ASCII letters, because Unicode's folding would turn a look-alike such as
// the Kelvin sign into someone else's k.
func CleanEmail(address string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSpace(address))
}

func (m *Members) add(groups, emails []string) error {
	for _, group := range groups {
		if group = strings.TrimSpace(group); group == "" {
			return errors.New("one of its groups is blank")
		}
		m.Groups = append(m.Groups, group)
	}
	for _, email := range emails {
		if email = CleanEmail(email); strings.Count(email, "@") != 1 || strings.Trim(email, "@") != email || strings.ContainsAny(email, " ,;<*") {
			return fmt.Errorf("member %q must be one email address, such as \"name@example.com\"", email)
		}
		m.Emails = append(m.Emails, email)
	}
	return nil
}

func cleanLogin(login string) string { return strings.TrimPrefix(CleanEmail(login), "@") }

// ForgeAccount returns the email address of the person behind a login on the forge, or "".
func (c *Catalog) ForgeAccount(login string) string { return c.forgeAccounts[cleanLogin(login)] }

func (c *Catalog) addForgeAccounts(accounts map[string]string) error {
	c.forgeAccounts = map[string]string{}
	for _, login := range slices.Sorted(maps.Keys(accounts)) {
		var person Members
		if err := person.add(nil, []string{accounts[login]}); err != nil {
			return err
		}
		if known := c.ForgeAccount(login); known != "" && known != person.Emails[0] {
			return fmt.Errorf("%q stands for two people; capitals make no difference in a login", login)
		}
		c.forgeAccounts[cleanLogin(login)] = person.Emails[0]
	}
	for _, environment := range c.Environments {
		if environment.ForgeReviews && len(accounts) == 0 {
			c.Notices = append(c.Notices, "No review on the forge counts in "+environment.Name+" until forge_accounts names the reviewers.")
		}
	}
	return nil
}

// Only limits something to the teams, environments or kinds that it names. Nil sets no limit, and
// an empty list allows none.
type Only []string

// Allows reports whether name is within the limit.
func (o Only) Allows(name string) bool { return o == nil || slices.Contains(o, name) }

// clean forgives spaces and capitals, and refuses a name that no block declares: a misspelt one
// would lock people out without a word.
func (o Only) clean(block string, declared map[string]bool) error {
	for i, name := range o {
		if o[i] = request.CleanName(name); !declared[label(block, o[i])] {
			return fmt.Errorf("there is no %s", label(block, name))
		}
	}
	return nil
}

// Area is a part of the platform, across all teams. The zero Area is the whole of it.
type Area struct {
	Environments, Kinds Only
}

// Holds reports whether the resource is in the area.
func (a Area) Holds(id request.ResourceID) bool {
	return a.Environments.Allows(id.Environment) && a.Kinds.Allows(id.Kind)
}

// Reviewers are the people who review an area.
type Reviewers struct {
	Members
	Area
}

// SignInRule is what an environment demands of the sign-in of someone who approves or applies.
// The zero SignInRule demands nothing.
type SignInRule struct {
	MaxAge time.Duration
	// ACR lists the accepted authentication classes, in the identity provider's own words.
	ACR []string
}

type signInBlock struct {
	MaxAge *string  `hcl:"max_age,optional"`
	ACR    []string `hcl:"acr,optional"`
}

func (b *signInBlock) rule() (rule SignInRule, err error) {
	if b == nil {
		return rule, nil
	}
	if b.MaxAge != nil {
		text := strings.ToLower(strings.Join(strings.Fields(*b.MaxAge), ""))
		if _, err := strconv.Atoi(text); err == nil {
			text += "s" // The unit of OpenID Connect's own max_age.
		}
		if rule.MaxAge, err = time.ParseDuration(text); err != nil || rule.MaxAge < time.Minute {
			return rule, fmt.Errorf(`max_age is %q, and must be a minute or more, written like "15m" or "1h"`, *b.MaxAge)
		}
	}
	for _, class := range b.ACR {
		if len(strings.Fields(class)) != 1 {
			return rule, fmt.Errorf("acr %q must be one word; list several as [\"a\", \"b\"]", class)
		}
		rule.ACR = append(rule.ACR, strings.TrimSpace(class))
	}
	if rule.MaxAge == 0 && len(rule.ACR) == 0 {
		return rule, errors.New("sign_in needs max_age or acr")
	}
	return rule, nil
}

// ReviewersOf names the groups and people who review a resource.
func (c *Catalog) ReviewersOf(id request.ResourceID) (all Members) {
	for _, reviewers := range c.Reviewers {
		if reviewers.Holds(id) {
			all.Groups, all.Emails = append(all.Groups, reviewers.Groups...), append(all.Emails, reviewers.Emails...)
		}
	}
	return Members{Groups: slices.Compact(slices.Sorted(slices.Values(all.Groups))), Emails: slices.Compact(slices.Sorted(slices.Values(all.Emails)))}
}
