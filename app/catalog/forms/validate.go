package forms

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// Validate refuses what would have no effect with that module. A misspelt name would put a platform variable on the form,
// or lift a limit.
func (d *Definition) Validate(m *tfmodule.Module) error {
	if err := d.file.validateBlocks(m); err != nil {
		return fmt.Errorf("%s: %w", d.fileName, err)
	}
	for _, attr := range d.file.expressions() {
		if err := ValidateExpression(m, attr); err != nil {
			return err // It names the file already.
		}
	}
	for _, unique := range d.file.Unique {
		if unique.Name == nil {
			return fmt.Errorf("%s: unique %q needs a name", d.fileName, unique.Scope)
		}
	}
	for _, preset := range d.file.Presets {
		if err := preset.validate(m); err != nil {
			return fmt.Errorf("%s: preset %q: %w", d.fileName, preset.Name, err)
		}
	}
	return nil
}

// ValidateEnvironments refuses a limit for an environment that does not exist, which would hold nobody.
func (d *Definition) ValidateEnvironments(exists func(environment string) bool) error {
	for _, block := range d.file.Fields {
		for _, limit := range block.Limits {
			if !exists(limit.Label) {
				return fmt.Errorf("field %q has a limit for %q, and sutler.hcl has no such environment", block.Name, limit.Label)
			}
		}
	}
	return nil
}

// ValidateExpression refuses an attribute that could never be evaluated in the Scope of a form for that module. attr may be nil.
func ValidateExpression(m *tfmodule.Module, attr *hcl.Attribute) error {
	if attr == nil || isComputable(m, attr.Expr, "var") {
		return nil
	}
	return fmt.Errorf("%s: this may use only the module's var.* and local.*, and the functions that Sutler has", attr.Range)
}

// isComputable reports whether everything that expr names exists. Each of variableRoots, such as var, has the module's variables.
func isComputable(m *tfmodule.Module, expr hcl.Expression, variableRoots ...string) bool {
	for _, traversal := range expr.Variables() {
		root, name := tfmodule.Reference(traversal)
		isVariable := slices.Contains(variableRoots, root) && (m.Variable(name) != nil || isIdentity(name))
		isLocal := root == "local" && m.HasLocal(name)
		if !isVariable && !isLocal {
			return false
		}
	}
	return tfmodule.Evaluable(expr)
}

// mayHaveOutput is true for any name where the module's outputs are not known.
func mayHaveOutput(m *tfmodule.Module, name string) bool {
	_, declared := m.Outputs[name]
	return declared || m.Outputs == nil
}

func (ff *formFile) validateBlocks(m *tfmodule.Module) error {
	for _, name := range ff.Platform {
		if m.Variable(name) == nil && name != "name" {
			return fmt.Errorf("the module has no variable %q", name)
		}
	}
	for _, name := range ff.HiddenOutputs {
		if !mayHaveOutput(m, name) {
			return fmt.Errorf("the module has no output %q", name)
		}
	}
	for i, block := range ff.Fields {
		if err := block.validate(m, ff.Fields[:i]); err != nil {
			return err
		}
	}
	for _, block := range ff.Consequences {
		if block.Text == nil {
			return errors.New("a consequence needs a text")
		}
	}
	// These do not depend on each other, so the platform team hears of them all at once.
	return errors.Join(ff.validateTakeover(), ff.validateHealth(m), ff.validateLosses(m), ff.validateSecrets(m))
}

func (ff *formFile) validateHealth(m *tfmodule.Module) error {
	published := func(output string) bool {
		return mayHaveOutput(m, output) && !slices.Contains(ff.HiddenOutputs, output)
	}
	for _, block := range ff.Health {
		if err := block.Validate(published); err != nil {
			return err
		}
	}
	return nil
}

// expressions lists the attributes that are evaluated on a resource's values. Those that are left out are nil.
func (ff *formFile) expressions() []*hcl.Attribute {
	var attrs []*hcl.Attribute
	for _, block := range ff.Fields {
		attrs = append(attrs, block.When)
		for _, limit := range block.Limits {
			attrs = append(attrs, limit.Condition, limit.Message)
		}
	}
	for _, block := range ff.Consequences {
		attrs = append(attrs, block.When, block.Text)
	}
	for _, block := range ff.Imports {
		attrs = append(attrs, block.To, block.ID, block.When)
	}
	if block := ff.Lookup; block != nil {
		attrs = append(attrs, block.Name, block.Type, block.Server)
	}
	return attrs
}

func (b fieldBlock) validate(m *tfmodule.Module, earlier []fieldBlock) error {
	v := m.VariableAt(b.Name)
	nested := strings.Contains(b.Name, ".")
	restricts := b.When != nil || b.Fixed || b.Limits != nil
	switch {
	case v == nil && b.Name != "name":
		return fmt.Errorf("the module has no variable %q", b.Name)
	case slices.ContainsFunc(earlier, func(other fieldBlock) bool { return other.Name == b.Name }):
		return fmt.Errorf("field %q is there twice", b.Name)
	case b.Tidy != nil && !tfmodule.Evaluable(b.Tidy.Expr):
		return fmt.Errorf("line %d: tidy calls a function that Sutler does not have", b.Tidy.Range.Start.Line)
	case nested && (restricts || b.Tidy != nil), b.Name == "name" && restricts:
		return fmt.Errorf("field %q: tidy, when, fixed and limit are for a whole variable that the form asks for", b.Name)
	case b.When != nil && v.Required():
		return fmt.Errorf("field %q has a when, so it needs a default to take while it does not apply", b.Name)
	}
	if err := b.validateReference(); err != nil {
		return fmt.Errorf("field %q: %w", b.Name, err)
	}
	for _, limit := range b.Limits {
		if err := limit.Validate(v.Type); err != nil {
			return fmt.Errorf("field %q: limit %q: %w", b.Name, limit.Label, err)
		}
	}
	return nil
}

func (p PresetBlock) validate(m *tfmodule.Module) error {
	if p.Values.IsNull() || !ctyval.IsKeyed(p.Values.Type()) {
		return fmt.Errorf("values is a %s, and must be like { field = value }", p.Values.Type().FriendlyName())
	}
	for name, value := range p.values() {
		v := m.Variable(name)
		if v == nil || v.Secret {
			return fmt.Errorf("the form has no field %q", name)
		}
		if _, err := plainField(v).conform(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
