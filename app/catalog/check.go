package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Verdict is the result of checking answers.
type Verdict struct {
	// Values are base with the readable answers laid over it.
	Values   tfvars.Values
	Names    []request.UniqueName
	Problems []fault.Problem
	// Deferred are the rules that only the plan can decide.
	Deferred []fault.Problem
	// Idle names the fields whose condition does not hold. Answers to them were not taken.
	Idle         []string
	Consequences []Consequence

	// budget is for all that is evaluated on the values.
	budget *budget
}

// Check reads the answers over base, which is nil for a new resource, and runs the module's own
// rules on the result. A rule that cannot be decided here is left to the plan. Values that take too much
// work to check are refused.
func (f *Form) Check(base tfvars.Values, answers Answers) Verdict {
	v := Verdict{Values: tfvars.Values{}, budget: newBudget(f.Cancel)}
	start := f.Filled(base)
	maps.Copy(v.Values, start)
	if !f.alone && !request.ValidName(f.Resource.Name) {
		v.complain("name", request.NameRule)
	}
	if preset, chosen := answers.(Preset); chosen {
		f.takePreset(&v, preset.Name)
		start = maps.Clone(v.Values)
	}
	f.takeAnswers(&v, start, answers)
	if f.Start != nil {
		f.checkStart(&v, base, answers.Names())
	}
	unreadable := slices.Clone(v.Problems)
	f.tidy(&v, f.changed(base, v.Values))
	f.dropIdle(&v, base)
	changed := f.changed(base, v.Values)
	checkTotalSize(&v, base, changed)
	f.checkFields(&v, base, changed)
	f.runRules(&v, f.scope(v))
	if f.Shared != nil {
		f.runMapRules(&v, changed)
	}
	for _, field := range changed {
		if err := field.offChoices(v.Values[field.Name]); err != nil {
			v.complain(field.Name, problemAt(field.Name, err).Message)
		}
	}
	if !f.alone {
		// Names have a budget of their own: a resource that exists keeps them, whatever its rules cost.
		f.nameThings(&v, f.scope(Verdict{Values: v.Values, Problems: v.Problems}))
		v.Consequences = f.consequences(f.scope(v))
	}
	if v.budget.Err() != nil {
		v.Problems, v.Deferred = unreadable, nil // What was found since may only follow from the budget's end.
		f.refuseCostly(&v, v.budget, changed)
	}
	v.budget = nil
	return v
}

func (f *Form) takeAnswers(v *Verdict, start tfvars.Values, answers Answers) {
	strangers := 0
	for _, name := range answers.Names() {
		switch refusal := f.refusal(name); {
		case refusal == "":
			v.take(*f.field(name), answers.read(f, *f.field(name), start))
		case strangers < maxStrangers:
			strangers++
			v.complain(name, refusal)
		}
	}
}

func (f *Form) takePreset(v *Verdict, name string) {
	var names []string
	for _, preset := range f.Presets() {
		if names = append(names, preset.Name); !strings.EqualFold(preset.Name, strings.Join(strings.Fields(name), " ")) {
			continue
		}
		for name, value := range preset.values() {
			if field := f.field(name); field != nil {
				v.Values[name], _ = field.conform(value) // It was tried when form.hcl was read.
			}
		}
		return
	}
	v.Problems = append(v.Problems, fault.Problem{Field: "preset", Message: fmt.Sprintf("There is no such preset. This kind has %q.", names)})
}

func (v *Verdict) take(field Field, a answer) {
	if old, had := v.Values[field.Name]; len(a.problems) == 0 && a.value != cty.NilVal && (!had || !tfvars.Same(old, a.value)) {
		if _, err := field.variable.convert(a.value); err != nil {
			a.problems = append(a.problems, problemAt(field.Name, fmt.Errorf("this does not fit the field: %w", err)))
		} else if tfvars.CountSigns(a.value) > maxSigns {
			a.problems = append(a.problems, problemAt(field.Name, errSigns))
		}
	}
	switch v.Problems = append(v.Problems, a.problems...); {
	case len(a.problems) > 0:
	case a.value == cty.NilVal:
		delete(v.Values, field.Name)
	default:
		v.Values[field.Name] = a.value
	}
}

// changed lists the fields that values writes otherwise than base.
func (f *Form) changed(base, values tfvars.Values) (fields []*Field) {
	for i, field := range f.Fields {
		was, had := base[field.Name]
		if is, has := values[field.Name]; had != has || has && !tfvars.Same(was, is) {
			fields = append(fields, &f.Fields[i])
		}
	}
	return fields
}

// tidy lets form.hcl bring typed values to their clean spelling. A tidy that fails changes nothing,
// and leaves the complaint to the module's rules.
func (f *Form) tidy(v *Verdict, fields []*Field) {
	s := f.scope(*v)
	for _, field := range fields {
		if field.block.Tidy == nil || v.Values[field.Name].IsNull() {
			continue
		}
		s.value = field.variable.resolve(v.Values[field.Name])
		if tidied := s.evaluate(field.block.Tidy.Expr); tidied.IsWhollyKnown() {
			if tidied, err := field.conform(tidied); err == nil {
				v.Values[field.Name] = tidied
			}
		}
	}
}

// dropIdle leaves out the fields whose condition does not hold, whatever was sent for them. One that was idle
// already keeps what the file has, so that an untouched form changes nothing.
func (f *Form) dropIdle(v *Verdict, base tfvars.Values) {
	before := f.scope(Verdict{Values: base})
	for again := true; again; {
		again = false
		now := f.scope(*v)
		for _, field := range f.Fields {
			if when := field.block.When; when == nil || slices.Contains(v.Idle, field.Name) || !now.denies(when.Expr) {
				continue
			}
			delete(v.Values, field.Name)
			if old, had := base[field.Name]; had && before.denies(field.block.When.Expr) {
				v.Values[field.Name] = old
			}
			v.Problems = slices.DeleteFunc(v.Problems, func(p fault.Problem) bool { return p.Field == field.Name })
			v.Idle, again = append(v.Idle, field.Name), true
		}
	}
}

// checkFields holds the fields to what form.hcl demands. A limit leaves alone what a resource has already.
func (f *Form) checkFields(v *Verdict, base tfvars.Values, changed []*Field) {
	before, now := f.scope(Verdict{Values: base}), f.scope(*v)
	for i, field := range f.Fields {
		value, set := v.Values[field.Name]
		idle, differs := slices.Contains(v.Idle, field.Name), slices.Contains(changed, &f.Fields[i])
		wasPast := f.Existing && !differs && field.exceeds(before) != "" && (field.block.When == nil || !before.denies(field.block.When.Expr))
		wasPast = wasPast && !before.exhausted()
		switch past := field.exceeds(now); {
		case field.Required && (!set || value.IsNull() && !field.variable.nullable):
			v.complain(field.Name, "Fill this in.")
		case differs && f.locks(field) && !before.vars[field.Name].RawEquals(now.vars[field.Name]):
			v.complain(field.Name, "This cannot be changed once the resource exists. Ask for a new one instead.")
		case past != "" && !idle && !wasPast:
			v.complain(field.Name, past)
		}
	}
}

// offChoices finds a value that form.hcl does not offer. The choices that come from a rule are left to that rule.
func (f Field) offChoices(v cty.Value) error {
	switch {
	case v.IsNull():
	case v.Type().IsPrimitiveType() && len(f.block.Choices) > 0:
		var allowed []string
		for _, choice := range f.Choices {
			allowed = append(allowed, choice.Value)
		}
		if !slices.Contains(allowed, plainText(v)) {
			return errors.New("choose one of: " + strings.Join(allowed, ", "))
		}
	case !v.Type().IsPrimitiveType():
		for key, element := range v.Elements() {
			part, step, _ := f.part(key, isKeyed(v.Type())) // An attribute that the type lacks gives f itself, which has no choices.
			if err := part.offChoices(element); err != nil {
				return fmt.Errorf("at %s: %w", strings.TrimPrefix(step, "."), err)
			}
		}
	}
	return nil
}

// complain keeps the first complaint about a field, and every distinct one about the whole.
func (v *Verdict) complain(field, message string) {
	problem := fault.Problem{Field: field, InValues: field != "" && field != "name", Message: message}
	if !slices.Contains(v.Problems, problem) && (field == "" || !v.faulty(field)) {
		v.Problems = append(v.Problems, problem)
	}
}

func (v *Verdict) faulty(field string) bool {
	return slices.ContainsFunc(v.Problems, func(p fault.Problem) bool { return p.Field == field })
}
