package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
	var refusal error
	checkZeros := func(node hclsyntax.Node) error {
		literal, is := node.(*hclsyntax.LiteralValueExpr)
		if !is || literal.Val.Type() != cty.Number || !leadingZero.Match(node.Range().SliceBytes(src)) {
			return nil
		}
		return fmt.Errorf("line %d: a number cannot start with 0. Put text in double quotes, and write thousands without commas", node.Range().Start.Line)
	}
	// In this order, because checking keys evaluates them.
	for _, check := range []func(hclsyntax.Node) error{checkLiteralNode, checkZeros, checkKeys} {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if refusal == nil {
				refusal = check(node)
			}
			return nil
		})
	}
	if refusal != nil {
		return cty.NilVal, refusal
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	return value, nil
}

func checkLiteralNode(node hclsyntax.Node) error {
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		return checkSize(node.Val)
	case *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		return nil
	case *hclsyntax.UnaryOpExpr:
		if _, plain := node.Val.(*hclsyntax.LiteralValueExpr); plain {
			return nil
		}
	}
	return fmt.Errorf("line %d: write only plain values: text in double quotes, numbers, true, false, null, [lists] and { key = value }", node.Range().Start.Line)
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
		if key, ok := known(value, cty.String); ok && seen[key.AsString()] {
			return fmt.Errorf("line %d: the key %q is given twice", item.KeyExpr.Range().Start.Line, key.AsString())
		} else if ok {
			seen[key.AsString()] = true
		}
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
