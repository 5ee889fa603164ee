package tfmodule

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
)

// Bounds on the work of finding the texts of one expression.
const (
	maxTexts       = 16
	maxExpandSteps = 200
)

// possibleTexts gives the texts that an expression may have, with unknownPart for each piece that cannot be worked out.
// There are several where it has a condition that is not known.
func (u *moduleUse) possibleTexts(expr hcl.Expression) []string {
	return (&expander{steps: maxExpandSteps}).expand(u, expr)
}

// expander takes apart what cannot be evaluated as a whole. It counts its steps, since locals may refer to each other.
type expander struct{ steps int }

func (x *expander) expand(u *moduleUse, expr hcl.Expression) []string {
	x.steps--
	if x.steps < 0 {
		return []string{unknownPart}
	}
	expr = native(expr)
	if text, isLiteral := literalText(expr); isLiteral {
		return []string{text}
	}
	if text, isKnown := ctyval.Known(u.evaluate(expr), cty.String); isKnown {
		return []string{text.AsString()}
	}
	switch e := expr.(type) {
	case *hclsyntax.TemplateExpr:
		return x.expandTemplate(u, e)
	case *hclsyntax.TemplateWrapExpr:
		return x.expand(u, e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return x.expand(u, e.Expression)
	case *hclsyntax.ConditionalExpr:
		return x.expandCondition(u, e)
	case *hclsyntax.FunctionCallExpr:
		return x.expandCall(u, e)
	case *hclsyntax.ScopeTraversalExpr:
		return x.expandReference(u, e.Traversal)
	}
	return []string{unknownPart}
}

func (x *expander) expandTemplate(u *moduleUse, template *hclsyntax.TemplateExpr) []string {
	texts := []string{""}
	for _, part := range template.Parts {
		var longer []string
		for _, end := range x.expand(u, part) {
			for _, start := range texts {
				longer = append(longer, start+end)
			}
		}
		texts = longer[:min(len(longer), maxTexts)]
	}
	return texts
}

func (x *expander) expandCondition(u *moduleUse, e *hclsyntax.ConditionalExpr) []string {
	holds, isKnown := ctyval.Known(u.evaluate(e.Condition), cty.Bool)
	switch {
	case !isKnown:
		return slices.Concat(x.expand(u, e.TrueResult), x.expand(u, e.FalseResult))
	case holds.True():
		return x.expand(u, e.TrueResult)
	}
	return x.expand(u, e.FalseResult)
}

func (x *expander) expandCall(u *moduleUse, e *hclsyntax.FunctionCallExpr) []string {
	change := map[string]func(string) string{
		"abspath":    u.absolute,
		"dirname":    path.Dir,
		"pathexpand": path.Clean,
	}[functionName(e)]
	if change == nil || len(e.Args) != 1 {
		return []string{unknownPart}
	}
	texts := x.expand(u, e.Args[0])
	for i, text := range texts {
		if !strings.HasPrefix(text, unknownPart) {
			texts[i] = change(text)
		}
	}
	return texts
}

func functionName(e *hclsyntax.FunctionCallExpr) string { return strings.TrimPrefix(e.Name, "core::") }

func (x *expander) expandReference(u *moduleUse, traversal hcl.Traversal) []string {
	if len(traversal) != 2 {
		return []string{unknownPart}
	}
	switch root, name := Reference(traversal); {
	case root == "local" && u.module.locals[name] != nil:
		return x.expand(u, u.module.locals[name])
	case root == "var" && u.arguments[name] != nil:
		return x.expand(u.caller, u.arguments[name])
	}
	return []string{unknownPart}
}
