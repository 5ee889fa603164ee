package forms

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// lossBlock declares a change that loses data. When goes by the values, so the form can warn. Updates go by the plan, so they
// also see an import, a changed module or the undoing of a drift.
type lossBlock struct {
	Text    string         `hcl:"text"`
	Advice  string         `hcl:"advice,optional"`
	When    *hcl.Attribute `hcl:"when,optional"`
	Updates []updateBlock  `hcl:"update,block"`
}

type updateBlock struct {
	Type string         `hcl:"type,label"`
	When *hcl.Attribute `hcl:"when"`
}

func (ff *formFile) validateLosses(m *tfmodule.Module) error {
	for _, block := range ff.Losses {
		if block.When == nil && len(block.Updates) == 0 {
			return errors.New("data_loss needs a when or an update block")
		}
		if block.When != nil && !isComputable(m, block.When.Expr, "var", "old") {
			return fmt.Errorf("%s: this may use only the module's var.* and local.*, old.* for the applied values, "+
				"and the functions that Sutler has", block.When.Range)
		}
		for _, update := range block.Updates {
			if !update.isComputable() {
				return fmt.Errorf("update %q needs a when that uses only before, after and the functions that Sutler has", update.Type)
			}
		}
	}
	return nil
}

func (b updateBlock) isComputable() bool {
	unavailable := func(t hcl.Traversal) bool { return t.RootName() != "before" && t.RootName() != "after" }
	return b.When != nil && tfmodule.Evaluable(b.When.Expr) && !slices.ContainsFunc(b.When.Expr.Variables(), unavailable)
}

// Losses says what is lost by going from the applied values to these, and by a plan's edits. Either values may be nil, where
// there is no resource. A condition that cannot be decided counts as met.
func (f *Form) Losses(applied, values tfvars.Values, edits []plan.Edit) []request.Loss {
	s := f.Scope(values)
	s.Bind("old", cty.ObjectVal(f.AsApplied().Scope(applied).Vars))
	isUpdate := applied != nil && values != nil
	var list []request.Loss
	for _, block := range f.file.Losses {
		lost := isUpdate && block.When != nil && !s.IsFalse(block.When.Expr)
		for _, update := range block.Updates {
			lost = lost || slices.ContainsFunc(edits, update.matches)
		}
		loss := request.Loss{Text: strings.TrimSpace(block.Text), Advice: strings.TrimSpace(block.Advice)}
		if lost && !slices.Contains(list, loss) {
			list = append(list, loss)
		}
	}
	return list
}

func (b updateBlock) matches(edit plan.Edit) bool {
	if edit.Type != b.Type {
		return false
	}
	var before, after ctyjson.SimpleJSONValue
	if json.Unmarshal(edit.Before, &before) != nil || json.Unmarshal(edit.After, &after) != nil {
		return true
	}
	s := tfmodule.EmptyScope()
	s.Bind("before", before.Value)
	s.Bind("after", after.Value)
	return !s.IsFalse(b.When.Expr)
}
