package bounded

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// ParseFile parses a file as the engine does: as JSON if its name ends so. The file is nil if there are errors.
//
// Whatever the file computes from constants is tried here, within a budget. So it is safe to evaluate its expressions
// with a nil context, as gohcl and typeexpr do. With any other context, use a Budget.
func ParseFile(name string, src []byte) (*hcl.File, hcl.Diagnostics) {
	if !strings.HasSuffix(name, ".json") {
		return ParseConfig(name, src)
	}
	isCode := strings.HasSuffix(name, ".tf.json") || strings.HasSuffix(name, ".tofu.json")
	if diags := checkJSON(name, src, isCode); diags.HasErrors() {
		return nil, diags
	}
	file, diags := hcljson.Parse(src, name)
	if diags.HasErrors() {
		return nil, diags
	}
	return file, diags
}

// ParseConfig is ParseFile for HCL's own syntax, whatever the name.
func ParseConfig(name string, src []byte) (*hcl.File, hcl.Diagnostics) {
	if diags := checkSyntax(hclsyntax.LexConfig, src, name, hcl.InitialPos); diags.HasErrors() {
		return nil, diags
	}
	file, diags := hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	body, _ := file.Body.(*hclsyntax.Body) // That parser makes no other.
	if diags := tryConstants(NewBudget(nil), body); diags.HasErrors() {
		return nil, diags
	}
	return file, diags
}

// ParseExpression parses one expression in HCL's own syntax. It evaluates nothing.
func ParseExpression(src []byte, name string) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkSyntax(hclsyntax.LexExpression, src, name, hcl.InitialPos); diags.HasErrors() {
		return nil, diags
	}
	return hclsyntax.ParseExpression(src, name, hcl.InitialPos)
}

// ParseTemplate parses the inside of a quoted text. It evaluates nothing.
func ParseTemplate(src []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkSyntax(hclsyntax.LexTemplate, src, name, start); diags.HasErrors() {
		return nil, diags
	}
	return hclsyntax.ParseTemplate(src, name, start)
}

// ParseTraversal parses an address, such as module.a["b"].
func ParseTraversal(text string) (hcl.Traversal, hcl.Diagnostics) {
	if diags := checkSyntax(hclsyntax.LexExpression, []byte(text), "", hcl.InitialPos); diags.HasErrors() {
		return nil, diags
	}
	return hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
}

// ParseJSONExpression parses one JSON value, which is safe to evaluate with a nil context.
func ParseJSONExpression(src []byte, name string) (hcl.Expression, hcl.Diagnostics) {
	if diags := checkJSON(name, src, false); diags.HasErrors() {
		return nil, diags
	}
	return hcljson.ParseExpression(src, name)
}

// tryConstants evaluates what the body computes, and reports only a limit that this passes. Other errors are expected, since
// no variable or function is known.
func tryConstants(budget *Budget, body *hclsyntax.Body) hcl.Diagnostics {
	inOrder := func(a, b *hclsyntax.Attribute) int { return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte) }
	for _, attr := range slices.SortedFunc(maps.Values(body.Attributes), inOrder) {
		for _, expr := range computedParts(nil, attr.Expr) {
			_, diags := budget.Evaluate(expr, nil)
			if budget.Err() != nil {
				return diags
			}
		}
	}
	for _, block := range body.Blocks {
		if diags := tryConstants(budget, block.Body); diags.HasErrors() {
			return diags
		}
	}
	return nil
}

// computedParts appends the parts of expr that do more than state a value. The others cost no more than their text.
func computedParts(parts []hclsyntax.Expression, expr hclsyntax.Expression) []hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return parts
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return parts
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if hcl.ExprAsKeyword(e.Wrapped) != "" {
			return parts
		}
		return computedParts(parts, e.Wrapped)
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			parts = computedParts(parts, item)
		}
		return parts
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			parts = computedParts(computedParts(parts, item.KeyExpr), item.ValueExpr)
		}
		return parts
	}
	return append(parts, expr)
}
