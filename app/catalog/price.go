package catalog

import (
	"errors"
	"fmt"
	"math"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Price is one part of what a kind costs in a month: for each unit of a field, or without one for the resource.
type Price struct {
	Kind    string         `hcl:"kind,label"`
	Monthly float64        `hcl:"monthly"`
	Field   string         `hcl:"field,optional"`
	Unit    string         `hcl:"unit,optional"`
	When    *hcl.Attribute `hcl:"when,optional"`
}

func (p *Price) clean(map[string]bool) error {
	if p.Monthly < 0 {
		return errors.New("monthly may not be below 0")
	}
	return vetUnit(p.Unit)
}

func (p *Price) vet(m *module) error {
	if p.When != nil && !m.computes(p.When.Expr) {
		return fmt.Errorf("%s: this may use only the module's var.* and local.*, and the functions that Sutler has", p.When.Range)
	}
	if p.Field == "" {
		return nil
	}
	return vetAmount(m, p.Field)
}

// Monthly estimates what a slot's values cost, to the cent. It reports false where the kind has no price there, or a price cannot
// be worked out. A field that is not set costs nothing.
func (f *Form) Monthly(e *Environment, slot request.Content) (sum float64, priced bool) {
	values, err := tfvars.Parse("", []byte(slot.Text))
	s := f.scope(Verdict{Values: values})
	for _, p := range e.Prices {
		if p.Kind != f.Kind.Name {
			continue
		}
		n, counted := 1.0, true
		if p.Field != "" && s.vars[p.Field].IsNull() {
			n = 0
		} else if p.Field != "" {
			n, counted = s.count(p.Field, p.Unit)
		}
		applies, decided := cty.True, true
		if p.When != nil {
			applies, decided = known(s.evaluate(p.When.Expr), cty.Bool)
		}
		switch priced = true; {
		case !slot.Present:
		case err != nil || !decided || applies.True() && !counted:
			return 0, false
		case applies.True():
			sum += n * p.Monthly
		}
	}
	return math.Round(sum*100) / 100, priced
}

// Cost is nil where Monthly gives no estimate.
func (f *Form) Cost(e *Environment, applied, asked request.Content) *request.Cost {
	if len(e.Prices) == 0 {
		return nil
	}
	before, wasPriced := f.Monthly(e, applied)
	after, priced := f.Monthly(e, asked)
	if !wasPriced || !priced {
		return nil
	}
	return &request.Cost{Before: before, After: after, Currency: e.Currency}
}
