package catalog

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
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
	s := f.scope(Verdict{Values: values})
	list := f.consequences(s)
	if s.exhausted() {
		text := fmt.Sprintf("Sutler cannot work out all that these values lead to: %v.", s.budget.Err())
		list = append(list, Consequence{Text: text, Warning: true})
	}
	return list
}

// consequences leaves out what depends on a field that is faulty or secret.
func (f *Form) consequences(s *scope) (list []Consequence) {
	for _, block := range f.Kind.form.Consequences {
		if block.When != nil {
			if holds, ok := known(s.evaluate(block.When.Expr), cty.Bool); !ok || holds.False() {
				continue
			}
		}
		if text := s.says(block.Text.Expr); text != "" {
			list = append(list, Consequence{Text: text, Warning: block.Warning})
		}
	}
	return list
}
