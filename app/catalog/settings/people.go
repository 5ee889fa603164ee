package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Members names people: by a group of the identity provider, or by an email address that it has verified.
type Members struct {
	Groups []string
	// Emails are as CleanEmail gives them.
	Emails []string
}

// Empty reports that nobody is named.
func (m Members) Empty() bool { return len(m.Groups)+len(m.Emails) == 0 }

// Team is a group of people who own resources together.
type Team struct {
	Name string
	Members
	// Leads are members too, and decide for the team.
	Leads Members
	// Values reach the modules of the team's resources.
	Values TeamValues
}

// Reviewers are the people who review an area.
type Reviewers struct {
	Members
	Area
}

// Area is a part of the platform. The zero Area is the whole of it.
type Area struct {
	Environments, Kinds, Teams Only
}

// Whole reports that the area has no limit.
func (a Area) Whole() bool { return a.Environments == nil && a.Kinds == nil && a.Teams == nil }

// Contains reports whether the resource is in the area.
func (a Area) Contains(id request.ResourceID) bool {
	return a.Environments.Allows(id.Environment) && a.Kinds.Allows(id.Kind) && a.Teams.Allows(id.Team)
}

// Only limits something to the teams, environments or kinds that it names. Nil sets no limit, and an empty list allows none.
type Only []string

// Allows reports whether name is within the limit.
func (o Only) Allows(name string) bool { return o == nil || slices.Contains(o, name) }

// CleanEmail trims an address and brings it to lower case. It folds only ASCII letters, because Unicode's folding would turn
// a look-alike such as the Kelvin sign into someone else's k.
func CleanEmail(address string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSpace(address))
}

func cleanLogin(login string) string { return strings.TrimPrefix(CleanEmail(login), "@") }

// parseEmail cleans an address, and refuses a list, a pattern, or an address with a name before it.
func parseEmail(text string) (string, error) {
	email := CleanEmail(text)
	hasBothParts := strings.Count(email, "@") == 1 && strings.Trim(email, "@") == email
	if !hasBothParts || strings.ContainsAny(email, " ,;<*") {
		return "", fmt.Errorf(`member %q must be one email address, such as "name@example.com"`, email)
	}
	return email, nil
}

type membersBlock struct {
	Groups  []string `hcl:"groups,optional"`
	Members []string `hcl:"members,optional"`
}

type reviewersBlock struct {
	Groups       []string `hcl:"groups,optional"`
	Members      []string `hcl:"members,optional"`
	Environments Only     `hcl:"environments,optional"`
	Kinds        Only     `hcl:"kinds,optional"`
	Teams        Only     `hcl:"teams,optional"`
}

type teamBlock struct {
	Name    string         `hcl:"name,label"`
	Groups  []string       `hcl:"groups,optional"`
	Members []string       `hcl:"members,optional"`
	Leads   []membersBlock `hcl:"leads,block"`

	Values   *valuesBlock    `hcl:"values,block"`
	ValuesIn []valuesInBlock `hcl:"values_in,block"`
}

func (m *Members) add(groups, emails []string) error {
	for _, group := range groups {
		group = strings.TrimSpace(group)
		if group == "" {
			return errors.New("one of its groups is blank")
		}
		m.Groups = append(m.Groups, group)
	}
	for _, text := range emails {
		email, err := parseEmail(text)
		if err != nil {
			return err
		}
		m.Emails = append(m.Emails, email)
	}
	return nil
}

func (p *parser) addTeam(block teamBlock) error {
	team := Team{Name: block.Name}
	if err := team.add(block.Groups, block.Members); err != nil {
		return err
	}
	for _, leads := range block.Leads {
		if err := team.Leads.add(leads.Groups, leads.Members); err != nil {
			return fmt.Errorf("leads: %w", err)
		}
	}
	if len(block.Leads) > 0 && team.Leads.Empty() {
		return errors.New("leads needs groups or members")
	}
	p.Teams = append(p.Teams, team)
	return nil
}

func (p *parser) addReviewers(block reviewersBlock) error {
	for _, only := range []Only{block.Environments, block.Kinds, block.Teams} {
		if only != nil && len(only) == 0 {
			return errors.New("an empty list leaves nothing to review; leave it out to mean all")
		}
	}
	reviewers := Reviewers{Area: Area{Environments: block.Environments, Kinds: block.Kinds, Teams: block.Teams}}
	if err := reviewers.add(block.Groups, block.Members); err != nil {
		return err
	}
	p.Reviewers = append(p.Reviewers, reviewers)
	return nil
}

func (p *parser) addForgeAccounts(accounts map[string]string) error {
	p.forgeAccounts = map[string]string{}
	for _, login := range slices.Sorted(maps.Keys(accounts)) {
		email, err := parseEmail(accounts[login])
		if err != nil {
			return err
		}
		if known := p.ForgeAccount(login); known != "" && known != email {
			return fmt.Errorf("%q stands for two people; capitals make no difference in a login", login)
		}
		p.forgeAccounts[cleanLogin(login)] = email
	}
	for _, e := range p.Environments {
		if e.ForgeReviews && len(accounts) == 0 {
			p.Notices = append(p.Notices, "Approvals on the git server do not count in "+e.Name+" until forge_accounts lists the reviewers.")
		}
	}
	return nil
}
