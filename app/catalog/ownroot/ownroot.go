// Package ownroot is the kind of slot where each resource has a tfvars file of its own, and the kind's module is run as the
// root on that file alone. So the slot's values are the root's variables.
//
// The platform team reads this package's errors as they are.
package ownroot

import (
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Root is a kind's module, which is the root of each of its resources.
type Root struct {
	dir    string
	module *tfmodule.Module
	// autoValues are what the var files in the module's own folder set.
	autoValues tfvars.Values
}

// New makes a root of the module in dir, and reads the var files there. The engine takes their values wherever a resource's
// file sets none, so they become the defaults of m's variables.
func New(repo fs.FS, dir string, m *tfmodule.Module) (*Root, error) {
	names, err := tfmodule.AutoLoadedFiles(repo, dir)
	if err != nil {
		return nil, err
	}
	_, values, err := tfmodule.ReadVarFiles(repo, names)
	if err != nil {
		return nil, err
	}
	m.ReplaceDefaults(values)
	return &Root{dir: dir, module: m, autoValues: values}, nil
}

// SlotModule returns the module that has a variable for each value of a resource.
func (r *Root) SlotModule() *tfmodule.Module { return r.module }

// FormSlot describes a resource's file to its form, with the platform team's values for its environment and its target.
func (r *Root) FormSlot(repo fs.FS, id request.ResourceID, at request.Slot, target string) (forms.Slot, error) {
	platform := tfvars.Values{}
	for _, file := range layout.PlatformValueFiles(id.Environment, id.Kind, target) {
		values, err := r.readPlatformValues(repo, file)
		if err != nil {
			return forms.Slot{}, err
		}
		maps.Copy(platform, values)
	}
	identity := forms.PlacedIdentity(id, at.Placement)
	if target != "" {
		identity[forms.TargetVariable] = cty.StringVal(target)
	}
	maps.DeleteFunc(identity, func(name string, _ cty.Value) bool { return r.module.Variable(name) == nil })
	return r.slot(identity, platform, at.Placement), nil
}

// StandaloneSlot describes a file in which nothing is set by a server or a platform team.
func (r *Root) StandaloneSlot() forms.Slot { return r.slot(nil, nil, request.Placement{}) }

var readsVariable = regexp.MustCompile(`\bvar\.([\w-]+)`)

func (r *Root) slot(identity, platform tfvars.Values, placement request.Placement) forms.Slot {
	return forms.Slot{
		Module:         r.module,
		Identity:       identity,
		Platform:       platform,
		WritesDefaults: true,
		Reference:      readsVariable,
		Binding:        binding{root: r, identity: identity, platform: platform, placement: placement},
	}
}

func (r *Root) readPlatformValues(repo fs.FS, file string) (tfvars.Values, error) {
	src, err := repofile.ReadOptional(repo, file)
	if err != nil {
		return nil, err
	}
	values, err := tfvars.Parse(file, src)
	if err != nil {
		return nil, err
	}
	for name := range values {
		// The engine would only warn, and the variable that was meant would be open to requesters.
		if r.module.Variable(name) == nil {
			return nil, fmt.Errorf("%s sets %q, which %s does not declare", file, name, r.dir)
		}
	}
	return values, nil
}

// binding is the forms.Binding of one resource's file.
type binding struct {
	root               *Root
	identity, platform tfvars.Values
	placement          request.Placement
}

func (b binding) Root(fields []string) forms.Root {
	values := tfvars.Values{}
	maps.Copy(values, b.root.autoValues)
	maps.Copy(values, b.platform)
	maps.Copy(values, b.identity)
	requested := append([]string{"name"}, fields...)
	return forms.Root{
		Root:   tfmodule.Root{Dir: b.root.dir, Module: b.root.module, Values: values, Requested: requested},
		Filled: fields,
	}
}

func (b binding) AllowedValues(unanswered func() *tfmodule.Scope) map[string][]string {
	return b.root.module.AllowedValues(unanswered())
}

// JudgeRoot has nothing to add, since the slot's module is the root.
func (binding) JudgeRoot(tfvars.Values, <-chan struct{}) []forms.Ruling { return nil }

func (binding) RuleField(variable string, _ tfmodule.Rule, fields []string) (string, bool) {
	if variable == "name" || slices.Contains(fields, variable) {
		return variable, true
	}
	return "", true
}

func (b binding) Render(base request.Content, values tfvars.Values, order []string) (request.Content, error) {
	if !base.Present {
		base.Text = fmt.Sprintf("# Values for %s. Change them through Sutler.\n", b.root.dir)
	}
	text, err := tfvars.Write(base.Text, values, order)
	placement := b.placement
	if placement.Target == "" { // Someone may have noted by hand where a resource from before the targets is.
		placement.Target = layout.ReadPlacement(base.Text).Target
	}
	return request.Holding(layout.WithPlacement(text, placement)), err
}
