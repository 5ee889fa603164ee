package catalog

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/tfvars"
)

type consequenceBlock struct {
	When    *hcl.Attribute `hcl:"when,optional"`
	Text    *hcl.Attribute `hcl:"text"`
	Warning bool           `hcl:"warning,optional"`
}

// Consequence is something that values will lead to, in the words of the module's form.hcl.
type Consequence struct {
	Text    string
	Warning bool
}

// Consequences says what a resource with these values will be like.
func (f *Form) Consequences(values tfvars.Values) []Consequence {
	return f.consequences(f.scope(Verdict{Values: values}))
}

// consequences leaves out what depends on a field that is faulty or secret.
func (f *Form) consequences(scope *hcl.EvalContext) (list []Consequence) {
	for _, block := range f.Kind.form.Consequences {
		if block.When != nil {
			if holds, ok := known(evaluate(block.When.Expr, scope), cty.Bool); !ok || holds.False() {
				continue
			}
		}
		if text, ok := known(evaluate(block.Text.Expr, scope), cty.String); ok {
			list = append(list, Consequence{Text: strings.TrimSpace(text.AsString()), Warning: block.Warning})
		}
	}
	return list
}

// computes reports whether everything that expr names exists.
func (m *module) computes(expr hcl.Expression) bool {
	for _, traversal := range expr.Variables() {
		var step hcl.TraverseAttr
		if len(traversal) > 1 {
			step, _ = traversal[1].(hcl.TraverseAttr) // Anything else leaves no name.
		}
		if root := traversal.RootName(); (root != "var" || m.variable(step.Name) == nil) && (root != "local" || m.locals[step.Name] == nil) {
			return false
		}
	}
	return evaluable(expr)
}
