// Package catalog reads what a platform repo offers: its teams and environments, and each kind's
// module as a form with rules. Nothing here knows any particular kind.
package catalog

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Catalog is the platform repo at one commit, read. It does not change once loaded.
type Catalog struct {
	Reviewers []Reviewers
	Admins    Members
	Auditors  Members
	// Waivers may set a policy's denial aside.
	Waivers Members
	Policy  policy.Options
	// NoPolicies is true where the directory of policies is for something else.
	NoPolicies bool
	// Contact is whom to ask for access, in the platform team's own words. It may be "".
	Contact      string
	Teams        []Team
	Environments []Environment
	Kinds        []*Kind
	// Notices tell the platform team of settings that are valid but have no effect.
	Notices []string

	forgeAccounts map[string]string
}

// Team is a group of people who own resources together.
type Team struct {
	Name string
	Members
}

// Environment is a place that resources live in, with its own rules for review.
type Environment struct {
	Name     string
	Rules    request.Rules
	SignIn   SignInRule
	Deletion Deletion
	Teams    Only
	// ForgeReviews lets a reviewer approve on the forge instead of in Sutler.
	ForgeReviews bool

	Capacities    []*Capacity
	AutoApprovals []*AutoApproval
	Prices        []*Price
	// Currency is the same in every environment.
	Currency string
}

// Load reads the catalog from the root of a platform repo. A fault in sutler.hcl fails it; a fault
// in a module takes only that kind off offer.
func Load(repo fs.FS) (*Catalog, error) {
	src, err := fs.ReadFile(repo, layout.Settings)
	if err != nil {
		return nil, fmt.Errorf("the platform repo needs a %s at its root; `sutler init` writes one: %w", layout.Settings, err)
	}
	c, err := parseSettings(src)
	if err != nil {
		return nil, err
	}
	c.joinRoots()
	for _, kind := range c.Kinds {
		if kind.Broken = cmp.Or(kind.load(repo), kind.vetLimits(c)); kind.Broken == nil {
			kind.Broken = kind.vetGuardrails(c)
		}
	}
	return c, nil
}

// Kind returns the kind of that name, or nil.
func (c *Catalog) Kind(name string) *Kind {
	if i := slices.IndexFunc(c.Kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return c.Kinds[i]
	}
	return nil
}

// Environment returns the environment of that name, or nil.
func (c *Catalog) Environment(name string) *Environment {
	if i := slices.IndexFunc(c.Environments, func(e Environment) bool { return e.Name == name }); i >= 0 {
		return &c.Environments[i]
	}
	return nil
}

// HasTeam reports whether there is a team of that name.
func (c *Catalog) HasTeam(name string) bool {
	return slices.ContainsFunc(c.Teams, func(team Team) bool { return team.Name == name })
}

// Withholds reports whether sutler.hcl keeps that kind, in that environment, from that team.
func (c *Catalog) Withholds(id request.ResourceID) bool {
	kind, environment := c.Kind(id.Kind), c.Environment(id.Environment)
	return kind != nil && (!kind.Teams.Allows(id.Team) || !kind.Environments.Allows(id.Environment) || kind.Shared != nil && kind.Shared[id.Environment] == nil) ||
		environment != nil && !environment.Teams.Allows(id.Team)
}

// SharedMaps lists every kind's shared maps, in the order of sutler.hcl.
func (c *Catalog) SharedMaps() (list []*Shared) {
	for _, kind := range c.Kinds {
		for _, environment := range c.Environments {
			if shared := kind.Shared[environment.Name]; shared != nil {
				list = append(list, shared)
			}
		}
	}
	return list
}

// Faults tells the platform team what is off offer, and why.
func (c *Catalog) Faults() (faults []string) {
	for _, kind := range c.Kinds {
		if kind.Broken != nil {
			faults = append(faults, "Kind "+kind.Name+" is not on offer: "+kind.Broken.Error())
		}
	}
	for _, shared := range c.SharedMaps() {
		if shared.Broken != nil {
			faults = append(faults, "Kind "+shared.Kind+" is not on offer in "+shared.Environment+": "+shared.Broken.Error())
		}
	}
	return faults
}
