package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// Verdict is the result of checking answers.
type Verdict struct {
	// Values are base with the readable answers laid over it.
	Values       tfvars.Values
	Names        []request.UniqueName
	Problems     []fault.Problem
	Consequences []Consequence
}

// Check reads the answers over base, which is nil for a new resource, and runs the module's own
// rules on the result. A rule that cannot be decided here is left to the plan.
func (f *Form) Check(base tfvars.Values, answers Answers) Verdict {
	v := Verdict{Values: tfvars.Values{}}
	maps.Copy(v.Values, base)
	if !request.ValidName(f.Resource.Name) {
		v.complain("name", request.NameRule)
	}
	var changed []*Field
	for _, name := range answers.Names() {
		if refusal := f.refusal(name); refusal != "" {
			v.complain(name, refusal)
		} else if field := f.field(name); v.take(*field, base, answers) {
			changed = append(changed, field)
		}
	}
	for _, field := range f.Fields {
		if value, set := v.Values[field.Name]; field.Required && (!set || value.IsNull() && !field.variable.nullable) {
			v.complain(field.Name, "Fill this in.")
		}
	}
	f.tidy(&v, changed)

	scope := f.scope(v)
	f.runRules(&v, scope)
	for _, field := range changed {
		v.checkChoice(*field)
	}
	f.nameThings(&v, scope)
	v.Consequences = f.consequences(f.scope(v))
	return v
}

// take reads one answer, and reports whether it gave the field a new value.
func (v *Verdict) take(field Field, base tfvars.Values, answers Answers) bool {
	value, err := answers.read(field, base)
	if err == nil && value == cty.NilVal {
		delete(v.Values, field.Name)
		return false
	}
	if err == nil {
		value, err = field.conform(value)
	}
	if err != nil {
		message := err.Error()
		v.complain(field.Name, strings.ToUpper(message[:1])+message[1:]+".")
		return false
	}
	if old, had := base[field.Name]; had && tfvars.Same(old, value) {
		return false
	}
	v.Values[field.Name] = value
	return true
}

// tidy lets form.hcl bring typed values to their clean spelling. A tidy that fails changes nothing,
// and leaves the complaint to the module's rules.
func (f *Form) tidy(v *Verdict, fields []*Field) {
	scope := f.scope(*v)
	for _, field := range fields {
		if field.tidy == nil || v.Values[field.Name].IsNull() {
			continue
		}
		inner := scope.NewChild()
		inner.Variables = map[string]cty.Value{"value": field.variable.resolve(v.Values[field.Name])}
		if tidied := evaluate(field.tidy, inner); tidied.IsWhollyKnown() {
			if tidied, err := field.conform(tidied); err == nil {
				v.Values[field.Name] = tidied
			}
		}
	}
}

func (v *Verdict) checkChoice(field Field) {
	var allowed []string
	for _, choice := range field.Choices {
		allowed = append(allowed, choice.Value)
	}
	if field.Control == ChoiceControl && !v.Values[field.Name].IsNull() && !slices.Contains(allowed, field.Text(v.Values)) {
		v.complain(field.Name, fmt.Sprintf("Choose one of: %s.", strings.Join(allowed, ", ")))
	}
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
