package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// limitBlock narrows a field in one environment. Min and Max bound a number, or how many elements a collection has.
type limitBlock struct {
	// Label is the environment in a form, and the field in a rule that approves.
	Label     string         `hcl:"name,label"`
	Min       *float64       `hcl:"min,optional"`
	Max       *float64       `hcl:"max,optional"`
	Allowed   []string       `hcl:"allowed,optional"`
	Condition *hcl.Attribute `hcl:"condition,optional"`
	Message   *hcl.Attribute `hcl:"error_message,optional"`
}

func (l limitBlock) vet(ty cty.Type) error {
	switch {
	case (l.Min != nil || l.Max != nil) && ty != cty.Number && !ty.IsCollectionType():
		return errors.New("min and max are for a number, a list or a map; use a condition")
	case l.Allowed != nil && (!ty.IsPrimitiveType() || len(l.Allowed) == 0):
		return errors.New("allowed takes one or more values, for a string, a number or a bool")
	case (l.Condition == nil) != (l.Message == nil):
		return errors.New("condition and error_message go together")
	}
	return nil
}

// narrow gives the field its limit for an environment, and says so in its help.
func (f *Field) narrow(environment string) {
	i := slices.IndexFunc(f.block.Limits, func(l limitBlock) bool { return l.Label == environment })
	if i < 0 {
		return
	}
	if f.limit = &f.block.Limits[i]; f.bounds() != "" {
		f.Help = strings.TrimSpace(f.Help + " In " + environment + ": " + f.bounds() + ".")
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

func (f Field) bounds() string {
	var parts []string
	for i, bound := range []*float64{f.limit.Min, f.limit.Max} {
		if bound != nil {
			parts = append(parts, []string{"at least ", "at most "}[i]+plainText(cty.NumberFloatVal(*bound)))
		}
	}
	if parts == nil {
		return ""
	}
	if f.Element != nil {
		return strings.Join(parts, " and ") + " of them"
	}
	return strings.TrimSpace(strings.Join(parts, " and ") + " " + f.Unit)
}

// exceeds says how the field's value goes past its limit, or "". No value is past any bound: for most modules it means no end.
func (f Field) exceeds(s *scope) string {
	l, v := f.limit, s.vars[f.Name]
	if l == nil || !v.IsWhollyKnown() {
		return ""
	}
	size := v
	if f.Element != nil {
		if size = cty.Zero; !v.IsNull() {
			size = v.Length()
		}
	}
	past := func(bound *float64, beyond func(cty.Value, cty.Value) cty.Value) bool {
		return bound != nil && (size.IsNull() || beyond(size, cty.MustParseNumberVal(fmt.Sprint(*bound))).True())
	}
	switch {
	case past(l.Min, cty.Value.LessThan) || past(l.Max, cty.Value.GreaterThan):
		return fmt.Sprintf("In %s this has to be %s.", l.Label, f.bounds())
	case l.Allowed != nil && (v.IsNull() || !slices.Contains(l.Allowed, plainText(v))):
		return fmt.Sprintf("In %s, choose one of: %s.", l.Label, strings.Join(l.Allowed, ", "))
	case l.Condition != nil && (rule{Condition: l.Condition.Expr, Message: l.Message.Expr}).judge(s) != passed:
		return cmp.Or(s.says(l.Message.Expr), "This is past the limit for "+l.Label+".")
	}
	return ""
}
