package forms

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/quantity"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Raises says what values add to was. Only that can be leased: any other change could not be taken back without undoing later ones.
func (f *Form) Raises(was, values tfvars.Values) (raises []request.Raise, problems []fault.Problem) {
	before, now := f.Scope(was).Vars, f.Scope(values).Vars
	for _, field := range f.Fields {
		if before[field.Name].RawEquals(now[field.Name]) {
			continue
		}
		from, wasAmount := ctyval.Amount(before[field.Name])
		to, isAmount := ctyval.Amount(now[field.Name])
		rise, fall := to.SubFloor(from), from.SubFloor(to)
		switch {
		case wasAmount && isAmount && !rise.IsZero():
			raises = append(raises, request.Raise{
				Field: field.Name, By: rise.String(), Level: to.String(), Label: field.Label, Unit: field.unitOf(rise.String()),
			})
		case !wasAmount || !isAmount || !fall.IsZero():
			const message = "Only an increase can be temporary. Make this change in a separate request, with no end date."
			problems = append(problems, fault.Problem{Field: field.Name, InValues: true, Message: message})
		}
	}
	return raises, problems
}

// unitOf is the unit to write after an amount of the field. An amount such as 500m has its own.
func (f Field) unitOf(amount string) string {
	if !decimal.MatchString(amount) {
		return ""
	}
	return f.UnitAfter(amount)
}

// CanRaise reports whether any field holds an amount that a team might borrow more of. A length of time is no such amount.
func (f *Form) CanRaise(values tfvars.Values) bool {
	vars := f.Scope(values).Vars
	return slices.ContainsFunc(f.Fields, func(field Field) bool {
		_, isAmount := ctyval.Amount(vars[field.Name])
		return isAmount && !isTimeUnit(field.Unit)
	})
}

// SettleLeases brings leases up to date with a resource's values, and returns those that are left. What a field has fallen by was given
// back: first by the lease that has ended, if any, and then by those that end soonest. A rise belongs to no lease, and so outlasts
// them all.
func (f *Form) SettleLeases(leases []request.Lease, values tfvars.Values, ended request.ID) []request.Lease {
	rank := func(l request.Lease) int64 {
		if l.ID == ended {
			return 0
		}
		return l.Until.Unix()
	}
	inOrder := slices.SortedStableFunc(slices.Values(leases), func(a, b request.Lease) int { return cmp.Compare(rank(a), rank(b)) })

	vars := f.Scope(values).Vars
	fallen := map[string]quantity.Quantity{} // How much of each field's fall no lease has given back yet.
	var left []request.Lease
	for _, lease := range inOrder {
		var raises []request.Raise
		for _, raise := range lease.Raises {
			now, _ := ctyval.Amount(vars[raise.Field]) // What is no longer an amount has nothing to give back.
			by, _ := quantity.Parse(raise.By)
			if _, seen := fallen[raise.Field]; !seen {
				level, _ := quantity.Parse(raise.Level)
				fallen[raise.Field] = level.SubFloor(now)
			}
			if rest := by.SubFloor(fallen[raise.Field]); !rest.IsZero() {
				raise.By, raise.Level = rest.String(), now.String()
				raises = append(raises, raise)
			}
			fallen[raise.Field] = fallen[raise.Field].SubFloor(by)
		}
		if lease.ID != ended && (lease.Whole() || len(raises) > 0) {
			lease.Raises = raises
			left = append(left, lease)
		}
	}
	return left
}

// WithoutLease returns values without what the lease has added. The lease has been settled with them.
func (f *Form) WithoutLease(lease request.Lease, values tfvars.Values) tfvars.Values {
	vars, rest := f.Scope(values).Vars, maps.Clone(values)
	for _, raise := range lease.Raises {
		now, _ := ctyval.Amount(vars[raise.Field])
		by, _ := quantity.Parse(raise.By)
		lowered := now.SubFloor(by).String()
		if vars[raise.Field].Type() == cty.Number {
			rest[raise.Field] = cty.MustParseNumberVal(lowered)
		} else {
			rest[raise.Field] = cty.StringVal(lowered)
		}
	}
	return rest
}
