package tfmodule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tffunc"
)

var functions = tffunc.Table()

// EvalContext returns a context with these variables, and with those of the engine's functions that Sutler has.
func EvalContext(variables map[string]cty.Value) *hcl.EvalContext {
	return &hcl.EvalContext{Functions: functions, Variables: variables}
}

// Evaluable reports whether expr is in HCL's own syntax, and calls only functions that Sutler has. This has to be asked
// beforehand, because can() and try() would take a missing function for a wrong value.
func Evaluable(expr hcl.Expression) bool {
	_, evaluable := expr.(hclsyntax.Expression)
	visit(expr, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			_, exists := functions[call.Name]
			evaluable = evaluable && exists
		}
	})
	return evaluable
}

// Reference splits the start of a traversal such as var.x or local.x. The name is "" for any other shape.
func Reference(traversal hcl.Traversal) (root, name string) {
	if len(traversal) > 1 {
		step, _ := traversal[1].(hcl.TraverseAttr)
		name = step.Name
	}
	return traversal.RootName(), name
}

// attributeNames lists the names that follow a dot in a traversal.
func attributeNames(traversal hcl.Traversal) []string {
	var names []string
	for _, step := range traversal {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attr.Name)
		}
	}
	return names
}

// visit calls see with each node of an expression that is written in HCL's own syntax.
func visit(expr hcl.Expression, see func(hclsyntax.Node)) {
	top, ok := expr.(hclsyntax.Expression)
	if !ok {
		return
	}
	_ = hclsyntax.VisitAll(top, func(node hclsyntax.Node) hcl.Diagnostics {
		see(node)
		return nil
	})
}

// native reads a string of a .tf.json file as the template that it is. It returns any other expression as it is.
func native(expr hcl.Expression) hcl.Expression {
	if _, is := expr.(hclsyntax.Expression); is {
		return expr
	}
	text, diags := expr.Value(nil)
	if diags.HasErrors() || text.Type() != cty.String {
		return expr
	}
	template, diags := bounded.ParseTemplate([]byte(text.AsString()), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return template
}

// literalText gives the text of a string that computes nothing.
func literalText(expr hcl.Expression) (string, bool) {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	if !isTemplate || !template.IsStringLiteral() {
		return "", false
	}
	value, _ := template.Value(nil) // A literal cannot fail.
	return value.AsString(), true
}

// place gives the file and the line of an expression.
func place(expr hcl.Expression) string {
	return fmt.Sprintf("%s:%d", expr.Range().Filename, expr.Range().Start.Line)
}
