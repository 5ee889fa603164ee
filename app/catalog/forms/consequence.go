package forms

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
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
	s := f.Scope(values)
	list := f.consequences(s)
	if s.Exhausted() {
		text := fmt.Sprintf("Sutler cannot work out all that these values lead to: %v.", s.Budget.Err())
		list = append(list, Consequence{Text: text, Warning: true})
	}
	return list
}

// consequences lists those that are known in s. So it leaves out what depends on a field that is faulty or secret.
func (f *Form) consequences(s *tfmodule.Scope) []Consequence {
	var list []Consequence
	for _, block := range f.file.Consequences {
		if block.When != nil && !s.IsTrue(block.When.Expr) {
			continue
		}
		if text := s.Text(block.Text.Expr); text != "" {
			list = append(list, Consequence{Text: text, Warning: block.Warning})
		}
	}
	return list
}
