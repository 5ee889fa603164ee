package forms

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

const (
	// maxEntriesTried is the longest list whose entries are tried one by one. Those tries share one budget.
	maxEntriesTried = 100
	// maxEntriesTriedOnRoot is the same for a root's rules, where each try has a budget of its own.
	maxEntriesTriedOnRoot = 20
	maxEntriesNamed       = 5
)

// entry is one element of a list or a map.
type entry struct{ key, value cty.Value }

// wrongEntries returns a sentence, and a space, that names the entries of a list or a map for which a rule has failed. A module's
// message seldom does. Those are the entries that fail alone, provided that the others pass together. Where the rule is about
// the whole, or there are more than most entries, it returns "".
func (f Field) wrongEntries(whole cty.Value, most int, judge func(cty.Value) tfmodule.Outcome) string {
	if f.Element == nil || !isSet(whole) || !whole.IsWhollyKnown() || !whole.CanIterateElements() || whole.LengthInt() > most {
		return ""
	}
	var right []entry
	var wrong []string
	for key, value := range whole.Elements() {
		switch e := (entry{key, value}); judge(f.collect(e)) {
		case tfmodule.Passed:
			right = append(right, e)
		case tfmodule.Failed:
			wrong = append(wrong, entryName(e, len(right)+len(wrong)+1, f.Keyed()))
		default:
			return ""
		}
	}
	if len(wrong) == 0 || len(right) == 0 || judge(f.collect(right...)) != tfmodule.Passed {
		return ""
	}
	if len(wrong) == 1 {
		return "Check " + wrong[0] + ". "
	}
	if more := len(wrong) - maxEntriesNamed; more > 0 {
		wrong = append(wrong[:maxEntriesNamed], strconv.Itoa(more)+" more")
	}
	return "Check " + english.WordSeries(wrong, "and") + ". "
}

// collect makes a value for the field out of some entries.
func (f Field) collect(entries ...entry) cty.Value {
	if f.Keyed() {
		attrs := map[string]cty.Value{}
		for _, e := range entries {
			attrs[e.key.AsString()] = e.value
		}
		return cty.ObjectVal(attrs)
	}
	var items []cty.Value
	for _, e := range entries {
		items = append(items, e.value)
	}
	return cty.TupleVal(items)
}

// entryName is what a person knows an entry by: its key, its text, or else its position.
func entryName(e entry, position int, keyed bool) string {
	switch {
	case keyed:
		return fmt.Sprintf("the entry %.60q", e.key.AsString())
	case isSet(e.value) && e.value.Type().IsPrimitiveType():
		return fmt.Sprintf("%.60q", ctyval.Text(e.value))
	}
	return "entry " + strconv.Itoa(position)
}

// entriesBreaking is wrongEntries for a rule that has failed in s.
func (c *checker) entriesBreaking(rule tfmodule.Rule, name string, s *tfmodule.Scope) string {
	field := c.form.field(name)
	if field == nil || c.form.standalone || hasProblem(c.Problems, name) {
		return ""
	}
	budget := tfmodule.NewBudget(c.form.Cancel) // Running out of it costs only this hint.
	return field.wrongEntries(field.variable.OrDefault(c.Values[name]), maxEntriesTried, func(some cty.Value) tfmodule.Outcome {
		vars := maps.Clone(s.Vars)
		vars[name] = field.variable.Resolve(some)
		return rule.Judge(tfmodule.NewScope(c.form.slot.Module, vars, budget))
	})
}

// entriesPastLimit is wrongEntries for the condition of a field's limit.
func (c *checker) entriesPastLimit(field Field, s *tfmodule.Scope) string {
	limit := field.limit
	if limit.Condition == nil || !limit.inRange(field.measure(s.Vars[field.Name])) {
		return ""
	}
	return c.entriesBreaking(tfmodule.Rule{Condition: limit.Condition.Expr, Message: limit.Message.Expr}, field.Name, s)
}

// errorAt says where in the field's value an error is: at the text of a line, or else at the step that leads to the element.
func (f Field) errorAt(element cty.Value, step string, err error) error {
	if f.Control == LinesControl && isSet(element) && element.Type() == cty.String {
		return fmt.Errorf("check %.60q. %s", element.AsString(), capitalized(err.Error()))
	}
	return fmt.Errorf("at %s: %w", strings.TrimPrefix(step, "."), err)
}

// entriesBreakingOnRoot is wrongEntries for one of the root's rules.
func (c *checker) entriesBreakingOnRoot(rule tfmodule.Rule, name string) string {
	field := c.form.field(name)
	if field == nil || hasProblem(c.Problems, name) {
		return ""
	}
	return field.wrongEntries(c.Values[name], maxEntriesTriedOnRoot, func(some cty.Value) tfmodule.Outcome {
		values := c.form.withIdentity(c.Values)
		values[name] = some
		rulings := c.form.slot.Binding.JudgeRoot(values, c.form.Cancel)
		if i := slices.IndexFunc(rulings, func(r Ruling) bool { return r.Rule.Range == rule.Range }); i >= 0 {
			return rulings[i].Outcome
		}
		return tfmodule.Passed
	})
}
