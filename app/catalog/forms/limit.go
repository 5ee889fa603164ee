package forms

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// Limit narrows the values of a field. Min and Max bound a number, or how many elements a collection has.
type Limit struct {
	// Label is the environment for a limit in form.hcl, and the field for a bound of a rule that approves.
	Label     string         `hcl:"name,label"`
	Min       *float64       `hcl:"min,optional"`
	Max       *float64       `hcl:"max,optional"`
	Allowed   []string       `hcl:"allowed,optional"`
	Condition *hcl.Attribute `hcl:"condition,optional"`
	Message   *hcl.Attribute `hcl:"error_message,optional"`
}

// Validate refuses a limit that makes no sense for a variable of that type.
func (l Limit) Validate(ty cty.Type) error {
	hasRange := l.Min != nil || l.Max != nil
	switch {
	case hasRange && ty != cty.Number && !ty.IsCollectionType():
		return errors.New("min and max are for a number, a list or a map; use a condition")
	case l.Allowed != nil && (!ty.IsPrimitiveType() || len(l.Allowed) == 0):
		return errors.New("allowed takes one or more values, for a string, a number or a bool")
	case (l.Condition == nil) != (l.Message == nil):
		return errors.New("condition and error_message go together")
	}
	return nil
}

// WithinLimit reports whether a variable's value in one of the form's scopes is known, and keeps to a limit.
func (f *Form) WithinLimit(s *tfmodule.Scope, variable string, limit Limit) bool {
	field := plainField(f.slot.Module.Variable(variable))
	field.limit = &limit
	return s.Vars[variable].IsWhollyKnown() && field.limitBreach(s) == ""
}

// applyLimit gives the field its limit for an environment, and says so in its help.
func (f *Field) applyLimit(environment string) {
	i := slices.IndexFunc(f.block.Limits, func(l Limit) bool { return l.Label == environment })
	if i < 0 {
		return
	}
	f.limit = &f.block.Limits[i]
	if text := f.rangeText(); text != "" {
		f.Help = strings.TrimSpace(f.Help + " In " + environment + ": " + text + ".")
	}
	if f.limit.Allowed == nil {
		return
	}
	all := f.Choices
	f.Control, f.Choices = ChoiceControl, nil
	for _, value := range f.limit.Allowed {
		choice := Choice{Value: value, Label: value}
		if i := slices.IndexFunc(all, func(c Choice) bool { return c.Value == value }); i >= 0 {
			choice = all[i]
		}
		f.Choices = append(f.Choices, choice)
	}
}

// rangeText puts the min and the max of the field's limit in words. It is "" if that has neither.
func (f Field) rangeText() string {
	var parts []string
	var last string
	if f.limit.Min != nil {
		last = ctyval.Text(cty.NumberFloatVal(*f.limit.Min))
		parts = append(parts, "at least "+last)
	}
	if f.limit.Max != nil {
		last = ctyval.Text(cty.NumberFloatVal(*f.limit.Max))
		parts = append(parts, "at most "+last)
	}
	if parts == nil {
		return ""
	}
	if f.Element != nil {
		return strings.Join(parts, " and ") + " of them"
	}
	return strings.TrimSpace(strings.Join(parts, " and ") + " " + f.UnitAfter(last))
}

// isPastLimit reports whether the field applies and is known to be past its limit.
func (f Field) isPastLimit(s *tfmodule.Scope) bool {
	return f.limitBreach(s) != "" && !f.isIdle(s) && !s.Exhausted()
}

// limitBreach says how the field's value goes past its limit, or is "".
func (f Field) limitBreach(s *tfmodule.Scope) string {
	l, v := f.limit, s.Vars[f.Name]
	if l == nil || !v.IsWhollyKnown() {
		return ""
	}
	if !l.inRange(f.measure(v)) {
		return fmt.Sprintf("In %s this has to be %s.", l.Label, f.rangeText())
	}
	if l.Allowed != nil && (v.IsNull() || !slices.Contains(l.Allowed, ctyval.Text(v))) {
		return fmt.Sprintf("In %s, choose one of: %s.", l.Label, strings.Join(l.Allowed, ", "))
	}
	if l.Condition == nil {
		return ""
	}
	if rule := (tfmodule.Rule{Condition: l.Condition.Expr, Message: l.Message.Expr}); rule.Judge(s) != tfmodule.Passed {
		return cmp.Or(s.Text(rule.Message), "This is over the limit for "+l.Label+".")
	}
	return ""
}

// measure returns what min and max are compared with: the length of a collection, and any other value itself.
func (f Field) measure(v cty.Value) cty.Value {
	switch {
	case f.Element == nil:
		return v
	case v.IsNull():
		return cty.Zero
	}
	return v.Length()
}

// inRange reports whether n keeps to Min and Max. Null keeps to neither: for most modules it means no end.
func (l Limit) inRange(n cty.Value) bool {
	if l.Min == nil && l.Max == nil {
		return true
	}
	if n.IsNull() {
		return false
	}
	asWritten := func(bound float64) cty.Value { return cty.MustParseNumberVal(fmt.Sprint(bound)) }
	tooLow := l.Min != nil && n.LessThan(asWritten(*l.Min)).True()
	tooHigh := l.Max != nil && n.GreaterThan(asWritten(*l.Max)).True()
	return !tooLow && !tooHigh
}
