package catalog

import (
	"math"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// RuleFor returns the environment's first rule that approves the values. If none does, it returns the first that is meant for such
// a request, and the field that is out of its bounds. rule is "" if there is no such one either.
func (f *Form) RuleFor(e *settings.Environment, action request.Action, values tfvars.Values) (rule, outside string) {
	s := f.Scope(values)
	for _, r := range e.AutoApprovals {
		if !r.Covers(f.Kind.Name, f.Resource.Team, action) {
			continue
		}
		i := slices.IndexFunc(r.Bounds, func(bound forms.Limit) bool { return !f.WithinLimit(s, bound.Label, bound) })
		if i < 0 {
			return r.Name, ""
		}
		if rule == "" {
			rule, outside = r.Name, r.Bounds[i].Label
		}
	}
	return rule, outside
}

// Amounts says how much a resource with these values takes of each capacity that counts it, by the capacity's name.
// Of two with one name, the environment's comes before the target's.
func (f *Form) Amounts(e *settings.Environment, values tfvars.Values) map[string]float64 {
	vars := f.Scope(values).Vars
	amounts := map[string]float64{}
	for _, c := range slices.Backward(e.AllCapacities()) {
		if c.AppliesTo(f.Kind.Name, f.TargetName()) {
			amounts[c.Name] = c.UseOf(f.Kind.Name, vars).Of("")
		}
	}
	return amounts
}

// Monthly estimates what a slot's values cost in a month, to the cent. It reports false where the kind has no price in that
// environment and the resource's target, or a price cannot be worked out.
func (f *Form) Monthly(e *settings.Environment, slot request.Content) (sum float64, priced bool) {
	prices := e.PricesOf(f.Kind.Name, f.Target)
	if len(prices) == 0 {
		return 0, false
	}
	if !slot.Present {
		return 0, true
	}
	values, err := tfvars.Parse("", []byte(slot.Text))
	if err != nil {
		return 0, false
	}
	s := f.Scope(values)
	for _, p := range prices {
		cost, known := p.CostIn(s)
		if !known {
			return 0, false
		}
		sum += cost
	}
	return math.Round(sum*100) / 100, true
}

// Cost compares the monthly cost of what is applied with that of what is asked for. It is nil where Monthly gives no estimate.
func (f *Form) Cost(e *settings.Environment, applied, asked request.Content) *request.Cost {
	earlier := *f
	earlier.Form = *f.AsApplied()
	before, wasPriced := earlier.Monthly(e, applied)
	after, priced := f.Monthly(e, asked)
	if !wasPriced || !priced {
		return nil
	}
	return &request.Cost{Before: before, After: after, Currency: e.Currency}
}
