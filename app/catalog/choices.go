package catalog

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// menus finds the lists that a module's rules hold values to, by the path of the field, as in "rules.action". It
// takes only a contains() that has to be true for the rule to pass, so a menu never hides a value that would do.
type menus struct {
	scope *scope
	found map[string][]Choice
}

// paths says which field each name in an expression stands for.
type paths map[string]string

func findMenus(m *module, s *scope) map[string][]Choice {
	search := menus{s, map[string][]Choice{}}
	for _, v := range m.variables {
		for _, r := range v.rules {
			search.demand(r.Condition, paths{"var": ""})
		}
	}
	return search.found
}

// demand looks into an expression that has to be true.
func (m menus) demand(expr hcl.Expression, names paths) {
	switch e := bare(expr).(type) {
	case *hclsyntax.BinaryOpExpr:
		switch e.Op {
		case hclsyntax.OpLogicalAnd:
			m.demand(e.LHS, names)
			m.demand(e.RHS, names)
		case hclsyntax.OpLogicalOr:
			m.under(names.tested(e.LHS, hclsyntax.OpEqual), e.RHS, names)
			m.under(names.tested(e.RHS, hclsyntax.OpEqual), e.LHS, names)
		}
	case *hclsyntax.ConditionalExpr:
		m.under(names.tested(e.Condition, hclsyntax.OpEqual), e.FalseResult, names)
		m.under(names.tested(e.Condition, hclsyntax.OpNotEqual), e.TrueResult, names)
	case *hclsyntax.FunctionCallExpr:
		switch {
		case e.Name == "contains" && len(e.Args) == 2:
			m.offer(names.of(e.Args[1]), m.scope.evaluate(e.Args[0]))
		case (e.Name == "alltrue" || e.Name == "flatten") && len(e.Args) == 1:
			m.demand(e.Args[0], names)
		}
	case *hclsyntax.ForExpr:
		inner := maps.Clone(names)
		delete(inner, e.KeyVar)
		if inner[e.ValVar] = names.of(e.CollExpr); inner[e.ValVar] != "" && e.CondExpr == nil {
			m.demand(e.ValExpr, inner)
		} else if inner[e.ValVar] != "" {
			m.under(inner.tested(e.CondExpr, hclsyntax.OpNotEqual), e.ValExpr, inner)
		}
	}
}

// under is demand for an expression that has to be true only while one field has a value. It binds that field and its parts.
func (m menus) under(field string, expr hcl.Expression, names paths) {
	inner := menus{m.scope, map[string][]Choice{}}
	if field != "" {
		inner.demand(expr, names)
	}
	for path, choices := range inner.found {
		if path == field || strings.HasPrefix(path, field+".") {
			m.found[path] = choices
		}
	}
}

func (m menus) offer(path string, list cty.Value) {
	if path == "" || m.found[path] != nil || !list.IsWhollyKnown() || list.IsNull() || !list.CanIterateElements() {
		return
	}
	for _, v := range list.Elements() {
		if text := plainText(v); !v.IsNull() && v.Type().IsPrimitiveType() && text != "" {
			m.found[path] = append(m.found[path], Choice{Value: text, Label: text})
		}
	}
}

func bare(expr hcl.Expression) hcl.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return bare(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return bare(e.Wrapped)
	}
	return expr
}

// of returns the path of the field that expr is, or whose elements it lists, or "".
func (names paths) of(expr hcl.Expression) string {
	switch e := bare(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps := attributeNames(e.Traversal)
		if start, bound := names[e.Traversal.RootName()]; bound && len(steps) == len(e.Traversal)-1 {
			return strings.Trim(start+"."+strings.Join(steps, "."), ".")
		}
	case *hclsyntax.FunctionCallExpr:
		if (e.Name == "values" || e.Name == "toset" || e.Name == "coalesce") && len(e.Args) > 0 {
			return names.of(e.Args[0])
		}
	}
	return ""
}

// tested returns the field that expr compares with null or "", or "".
func (names paths) tested(expr hcl.Expression, op *hclsyntax.Operation) string {
	if e, ok := bare(expr).(*hclsyntax.BinaryOpExpr); ok && e.Op == op {
		if other := new(scope).evaluate(e.RHS); other.IsNull() || other.RawEquals(cty.StringVal("")) {
			return names.of(e.LHS)
		}
	}
	return ""
}
