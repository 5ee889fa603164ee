package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// formFile is a kind's form.hcl.
type formFile struct {
	Title       string `hcl:"title,optional"`
	Description string `hcl:"description,optional"`
	Icon        string `hcl:"icon,optional"`
	// Platform lists variables that are never asked for, whether or not the platform team sets them.
	Platform      []string           `hcl:"platform,optional"`
	HiddenOutputs []string           `hcl:"hidden_outputs,optional"`
	Unique        []uniqueBlock      `hcl:"unique,block"`
	Fields        []fieldBlock       `hcl:"field,block"`
	Presets       []PresetBlock      `hcl:"preset,block"`
	Consequences  []consequenceBlock `hcl:"consequence,block"`
	Imports       []importBlock      `hcl:"import,block"`
	Lookup        *lookupBlock       `hcl:"dns_lookup,block"`
	Health        []healthBlock      `hcl:"health,block"`
	Losses        []lossBlock        `hcl:"data_loss,block"`
	DestroyAdvice string             `hcl:"destroy_advice,optional"`
}

type uniqueBlock struct {
	Scope string         `hcl:"scope,label"`
	Name  *hcl.Attribute `hcl:"name"`
}

// fieldBlock's name is a variable's, or the path to an attribute inside one, as in "rules.days".
type fieldBlock struct {
	Name        string         `hcl:"name,label"`
	Label       string         `hcl:"label,optional"`
	Help        string         `hcl:"help,optional"`
	Unit        string         `hcl:"unit,optional"`
	Placeholder string         `hcl:"placeholder,optional"`
	Multiline   bool           `hcl:"multiline,optional"`
	Folded      bool           `hcl:"folded,optional"`
	Choices     []Choice       `hcl:"choice,block"`
	Tidy        *hcl.Attribute `hcl:"tidy,optional"`
	When        *hcl.Attribute `hcl:"when,optional"`
	Fixed       bool           `hcl:"fixed,optional"`
	Limits      []limitBlock   `hcl:"limit,block"`
}

// PresetBlock is a set of answers with a name.
type PresetBlock struct {
	Name        string    `hcl:"name,label"`
	Description string    `hcl:"description,optional"`
	Values      cty.Value `hcl:"values"`
}

func (p PresetBlock) values() tfvars.Values { return p.Values.AsValueMap() }

// Sets reports whether the preset has a value for a field.
func (p PresetBlock) Sets(field string) bool { return p.values()[field] != cty.NilVal }

// vet refuses what would have no effect. A misspelt name would put a platform variable on the form, or lift a limit.
func (ff formFile) vet(file string, m *module) error {
	for _, name := range ff.Platform {
		if m.variable(name) == nil && name != "name" {
			return fmt.Errorf("%s: the module has no variable %q", file, name)
		}
	}
	for _, name := range ff.HiddenOutputs {
		if _, ok := m.outputs[name]; !ok && m.outputs != nil {
			return fmt.Errorf("%s: the module has no output %q", file, name)
		}
	}
	var computed []*hcl.Attribute
	for i, block := range ff.Fields {
		if err := block.vet(m, ff.Fields[:i]); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		computed = append(computed, block.When)
		for _, limit := range block.Limits {
			computed = append(computed, limit.Condition, limit.Message)
		}
	}
	for _, block := range ff.Consequences {
		if block.Text == nil {
			return fmt.Errorf("%s: a consequence needs a text", file)
		}
		computed = append(computed, block.When, block.Text)
	}
	more, err := ff.vetTakeover()
	if err = errors.Join(err, ff.vetHealth(m), ff.vetLosses(m)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, attr := range append(computed, more...) {
		if attr != nil && !m.computes(attr.Expr) {
			return fmt.Errorf("%s: this may use only the module's var.* and local.*, and the functions that Sutler has", attr.Range)
		}
	}
	for _, unique := range ff.Unique {
		if unique.Name == nil {
			return fmt.Errorf("%s: unique %q needs a name", file, unique.Scope)
		}
	}
	for _, preset := range ff.Presets {
		if err := preset.vet(m); err != nil {
			return fmt.Errorf("%s: preset %q: %w", file, preset.Name, err)
		}
	}
	return nil
}

func (b fieldBlock) vet(m *module, earlier []fieldBlock) error {
	v, nested := m.part(b.Name), strings.Contains(b.Name, ".")
	switch {
	case v == nil && b.Name != "name":
		return fmt.Errorf("the module has no variable %q", b.Name)
	case slices.ContainsFunc(earlier, func(other fieldBlock) bool { return other.Name == b.Name }):
		return fmt.Errorf("field %q is there twice", b.Name)
	case b.Tidy != nil && !evaluable(b.Tidy.Expr):
		return fmt.Errorf("line %d: tidy calls a function that Sutler does not have", b.Tidy.Range.Start.Line)
	case nested && b.Tidy != nil, (nested || b.Name == "name") && (b.When != nil || b.Fixed || b.Limits != nil):
		return fmt.Errorf("field %q: tidy, when, fixed and limit are for a whole variable that the form asks for", b.Name)
	case b.When != nil && v.required():
		return fmt.Errorf("field %q has a when, so it needs a default to take while it does not apply", b.Name)
	}
	for _, limit := range b.Limits {
		if err := limit.vet(v.typ); err != nil {
			return fmt.Errorf("field %q: limit %q: %w", b.Name, limit.Label, err)
		}
	}
	return nil
}

// part finds a variable, or an attribute inside one, by its path. It is nil if there is none.
func (m *module) part(path string) *variable {
	names := strings.Split(path, ".")
	v := m.variable(names[0])
	for _, name := range names[1:] {
		for v != nil && v.typ.IsCollectionType() {
			v = v.element()
		}
		if v == nil || !v.typ.IsObjectType() {
			return nil
		}
		v = (&module{variables: v.attributes()}).variable(name)
	}
	return v
}

func (p PresetBlock) vet(m *module) error {
	if p.Values.IsNull() || !isKeyed(p.Values.Type()) {
		return fmt.Errorf("values is a %s, and must be like { field = value }", p.Values.Type().FriendlyName())
	}
	for name, value := range p.values() {
		v := m.variable(name)
		if v == nil || v.secret {
			return fmt.Errorf("the form has no field %q", name)
		}
		if _, err := (hints{}).field(v, name, depth{}).conform(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
