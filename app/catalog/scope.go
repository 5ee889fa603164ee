package catalog

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tffunc"
)

var functions = tffunc.Table()

// scope holds var.* and local.* as the engine would see them. Whatever is faulty, secret or not
// computable here is unknown, and so is everything that depends on it.
type scope struct {
	vars   map[string]cty.Value
	locals map[string]hcl.Expression
	// computed holds the locals that were asked for so far.
	computed map[string]cty.Value
	// value is what a tidy rule is given.
	value cty.Value
	// more holds whatever else an expression may name, such as old.
	more map[string]cty.Value
	// budget is made at first use, unless within has set it.
	budget *budget
	// waiting counts the locals that wait for another to be computed.
	waiting int
}

func newScope(m *module, vars map[string]cty.Value) *scope {
	return &scope{vars: vars, locals: m.locals, computed: map[string]cty.Value{}}
}

// reference splits var.x or local.x. The name is "" for any other shape.
func reference(traversal hcl.Traversal) (root, name string) {
	if len(traversal) > 1 {
		step, _ := traversal[1].(hcl.TraverseAttr)
		name = step.Name
	}
	return traversal.RootName(), name
}

// evaluate returns an unknown value for whatever cannot be computed here.
func (s *scope) evaluate(expr hcl.Expression) cty.Value {
	value, _ := s.attempt(expr)
	return value
}

// attempt is evaluate, and also reports whether the engine would fail on the expression too. Past the budget, the
// value is unknown and the scope is exhausted.
func (s *scope) attempt(expr hcl.Expression) (value cty.Value, fails bool) {
	if s.budget == nil {
		s.budget = newBudget(nil)
	}
	if s.exhausted() || !evaluable(expr) {
		return cty.DynamicVal, false
	}
	defer func() {
		if s.exhausted() {
			s.budget.endedAt = expr // In place of any local that it asked for.
			value, fails = cty.DynamicVal, false
		}
	}()
	used := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, traversal := range expr.Variables() {
		root, name := reference(traversal)
		switch given, declared := s.vars[name]; {
		case root == "var" && declared:
			used[root][name] = given
		case root == "local" && s.locals[name] != nil:
			used[root][name] = s.local(name)
		case s.more[root] != cty.NilVal:
		case root != "value" || s.value == cty.NilVal:
			return cty.DynamicVal, false
		}
	}
	vars, locals := cty.ObjectVal(used["var"]), cty.ObjectVal(used["local"])
	named := map[string]cty.Value{"var": vars, "local": locals, "value": s.value}
	maps.Copy(named, s.more)
	value, diags := s.budget.Evaluate(expr, &hcl.EvalContext{Functions: functions, Variables: named})
	if diags.HasErrors() {
		return cty.DynamicVal, vars.IsWhollyKnown() && locals.IsWhollyKnown()
	}
	return value, false
}

func (s *scope) local(name string) cty.Value {
	if value, seen := s.computed[name]; seen {
		return value
	}
	s.computed[name] = cty.DynamicVal // It stays so for a local that depends on itself.
	if s.waiting < maxLocalChain {
		s.waiting++
		s.computed[name] = s.evaluate(s.locals[name])
		s.waiting--
	}
	return s.computed[name]
}

// evaluable looks for missing functions beforehand, because can() and try() would take one for
// a wrong value.
func evaluable(expr hcl.Expression) bool {
	_, ok := expr.(hclsyntax.Expression)
	visit(expr, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			_, known := functions[call.Name]
			ok = ok && known
		}
	})
	return ok
}

// visit calls see with each node of an expression that is written in HCL's own syntax.
func visit(expr hcl.Expression, see func(hclsyntax.Node)) {
	if top, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(top, func(node hclsyntax.Node) hcl.Diagnostics { see(node); return nil })
	}
}

// computes reports whether everything that expr names exists. Each of more has the module's variables, as var has.
func (m *module) computes(expr hcl.Expression, more ...string) bool {
	for _, traversal := range expr.Variables() {
		root, name := reference(traversal)
		if (root != "var" && !slices.Contains(more, root) || m.variable(name) == nil && !isIdentity(name)) && (root != "local" || m.locals[name] == nil) {
			return false
		}
	}
	return evaluable(expr)
}

func known(v cty.Value, ty cty.Type) (cty.Value, bool) {
	v, err := bounded.Convert(v, ty)
	return v, err == nil && v.IsKnown() && !v.IsNull()
}

// says returns the text that expr gives, or "".
func (s *scope) says(expr hcl.Expression) string {
	if text, ok := known(s.evaluate(expr), cty.String); ok {
		return cleanTyping(text.AsString())
	}
	return ""
}

// denies reports whether expr is known to be false.
func (s *scope) denies(expr hcl.Expression) bool {
	holds, ok := known(s.evaluate(expr), cty.Bool)
	return ok && holds.False()
}
