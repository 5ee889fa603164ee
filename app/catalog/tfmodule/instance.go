package tfmodule

import (
	"cmp"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

// Instance is one instance of a module, as far as it can be worked out without the engine. Unlike a Scope, it computes around
// what is unknown: the keys of a for_each seldom depend on that, while its values often do. It is not safe for concurrent use.
type Instance struct {
	Module *Module

	// known holds var.*, and whatever else was asked for so far, by address.
	known    map[string]cty.Value
	forEach  map[string]map[string]cty.Value
	children map[childID]*Instance
	// budget is for this instance alone. Past it, everything is unknown.
	budget *bounded.Budget
	// waiting counts the look-ups that each wait for the next.
	waiting int
}

type childID struct{ block, key string }

// NewInstance returns the instance of a module whose variables have the values that valueOf gives. workspace is "" for the default.
func NewInstance(m *Module, workspace string, valueOf func(*Variable) cty.Value) *Instance {
	in := &Instance{
		Module:   m,
		known:    map[string]cty.Value{"terraform.workspace": cty.StringVal(cmp.Or(workspace, "default"))},
		forEach:  map[string]map[string]cty.Value{},
		children: map[childID]*Instance{},
		budget:   bounded.NewBudget(nil),
	}
	for _, v := range m.Variables {
		in.known["var."+v.Name] = valueOf(v)
	}
	return in
}

// Variable returns the value of one of its variables.
func (in *Instance) Variable(name string) cty.Value { return in.lookUp("var." + name) }

// ForEach gives each.value by each.key for a block. It is nil for one without a for_each, and where that cannot be worked out.
func (in *Instance) ForEach(block string) map[string]cty.Value {
	instances, seen := in.forEach[block]
	expr := in.Module.blocks[block].ForEach
	if seen || expr == nil {
		return instances
	}
	in.forEach[block] = nil // It stays so for what depends on itself.
	value := in.evaluate(expr, nil)
	isMapOrSet := ctyval.IsKeyed(value.Type()) || value.Type().IsSetType()
	if !value.IsKnown() || value.IsNull() || !isMapOrSet {
		return nil
	}
	instances = map[string]cty.Value{}
	for key, element := range value.Elements() {
		text, ok := ctyval.Known(key, cty.String)
		if !ok {
			return nil
		}
		instances[text.AsString()] = element
	}
	in.forEach[block] = instances
	return instances
}

// Enter returns the instance that a step into a module call leads to. called is the module that the call names.
func (in *Instance) Enter(step Step, called *Module) *Instance {
	id := childID{step.Block, step.Key}
	if child := in.children[id]; child != nil {
		return child
	}
	each := map[string]cty.Value{"each.key": cty.StringVal(step.Key), "each.value": in.ForEach(step.Block)[step.Key]}
	in.children[id] = NewInstance(called, in.known["terraform.workspace"].AsString(), func(v *Variable) cty.Value {
		if argument := in.Module.blocks[step.Block].Arguments[v.Name]; argument != nil {
			return v.Resolve(in.evaluate(argument, each))
		}
		return v.Resolve(cty.NilVal)
	})
	return in.children[id]
}

// unknownFunction stands in for each function that Sutler does not have.
var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// evaluate computes as much of expr as is known. each holds each.key and each.value, and may be nil.
func (in *Instance) evaluate(expr hcl.Expression, each map[string]cty.Value) cty.Value {
	used := map[string]cty.Value{}
	for _, traversal := range expr.Variables() {
		address := addressOf(traversal)
		value := each[address]
		if value == cty.NilVal {
			value = in.lookUp(address)
		}
		used[address] = value
	}
	table := maps.Clone(functions)
	visit(expr, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall && table[call.Name] == (function.Function{}) {
			table[call.Name] = unknownFunction
		}
	})
	// A part that fails is unknown, except in a template: that gives its text up to there.
	value, diags := in.budget.Evaluate(expr, &hcl.EvalContext{Functions: table, Variables: nest(used)})
	if diags.HasErrors() && value.Type() == cty.String {
		return cty.UnknownVal(cty.String)
	}
	return value
}

// nest turns values by dotted address into objects.
func nest(flat map[string]cty.Value) map[string]cty.Value {
	top, groups := map[string]cty.Value{}, map[string]map[string]cty.Value{}
	for address, value := range flat {
		first, rest, deeper := strings.Cut(address, ".")
		if !deeper {
			top[first] = value
			continue
		}
		if groups[first] == nil {
			groups[first] = map[string]cty.Value{}
		}
		groups[first][rest] = value
	}
	for first, group := range groups {
		top[first] = cty.ObjectVal(nest(group))
	}
	return top
}

// lookUp returns the value at an address. Of a resource or a module it knows no more than the keys of its instances.
func (in *Instance) lookUp(address string) cty.Value {
	if value, seen := in.known[address]; seen {
		return value
	}
	in.known[address] = cty.DynamicVal // It stays so for what depends on itself.
	if in.waiting == maxLocalChain {
		return cty.DynamicVal
	}
	in.waiting++
	defer func() { in.waiting-- }()
	if name, isLocal := strings.CutPrefix(address, "local."); isLocal && in.Module.HasLocal(name) {
		in.known[address] = in.evaluate(in.Module.locals[name], nil)
	} else if instances := maps.Clone(in.ForEach(address)); instances != nil {
		for key := range instances {
			instances[key] = cty.DynamicVal
		}
		in.known[address] = cty.ObjectVal(instances)
	}
	return in.known[address]
}
