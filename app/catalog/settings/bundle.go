package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/core/request"
)

// MaxParts is the most parts that a bundle can have.
const MaxParts = 20

// Bundle is a set of resources that a team can ask for as one, as sutler.hcl declares it.
type Bundle struct {
	Name, Label, Description string
	// UsageFile is "" unless the bundle has usage notes of its own.
	UsageFile string
	// Parts has each part after those that it comes after, and otherwise in the order of the blocks.
	Parts []Part
}

// Part is one resource of a Bundle.
type Part struct {
	Name, Kind string
	// Label is "" unless sutler.hcl gives one.
	Label string
	// After names the parts that it comes after, those that it takes an output of among them.
	After []string
	// Wires are the fields that take an output of another part.
	Wires []Wire

	// resourceName is nil for the usual name.
	resourceName     hcl.Expression
	values, defaults map[string]hcl.Expression
}

// Wire says that a part's field takes an output of another part.
type Wire struct{ Field, Part, Output string }

type bundleBlock struct {
	Name        string      `hcl:"name,label"`
	Label       string      `hcl:"label,optional"`
	Description string      `hcl:"description,optional"`
	Usage       string      `hcl:"usage,optional"`
	Parts       []partBlock `hcl:"part,block"`
}

type partBlock struct {
	Name         string         `hcl:"part,label"`
	Kind         string         `hcl:"kind"`
	Label        string         `hcl:"label,optional"`
	After        []string       `hcl:"after,optional"`
	ResourceName *hcl.Attribute `hcl:"name,optional"`
	Values       *hcl.Attribute `hcl:"values,optional"`
	Defaults     *hcl.Attribute `hcl:"defaults,optional"`
}

// Part returns the part of that name, or nil.
func (b *Bundle) Part(name string) *Part {
	if i := slices.IndexFunc(b.Parts, func(p Part) bool { return p.Name == name }); i >= 0 {
		return &b.Parts[i]
	}
	return nil
}

func (p *parser) addBundle(block bundleBlock) error {
	if len(block.Parts) == 0 || len(block.Parts) > MaxParts {
		return fmt.Errorf("it has %d part blocks, and needs from 1 to %d", len(block.Parts), MaxParts)
	}
	b := Bundle{
		Name:        block.Name,
		Label:       cmp.Or(strings.TrimSpace(block.Label), forms.Label(block.Name)),
		Description: strings.TrimSpace(block.Description),
		UsageFile:   repofile.Join("", block.Usage),
	}
	for _, declared := range block.Parts {
		part, err := p.readPart(declared)
		if err != nil {
			return fmt.Errorf("%s: %w", label("part", declared.Name), err)
		}
		if b.Part(part.Name) != nil {
			return fmt.Errorf("%s is declared twice", label("part", part.Name))
		}
		b.Parts = append(b.Parts, part)
	}
	if err := b.sortParts(); err != nil {
		return err
	}
	if err := b.checkNames(); err != nil {
		return err
	}
	p.DeclaredBundles = append(p.DeclaredBundles, b)
	return nil
}

func (p *parser) readPart(block partBlock) (Part, error) {
	if !request.ValidName(block.Name) {
		return Part{}, fmt.Errorf("its label is no valid name. %s", request.NameRule)
	}
	part := Part{Name: block.Name, Kind: request.CleanName(block.Kind), Label: strings.TrimSpace(block.Label)}
	if !p.declared.has("kind", part.Kind) {
		return Part{}, fmt.Errorf("there is no %s", label("kind", block.Kind))
	}
	if err := part.readExpressions(block); err != nil {
		return Part{}, err
	}
	for _, name := range block.After {
		part.After = append(part.After, request.CleanName(name))
	}
	for _, wire := range part.Wires {
		part.After = append(part.After, wire.Part)
	}
	slices.Sort(part.After)
	part.After = slices.Compact(part.After)
	return part, nil
}

// sortParts puts each part after those that it comes after. It refuses a name that no part has, and a cycle.
func (b *Bundle) sortParts() error {
	for _, part := range b.Parts {
		for _, name := range part.After {
			if b.Part(name) == nil {
				return fmt.Errorf("%s: there is no %s in this bundle", label("part", part.Name), label("part", name))
			}
		}
	}
	sorted, rest := Bundle{}, slices.Clone(b.Parts)
	unsorted := func(name string) bool { return sorted.Part(name) == nil }
	for len(rest) > 0 {
		i := slices.IndexFunc(rest, func(part Part) bool { return !slices.ContainsFunc(part.After, unsorted) })
		if i < 0 {
			return fmt.Errorf("its parts wait for each other in a cycle: %s", strings.Join(b.cycleFrom(rest[0].Name, unsorted), " after "))
		}
		sorted.Parts = append(sorted.Parts, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	b.Parts = sorted.Parts
	return nil
}

// cycleFrom follows what a stuck part waits for, until a part comes up again.
func (b *Bundle) cycleFrom(name string, stuck func(string) bool) []string {
	var path []string
	for !slices.Contains(path, name) {
		path = append(path, name)
		after := b.Part(name).After
		name = after[slices.IndexFunc(after, stuck)]
	}
	return append(path[slices.Index(path, name):], name)
}

// checkNames refuses two parts that would be the same resource.
func (b *Bundle) checkNames() error {
	parts := map[request.ResourceID]string{}
	for _, part := range b.Parts {
		id, err := part.Resource(ExampleBundle)
		if err != nil {
			return fmt.Errorf("%s: %w", label("part", part.Name), err)
		}
		if !request.ValidName(id.Name) {
			return fmt.Errorf("%s: in a bundle named %s, it would be named %q. %s",
				label("part", part.Name), ExampleBundle.Name, id.Name, request.NameRule)
		}
		if other, taken := parts[id]; taken {
			return fmt.Errorf("the parts %q and %q have the same kind and the same name", other, part.Name)
		}
		parts[id] = part.Name
	}
	return nil
}
