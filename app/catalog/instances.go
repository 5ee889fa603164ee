package catalog

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// frame is one instance of a module, as far as it can be worked out without the engine. Unlike a scope, it computes around
// what is unknown: the keys of a for_each seldom depend on that, while its values often do.
type frame struct {
	module *module
	// known holds var.*, and whatever else was asked for so far, by address.
	known    map[string]cty.Value
	forEach  map[string]map[string]cty.Value
	children map[[2]string]*frame
	// budget is for this instance alone. Past it, everything is unknown.
	budget *bounded.Budget
	// waiting counts the look-ups that each wait for the next.
	waiting int
}

func newFrame(m *module, workspace cty.Value, variable func(*variable) cty.Value) *frame {
	f := &frame{module: m, known: map[string]cty.Value{"terraform.workspace": workspace}, forEach: map[string]map[string]cty.Value{}, children: map[[2]string]*frame{}}
	f.budget = bounded.NewBudget(nil)
	for _, v := range m.variables {
		f.known["var."+v.name] = variable(v)
	}
	return f
}

// addressOf names what a traversal starts with, such as local.x, module.x or data.type.x.
func addressOf(traversal hcl.Traversal) string {
	root, name := reference(traversal)
	if names := attributeNames(traversal); root == "data" && len(names) > 1 {
		name += "." + names[1]
	}
	return root + "." + name
}

var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// evaluate takes each.key and each.value from given.
func (f *frame) evaluate(expr hcl.Expression, given map[string]cty.Value) cty.Value {
	used, table := map[string]cty.Value{}, maps.Clone(functions)
	for _, traversal := range expr.Variables() {
		address := addressOf(traversal)
		if used[address] = given[address]; used[address] == cty.NilVal {
			used[address] = f.lookUp(address)
		}
	}
	visit(expr, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall && table[call.Name] == (function.Function{}) {
			table[call.Name] = unknownFunction
		}
	})
	// A part that fails is unknown, except in a template: that gives its text up to there.
	value, diags := f.budget.Evaluate(expr, &hcl.EvalContext{Functions: table, Variables: nest(used)})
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
		if top[first] = value; !deeper {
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

// lookUp knows no more of a resource or a module than the keys of its instances.
func (f *frame) lookUp(address string) cty.Value {
	if value, seen := f.known[address]; seen {
		return value
	}
	f.known[address] = cty.DynamicVal // It stays so for what depends on itself.
	if f.waiting == maxLocalChain {
		return cty.DynamicVal
	}
	f.waiting++
	defer func() { f.waiting-- }()
	if name, isLocal := strings.CutPrefix(address, "local."); isLocal && f.module.locals[name] != nil {
		f.known[address] = f.evaluate(f.module.locals[name], nil)
	} else if instances := maps.Clone(f.instances(address)); instances != nil {
		for key := range instances {
			instances[key] = cty.DynamicVal
		}
		f.known[address] = cty.ObjectVal(instances)
	}
	return f.known[address]
}

// instances gives each.value by each.key. It is nil for a block without a for_each, and where that cannot be worked out.
func (f *frame) instances(block string) map[string]cty.Value {
	instances, seen := f.forEach[block]
	if seen || f.module.blocks[block].forEach == nil {
		return instances
	}
	f.forEach[block] = nil
	value := f.evaluate(f.module.blocks[block].forEach, nil)
	if ty := value.Type(); !value.IsKnown() || value.IsNull() || !isKeyed(ty) && !ty.IsSetType() {
		return nil
	}
	instances = map[string]cty.Value{}
	for key, element := range value.Elements() {
		text, ok := known(key, cty.String)
		if !ok {
			return nil
		}
		instances[text.AsString()] = element
	}
	f.forEach[block] = instances
	return instances
}

// enter gives the frame of the instance of a module call with that key.
func (f *frame) enter(block, key string, inner *module) *frame {
	id := [2]string{block, key}
	if f.children[id] == nil {
		each := map[string]cty.Value{"each.key": cty.StringVal(key), "each.value": f.instances(block)[key]}
		f.children[id] = newFrame(inner, f.known["terraform.workspace"], func(v *variable) cty.Value {
			if argument := f.module.blocks[block].arguments[v.name]; argument != nil {
				return v.resolve(f.evaluate(argument, each))
			}
			return v.resolve(cty.NilVal)
		})
	}
	return f.children[id]
}
