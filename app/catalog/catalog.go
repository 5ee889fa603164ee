// Package catalog is what a platform repo has on offer: its kinds, each loaded and checked, and the form for each resource.
// Nothing here knows any particular kind.
//
// It joins the packages under it. Each imports only from the rows above its own:
//
//	tfmodule, timespan    Terraform code; lengths of time
//	healthcheck, needs    the health blocks of form.hcl; its needs_credentials
//	forms                 form.hcl, fields, answers and their checks
//	ownroot, sharedroot   the kinds of slot: a tfvars file for each resource, or an entry of a shared map
//	settings              sutler.hcl and backend.hcl
//
// A new kind of slot is a package beside ownroot, a block of a kind in settings, and a case in Kind.loadRoots and Kind.rootIn.
package catalog

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Catalog is the platform repo at one commit, read. It does not change once loaded.
type Catalog struct {
	settings.Settings
	Kinds   []*Kind
	Bundles []*Bundle
}

// Load reads the catalog from the root of a platform repo. A fault in sutler.hcl fails it; a fault
// in a module takes only that kind off offer.
func Load(repo fs.FS) (*Catalog, error) {
	src, err := fs.ReadFile(repo, layout.Settings)
	if err != nil {
		return nil, fmt.Errorf("the platform repo needs a %s at its root; `sutler init` writes one: %w", layout.Settings, err)
	}
	parsed, kinds, err := settings.Parse(src)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Settings: *parsed}
	for _, declared := range kinds {
		c.Kinds = append(c.Kinds, newKind(&c.Settings, declared))
	}
	sharedroot.Link(c.SharedMaps())
	for _, kind := range c.Kinds {
		kind.Broken = c.loadKind(repo, kind)
	}
	for _, kind := range c.Kinds {
		if kind.Broken == nil {
			kind.Broken = c.checkReferences(kind)
		}
	}
	c.loadBundles(repo)
	return c, nil
}

// loadKind reads a kind's files, and checks that they and sutler.hcl fit each other.
func (c *Catalog) loadKind(repo fs.FS, k *Kind) error {
	if err := k.load(repo); err != nil {
		return err
	}
	k.linkTeams()
	if err := k.definition.ValidateEnvironments(func(name string) bool { return c.Environment(name) != nil }); err != nil {
		return err
	}
	for _, e := range c.Environments {
		root, err := k.rootIn(e.Name)
		if err != nil {
			continue // It is not on offer there.
		}
		if err := e.ValidateGuardrails(k.Name, root.SlotModule()); err != nil {
			return err
		}
	}
	return nil
}

// Kind returns the kind of that name, or nil.
func (c *Catalog) Kind(name string) *Kind {
	if i := slices.IndexFunc(c.Kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return c.Kinds[i]
	}
	return nil
}

// Withholds reports whether sutler.hcl keeps that kind, in that environment, from that team.
func (c *Catalog) Withholds(id request.ResourceID) bool {
	if kind := c.Kind(id.Kind); kind != nil && !kind.allows(id) {
		return true
	}
	environment := c.Environment(id.Environment)
	return environment != nil && !environment.Teams.Allows(id.Team)
}

// Faults tells the platform team what is off offer, and why.
func (c *Catalog) Faults() []string {
	var faults []string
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
	return append(faults, c.bundleFaults()...)
}

// SharedMaps lists every kind's shared maps, in the order of sutler.hcl.
func (c *Catalog) SharedMaps() []*sharedroot.Map {
	var list []*sharedroot.Map
	for _, kind := range c.Kinds {
		for _, environment := range c.Environments {
			if shared := kind.Shared[environment.Name]; shared != nil {
				list = append(list, shared)
			}
		}
	}
	return list
}

// ExternalRoots lists the roots that something other than Sutler applies.
func (c *Catalog) ExternalRoots() []request.RootID {
	var roots []request.RootID
	for _, shared := range c.SharedMaps() {
		if shared.Applier != nil && !slices.Contains(roots, shared.Root()) {
			roots = append(roots, shared.Root())
		}
	}
	return roots
}

// Applier returns what applies the resource's root, or nil where Sutler does.
func (c *Catalog) Applier(id request.ResourceID) *request.Applier {
	if kind := c.Kind(id.Kind); kind != nil && kind.Shared[id.Environment] != nil {
		return kind.Shared[id.Environment].Applier
	}
	return nil
}
