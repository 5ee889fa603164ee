package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// ExampleBundle stands in for a team's bundle while sutler.hcl is checked.
var ExampleBundle = request.ResourceID{Environment: "dev", Team: "team", Name: "x"}

// Resource returns the address of the part in the bundle that has that address.
func (p *Part) Resource(bundle request.ResourceID) (request.ResourceID, error) {
	id := request.ResourceID{Environment: bundle.Environment, Team: bundle.Team, Kind: p.Kind, Name: bundle.Name + "-" + p.Name}
	if p.resourceName == nil {
		return id, nil
	}
	name, err := evaluateFor(bundle, p.resourceName)
	if err != nil {
		return id, fmt.Errorf("name: %w", err)
	}
	if name.IsNull() || name.Type() != cty.String {
		return id, errors.New(`name must be a text, such as "${bundle.name}-data"`)
	}
	id.Name = request.CleanName(name.AsString())
	return id, nil
}

// Values returns what the part sets in that bundle, apart from its Wires. The form does not ask for these fields.
func (p *Part) Values(bundle request.ResourceID) (tfvars.Values, error) {
	return evaluateAllFor(bundle, "values", p.values)
}

// Defaults returns what the form of that bundle starts from.
func (p *Part) Defaults(bundle request.ResourceID) (tfvars.Values, error) {
	return evaluateAllFor(bundle, "defaults", p.defaults)
}

// SetFields names the fields that the part sets, its Wires among them.
func (p *Part) SetFields() []string {
	fields := slices.Sorted(maps.Keys(p.values))
	for _, wire := range p.Wires {
		fields = append(fields, wire.Field)
	}
	return fields
}

func evaluateAllFor(bundle request.ResourceID, attribute string, byField map[string]hcl.Expression) (tfvars.Values, error) {
	values := tfvars.Values{}
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		value, err := evaluateFor(bundle, byField[field])
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", attribute, field, err)
		}
		values[field] = value
	}
	return values, nil
}

func evaluateFor(bundle request.ResourceID, expr hcl.Expression) (cty.Value, error) {
	known := cty.ObjectVal(map[string]cty.Value{
		"name": cty.StringVal(bundle.Name), "team": cty.StringVal(bundle.Team), "environment": cty.StringVal(bundle.Environment),
	})
	value, diags := bounded.NewBudget(nil).Evaluate(expr, &hcl.EvalContext{Variables: map[string]cty.Value{"bundle": known}})
	if diags.HasErrors() {
		return cty.NilVal, fmt.Errorf("%w It can use bundle.name, bundle.team and bundle.environment", diags)
	}
	return value, nil
}

// readExpressions keeps the part's expressions for later, and sorts the wires out of its values.
func (p *Part) readExpressions(block partBlock) (err error) {
	if block.ResourceName != nil {
		p.resourceName = block.ResourceName.Expr
	}
	p.values, err = readFields(block.Values)
	if err != nil {
		return err
	}
	p.defaults, err = readFields(block.Defaults)
	if err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(p.values)) {
		if p.defaults[field] != nil {
			return fmt.Errorf("the field %q is both in values and in defaults", field)
		}
		expr := p.values[field]
		if !slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "part" }) {
			continue
		}
		wire, ok := readWire(field, expr)
		if !ok {
			return fmt.Errorf("values.%s: another part's output has to be the whole value, written as part.NAME.outputs.OUTPUT", field)
		}
		p.Wires = append(p.Wires, wire)
		delete(p.values, field)
	}
	if _, err := p.Values(ExampleBundle); err != nil {
		return err
	}
	_, err = p.Defaults(ExampleBundle)
	return err
}

// readFields takes apart an attribute, which may be nil, of the form { field = expression }.
func readFields(attribute *hcl.Attribute) (map[string]hcl.Expression, error) {
	fields := map[string]hcl.Expression{}
	if attribute == nil {
		return fields, nil
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	if diags.HasErrors() {
		return nil, fmt.Errorf("%s must be written as { field = value }", attribute.Name)
	}
	for _, pair := range pairs {
		key, diags := bounded.NewBudget(nil).Evaluate(pair.Key, nil)
		if diags.HasErrors() || key.IsNull() || key.Type() != cty.String {
			return nil, fmt.Errorf("each key in %s must be the name of a field", attribute.Name)
		}
		if fields[key.AsString()] != nil {
			return nil, fmt.Errorf("%s has the field %q twice", attribute.Name, key.AsString())
		}
		fields[key.AsString()] = pair.Value
	}
	return fields, nil
}

// readWire reads part.NAME.outputs.OUTPUT. It reports false for any other expression.
func readWire(field string, expr hcl.Expression) (Wire, bool) {
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		return Wire{}, false
	}
	var names []string
	for _, step := range traversal[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			return Wire{}, false
		}
		names = append(names, attribute.Name)
	}
	if len(names) != 3 || names[1] != "outputs" {
		return Wire{}, false
	}
	return Wire{Field: field, Part: names[0], Output: names[2]}, true
}
