package tfmodule

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
)

// AllowedValues finds the lists that the module's rules hold values to, by the path of a variable or of an attribute inside one,
// as in "rules.action". It takes only a contains() that has to be true for its rule to pass, so a list never lacks a value that
// would do. The lists are evaluated in s.
func (m *Module) AllowedValues(s *Scope) map[string][]string {
	search := allowedSearch{scope: s, found: map[string][]string{}}
	for _, v := range m.Variables {
		for _, r := range v.Rules {
			search.require(r.Condition, aliases{"var": ""})
		}
	}
	return search.found
}

type allowedSearch struct {
	scope *Scope
	found map[string][]string
}

// require looks into an expression that has to be true.
func (a allowedSearch) require(expr hcl.Expression, names aliases) {
	switch e := unwrap(expr).(type) {
	case *hclsyntax.BinaryOpExpr:
		switch e.Op {
		case hclsyntax.OpLogicalAnd:
			a.require(e.LHS, names)
			a.require(e.RHS, names)
		case hclsyntax.OpLogicalOr:
			a.requireIfSet(names.comparedWithBlank(e.LHS, hclsyntax.OpEqual), e.RHS, names)
			a.requireIfSet(names.comparedWithBlank(e.RHS, hclsyntax.OpEqual), e.LHS, names)
		}
	case *hclsyntax.ConditionalExpr:
		a.requireIfSet(names.comparedWithBlank(e.Condition, hclsyntax.OpEqual), e.FalseResult, names)
		a.requireIfSet(names.comparedWithBlank(e.Condition, hclsyntax.OpNotEqual), e.TrueResult, names)
	case *hclsyntax.FunctionCallExpr:
		switch {
		case e.Name == "contains" && len(e.Args) == 2:
			a.allow(names.pathOf(e.Args[1]), a.scope.Evaluate(e.Args[0]))
		case (e.Name == "alltrue" || e.Name == "flatten") && len(e.Args) == 1:
			a.require(e.Args[0], names)
		}
	case *hclsyntax.ForExpr:
		a.requireEach(e, names)
	}
}

// requireEach looks into a for expression whose elements all have to be true.
func (a allowedSearch) requireEach(e *hclsyntax.ForExpr, names aliases) {
	collection := names.pathOf(e.CollExpr)
	if collection == "" {
		return
	}
	inner := maps.Clone(names)
	delete(inner, e.KeyVar)
	inner[e.ValVar] = collection
	if e.CondExpr == nil {
		a.require(e.ValExpr, inner)
		return
	}
	a.requireIfSet(inner.comparedWithBlank(e.CondExpr, hclsyntax.OpNotEqual), e.ValExpr, inner)
}

// requireIfSet looks into an expression that has to be true only while the value at guard is set. So it counts only for that
// value and its parts.
func (a allowedSearch) requireIfSet(guard string, expr hcl.Expression, names aliases) {
	if guard == "" {
		return
	}
	inner := allowedSearch{scope: a.scope, found: map[string][]string{}}
	inner.require(expr, names)
	for path, values := range inner.found {
		if path == guard || strings.HasPrefix(path, guard+".") {
			a.found[path] = values
		}
	}
}

// allow records the first list that is found for a path.
func (a allowedSearch) allow(path string, list cty.Value) {
	if path == "" || a.found[path] != nil {
		return
	}
	if !list.IsWhollyKnown() || list.IsNull() || !list.CanIterateElements() {
		return
	}
	for _, v := range list.Elements() {
		if text := ctyval.Text(v); !v.IsNull() && v.Type().IsPrimitiveType() && text != "" {
			a.found[path] = append(a.found[path], text)
		}
	}
}

// unwrap takes off brackets, and quotes that hold nothing but one interpolation.
func unwrap(expr hcl.Expression) hcl.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return unwrap(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return unwrap(e.Wrapped)
	}
	return expr
}

// aliases says which path each name in an expression stands for.
type aliases map[string]string

// pathOf returns the path of the value that expr is, or whose elements it lists, or "".
func (names aliases) pathOf(expr hcl.Expression) string {
	switch e := unwrap(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps := attributeNames(e.Traversal)
		if start, bound := names[e.Traversal.RootName()]; bound && len(steps) == len(e.Traversal)-1 {
			return strings.Trim(start+"."+strings.Join(steps, "."), ".")
		}
	case *hclsyntax.FunctionCallExpr:
		if (e.Name == "values" || e.Name == "toset" || e.Name == "coalesce") && len(e.Args) > 0 {
			return names.pathOf(e.Args[0])
		}
	}
	return ""
}

// comparedWithBlank returns the path of the value that expr compares, by op, with null or the empty string. Otherwise it is "".
func (names aliases) comparedWithBlank(expr hcl.Expression, op *hclsyntax.Operation) string {
	e, ok := unwrap(expr).(*hclsyntax.BinaryOpExpr)
	if !ok || e.Op != op {
		return ""
	}
	if other := EmptyScope().Evaluate(e.RHS); other.IsNull() || other.RawEquals(cty.StringVal("")) {
		return names.pathOf(e.LHS)
	}
	return ""
}
