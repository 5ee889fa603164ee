package forms

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

var leadingZero = regexp.MustCompile(`^0[0-9]`)

// parseLiteral reads HCL that only states a value. It computes nothing for a requester.
func parseLiteral(text string) (cty.Value, error) {
	if strings.Count(text, "$")+strings.Count(text, "%") > 2*maxSigns { // A literal doubles some of them.
		return cty.NilVal, errSigns
	}
	src := []byte(text + "\n")
	expr, diags := bounded.ParseExpression(src, "")
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	checkZeros := func(node hclsyntax.Node) error { return checkLeadingZero(node, src) }
	// In this order, because checking keys evaluates them.
	for _, check := range []func(hclsyntax.Node) error{checkLiteralNode, checkZeros, checkKeys} {
		if err := checkNodes(expr, check); err != nil {
			return cty.NilVal, err
		}
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	return value, nil
}

// checkNodes returns the first error that check finds in an expression.
func checkNodes(expr hclsyntax.Expression, check func(hclsyntax.Node) error) error {
	var first error
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if first == nil {
			first = check(node)
		}
		return nil
	})
	return first
}

func checkLeadingZero(node hclsyntax.Node, src []byte) error {
	literal, is := node.(*hclsyntax.LiteralValueExpr)
	if !is || literal.Val.Type() != cty.Number || !leadingZero.Match(node.Range().SliceBytes(src)) {
		return nil
	}
	return fmt.Errorf("line %d: a number cannot start with 0. Put text in double quotes, and write thousands without commas",
		node.Range().Start.Line)
}

// checkLiteralNode refuses a node that computes something.
func checkLiteralNode(node hclsyntax.Node) error {
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		return checkDigits(node.Val)
	case *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		return nil
	case *hclsyntax.UnaryOpExpr:
		if _, plain := node.Val.(*hclsyntax.LiteralValueExpr); plain {
			return nil
		}
	}
	return fmt.Errorf("line %d: write only plain values: text in double quotes, numbers, true, false, null, [lists] and { key = value }",
		node.Range().Start.Line)
}

// checkKeys refuses a key that is given twice, of which the engine would keep the last in silence.
func checkKeys(node hclsyntax.Node) error {
	object, ok := node.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil
	}
	seen := map[string]bool{}
	for _, item := range object.Items {
		value, _ := item.KeyExpr.Value(nil) // A bad key fails the whole value later.
		key, ok := ctyval.Known(value, cty.String)
		if !ok {
			continue
		}
		if seen[key.AsString()] {
			return fmt.Errorf("line %d: the key %q is given twice", item.KeyExpr.Range().Start.Line, key.AsString())
		}
		seen[key.AsString()] = true
	}
	return nil
}

func literalError(diags hcl.Diagnostics) error {
	switch limit := bounded.Exceeded(diags); {
	case errors.Is(limit, bounded.ErrDepth):
		return errTooDeep
	case errors.Is(limit, bounded.ErrNumber):
		return errDigits
	}
	return fmt.Errorf("line %d: %s", diags[0].Subject.Start.Line, strings.TrimSuffix(diags[0].Detail, "."))
}
