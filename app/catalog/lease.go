package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/quantity"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Raises says what values add to was. Only that can be leased: any other change could not be taken back without undoing later ones.
func (f *Form) Raises(was, values tfvars.Values) (raises []request.Raise, problems []fault.Problem) {
	before, now := f.scope(Verdict{Values: was}).vars, f.scope(Verdict{Values: values}).vars
	for _, field := range f.Fields {
		if before[field.Name].RawEquals(now[field.Name]) {
			continue
		}
		from, wasAmount := amountOf(before[field.Name])
		to, isAmount := amountOf(now[field.Name])
		if by := to.Less(from); wasAmount && isAmount && !by.IsZero() {
			raises = append(raises, request.Raise{Field: field.Name, By: by.String(), Level: to.String()})
		} else if !wasAmount || !isAmount || !from.Less(to).IsZero() {
			problems = append(problems, fault.Problem{Field: field.Name, InValues: true, Message: "Only a higher amount can be leased. Ask for this change apart, with no end."})
		}
	}
	return raises, problems
}

// CanRaise reports whether any field holds an amount.
func (f *Form) CanRaise(values tfvars.Values) bool {
	vars := f.scope(Verdict{Values: values}).vars
	return slices.ContainsFunc(f.Fields, func(field Field) bool { _, is := amountOf(vars[field.Name]); return is })
}

// Settle brings leases up to date with a resource's values. What a field has fallen by was given back: first by the lease that
// has ended, if any, and then by those that end soonest. A rise belongs to no lease, and so outlasts them all.
func (f *Form) Settle(leases []request.Lease, values tfvars.Values, ended request.ID) (left []request.Lease) {
	vars, fallen := f.scope(Verdict{Values: values}).vars, map[string]quantity.Quantity{}
	rank := func(l request.Lease) int64 { return map[bool]int64{false: l.Until.Unix()}[l.ID == ended] }
	for _, lease := range slices.SortedStableFunc(slices.Values(leases), func(a, b request.Lease) int { return cmp.Compare(rank(a), rank(b)) }) {
		var raises []request.Raise
		for _, raise := range lease.Raises {
			now, _ := amountOf(vars[raise.Field]) // What is no longer an amount has nothing to give back.
			by, _ := quantity.Parse(raise.By)
			if _, seen := fallen[raise.Field]; !seen {
				level, _ := quantity.Parse(raise.Level)
				fallen[raise.Field] = level.Less(now)
			}
			if rest := by.Less(fallen[raise.Field]); !rest.IsZero() {
				raises = append(raises, request.Raise{Field: raise.Field, By: rest.String(), Level: now.String()})
			}
			fallen[raise.Field] = fallen[raise.Field].Less(by)
		}
		if lease.ID != ended && (lease.Whole() || len(raises) > 0) {
			lease.Raises = raises
			left = append(left, lease)
		}
	}
	return left
}

// TakeBack returns values without what the lease has added. The lease has been settled with them.
func (f *Form) TakeBack(lease request.Lease, values tfvars.Values) tfvars.Values {
	vars, rest := f.scope(Verdict{Values: values}).vars, maps.Clone(values)
	for _, raise := range lease.Raises {
		now, _ := amountOf(vars[raise.Field])
		by, _ := quantity.Parse(raise.By)
		if rest[raise.Field] = cty.StringVal(now.Less(by).String()); vars[raise.Field].Type() == cty.Number {
			rest[raise.Field] = cty.MustParseNumberVal(now.Less(by).String())
		}
	}
	return rest
}
