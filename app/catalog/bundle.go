package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
)

// Bundle is a bundle on offer: its block of sutler.hcl, checked against its kinds. Each of its parts has a label.
type Bundle struct {
	settings.Bundle
	// Usage is nil when the bundle has no usage notes of its own.
	Usage *usage.Template
	// Broken says why the bundle cannot be used. It is meant for the platform team.
	Broken error
}

// Bundle returns the bundle of that name, or nil.
func (c *Catalog) Bundle(name string) *Bundle {
	if i := slices.IndexFunc(c.Bundles, func(b *Bundle) bool { return b.Name == name }); i >= 0 {
		return c.Bundles[i]
	}
	return nil
}

// ReviewersKey is the same for two resources that have the same platform reviewers.
func (c *Catalog) ReviewersKey(id request.ResourceID) string {
	reviewers := c.ReviewersOf(id)
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q %q", reviewers.Groups, reviewers.Emails)))
}

// loadBundles comes after the kinds. A fault takes only that bundle off offer.
func (c *Catalog) loadBundles(repo fs.FS) {
	for _, declared := range c.DeclaredBundles {
		b := &Bundle{Bundle: declared}
		b.Parts = slices.Clone(b.Parts)
		for i, part := range b.Parts {
			b.Parts[i].Label = cmp.Or(part.Label, forms.Label(part.Name))
		}
		b.Broken = c.loadBundle(repo, b)
		c.Bundles = append(c.Bundles, b)
	}
}

func (c *Catalog) loadBundle(repo fs.FS, b *Bundle) error {
	for _, part := range b.Parts {
		if err := c.checkPart(b, part); err != nil {
			return fmt.Errorf("part %q: %w", part.Name, err)
		}
	}
	if b.UsageFile == "" {
		return nil
	}
	src, err := fs.ReadFile(repo, b.UsageFile)
	if err != nil {
		return err
	}
	b.Usage, err = usage.Parse(b.UsageFile, string(src))
	return err
}

// checkPart checks the fields and the outputs that a part names. Its values are checked on the form, like anyone's.
func (c *Catalog) checkPart(b *Bundle, part settings.Part) error {
	kind := c.Kind(part.Kind)
	if kind.Broken != nil {
		return fmt.Errorf("its kind %q is not on offer", kind.Name)
	}
	defaults, err := part.Defaults(settings.ExampleBundle)
	if err != nil {
		return err
	}
	for _, module := range c.modulesOf(kind) {
		for _, field := range append(part.SetFields(), slices.Sorted(maps.Keys(defaults))...) {
			switch variable := module.Variable(field); {
			case variable == nil:
				return fmt.Errorf("kind %q has no field %q", kind.Name, field)
			case variable.Secret:
				return fmt.Errorf("the field %q of kind %q is secret, so it cannot be set in sutler.hcl", field, kind.Name)
			}
		}
	}
	for _, wire := range part.Wires {
		if err := c.checkReference(forms.Reference{Kind: b.Part(wire.Part).Kind, Output: wire.Output}); err != nil {
			return fmt.Errorf("values.%s: %w", wire.Field, err)
		}
	}
	return nil
}

// modulesOf returns the module that has the kind's fields, for each environment in which the kind can be used.
func (c *Catalog) modulesOf(k *Kind) (modules []*tfmodule.Module) {
	for _, environment := range c.Environments {
		if root, err := k.rootIn(environment.Name); err == nil {
			modules = append(modules, root.SlotModule())
		}
	}
	return modules
}

func (c *Catalog) bundleFaults() (faults []string) {
	for _, b := range c.Bundles {
		if b.Broken != nil {
			faults = append(faults, "Bundle "+b.Name+" is not on offer: "+b.Broken.Error())
		}
	}
	return faults
}
