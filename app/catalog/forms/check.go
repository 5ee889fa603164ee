package forms

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

const (
	// maxValues is the most bytes that a resource's values take in their file.
	maxValues = 512 << 10
	// maxUnknownNames is how many unknown names one answer is told of.
	maxUnknownNames = 100
)

// Check reads the answers over base, which is nil for a new resource, and runs the module's own rules on the result.
// A rule that cannot be decided here is left to the plan. Values that take too much work to check are refused.
func (f *Form) Check(base tfvars.Values, answers Answers) Verdict {
	c := checker{form: f, base: base, budget: tfmodule.NewBudget(f.Cancel)}
	if !f.standalone && !request.ValidName(f.Resource.Name) {
		c.complain("name", request.NameRule)
	}
	c.read(answers)
	unreadable := slices.Clone(c.Problems)

	c.tidy()
	c.dropIdle()
	changed := c.changedFields()
	c.checkReferences(changed)
	c.checkTotalSize(changed)
	c.checkFields(changed)
	c.checkModuleRules()
	c.checkSecretRules()
	c.checkRootRules(changed)
	c.checkChoices(changed)
	if !f.standalone {
		c.findUniqueNames()
		c.Consequences = f.consequences(c.scope())
	}
	if c.budget.Err() != nil {
		c.Problems, c.Deferred = unreadable, nil // What was found since may only follow from the budget's end.
		c.complain(c.costlyField(changed), c.budget.Refusal())
	}
	return c.Verdict
}

// checker is one run of Check, with the verdict so far.
type checker struct {
	Verdict
	form *Form
	base tfvars.Values
	// budget is for all that is evaluated on the new values.
	budget *tfmodule.Budget
}

// scope returns the scope of the values so far. A field with a problem is unknown in it.
func (c *checker) scope() *tfmodule.Scope { return c.form.scope(c.Values, c.Problems, c.budget) }

// read sets the values: base, then the form's Start, then any preset, and then the answers.
func (c *checker) read(answers Answers) {
	start := c.form.Filled(c.base)
	c.Values = tfvars.Values{}
	maps.Copy(c.Values, start)
	if preset, chosen := answers.(Preset); chosen {
		c.takePreset(preset.Name)
		start = maps.Clone(c.Values)
	}
	unknown := 0
	for _, name := range answers.Names() {
		switch refusal := c.form.whyNotAsked(name); {
		case refusal == "" && c.form.isLinked(name):
		case refusal == "" && c.form.field(name).Secret:
			c.takeSecret(*c.form.field(name), answers)
		case refusal == "":
			field := *c.form.field(name)
			c.takeAnswer(field, answers.read(c.form, field, start))
		case unknown < maxUnknownNames:
			unknown++
			c.complain(name, refusal)
		}
	}
	c.takeLinked()
	if c.form.Start != nil {
		c.checkStart(answers.Names())
	}
}

func (c *checker) takePreset(name string) {
	name = strings.Join(strings.Fields(name), " ")
	var names []string
	for _, preset := range c.form.Presets() {
		if !strings.EqualFold(preset.Name, name) {
			names = append(names, preset.Name)
			continue
		}
		for name, value := range preset.values() {
			if field := c.form.field(name); field != nil {
				c.Values[name], _ = field.conform(value) // It was tried when form.hcl was read.
			}
		}
		return
	}
	message := fmt.Sprintf("There is no such preset. This type of resource has %q.", names)
	c.Problems = append(c.Problems, fault.Problem{Field: "preset", Message: message})
}

func (c *checker) takeAnswer(field Field, a answer) {
	if len(a.problems) > 0 {
		c.Problems = append(c.Problems, a.problems...)
		return
	}
	if a.value == cty.NilVal {
		delete(c.Values, field.Name)
		return
	}
	if old, had := c.Values[field.Name]; !had || !tfvars.Same(old, a.value) {
		if err := field.checkWhole(a.value); err != nil {
			c.Problems = append(c.Problems, problemAt(field.Name, err))
			return
		}
	}
	c.Values[field.Name] = a.value
}

// checkWhole checks a new value as a whole, since its parts may have been read one by one.
func (f Field) checkWhole(value cty.Value) error {
	if _, err := f.variable.Convert(value); err != nil {
		return fmt.Errorf("this does not fit the field: %w", err)
	}
	if tfvars.CountSigns(value) > maxSigns {
		return errSigns
	}
	return nil
}

// checkStart holds what came from the form's Start to the fields' types, which may differ from those where it came from.
func (c *checker) checkStart(answered []string) {
	for _, field := range c.changedFields() {
		value := c.Values[field.Name]
		if value == cty.NilVal {
			continue
		}
		if slices.Contains(answered, field.Name) && !tfvars.Same(value, c.form.Start[field.Name]) {
			continue // The requester has replaced it.
		}
		if _, err := field.conform(value); err != nil {
			c.complain(field.Name, sentence(err))
		}
	}
}

// changedFields lists the fields that the values write otherwise than base.
func (c *checker) changedFields() []*Field {
	var changed []*Field
	for i, field := range c.form.Fields {
		was, had := c.base[field.Name]
		is, has := c.Values[field.Name]
		if had != has || has && !tfvars.Same(was, is) {
			changed = append(changed, &c.form.Fields[i])
		}
	}
	return changed
}

// tidy lets form.hcl bring changed values to their clean spelling. A tidy that fails changes nothing,
// and leaves the complaint to the module's rules.
func (c *checker) tidy() {
	s := c.scope()
	for _, field := range c.changedFields() {
		if field.block.Tidy == nil || c.Values[field.Name].IsNull() {
			continue
		}
		s.Bind("value", field.variable.Resolve(c.Values[field.Name]))
		tidied := s.Evaluate(field.block.Tidy.Expr)
		if !tidied.IsWhollyKnown() {
			continue
		}
		if tidied, err := field.conform(tidied); err == nil {
			c.Values[field.Name] = tidied
		}
	}
}

// dropIdle leaves out the fields whose condition does not hold, whatever was sent for them. One that was idle already keeps
// what the file has, so that an untouched form changes nothing. It goes round again, since one idle field may make another idle.
func (c *checker) dropIdle() {
	before := c.form.Scope(c.base)
	for again := true; again; {
		again = false
		now := c.scope()
		for _, field := range c.form.Fields {
			if slices.Contains(c.Idle, field.Name) || !field.isIdle(now) {
				continue
			}
			delete(c.Values, field.Name)
			if old, had := c.base[field.Name]; had && field.isIdle(before) {
				c.Values[field.Name] = old
			}
			c.Problems = slices.DeleteFunc(c.Problems, func(p fault.Problem) bool { return p.Field == field.Name })
			c.Idle = append(c.Idle, field.Name)
			again = true
		}
	}
}

// checkTotalSize refuses values that are too large together, at the largest changed field. A resource that is too large already
// may still shrink.
func (c *checker) checkTotalSize(changed []*Field) {
	size := c.Values.Size()
	if size <= maxValues || size <= c.base.Size() || len(changed) == 0 {
		return
	}
	sizeOf := func(field *Field) int {
		value, set := c.Values[field.Name]
		if !set {
			return 0
		}
		return tfvars.Values{field.Name: value}.Size()
	}
	largest := slices.MaxFunc(changed, func(a, b *Field) int { return sizeOf(a) - sizeOf(b) })
	c.complain(largest.Name, fmt.Sprintf("This is too long. All values together can be %d KiB at most.", maxValues>>10))
}

// checkFields holds the fields to what form.hcl demands. A limit leaves alone what a resource has already.
func (c *checker) checkFields(changed []*Field) {
	before, now := c.form.Scope(c.base), c.scope()
	for i, field := range c.form.Fields {
		value, set := c.Values[field.Name]
		missing := !set || value.IsNull() && !field.variable.Nullable
		differs := slices.Contains(changed, &c.form.Fields[i])
		hadBreach := c.form.Existing && !differs && field.isPastLimit(before)
		breach := field.limitBreach(now)
		switch {
		case field.Secret: // Only the caller knows whether one is stored.
		case field.Required && missing && !c.form.awaits(field.Name):
			c.complain(field.Name, "Fill this in.")
		case differs && c.form.isLocked(field) && !before.Vars[field.Name].RawEquals(now.Vars[field.Name]):
			c.complain(field.Name, "This cannot be changed once the resource exists. Request a new resource instead.")
		case breach != "" && !hadBreach && !slices.Contains(c.Idle, field.Name):
			c.complain(field.Name, c.entriesPastLimit(field, now)+breach)
		}
	}
}

// checkModuleRules judges the validation blocks of the slot's own variables.
func (c *checker) checkModuleRules() {
	s := c.scope()
	for _, v := range c.form.slot.Module.Variables {
		field := ""
		if v.Name == "name" || c.form.hasField(v.Name) {
			field = v.Name
		}
		for _, rule := range v.Rules {
			ruling := Ruling{Rule: rule, Message: c.form.withoutSecrets(s).Text(rule.Message), Outcome: rule.Judge(s)}
			if ruling.Outcome == tfmodule.Failed {
				ruling.Message = c.entriesBreaking(rule, field, s) + ruling.reason()
			}
			c.addRuling(field, ruling)
		}
	}
}

// checkRootRules judges the root's other rules, once the values are sound in themselves.
func (c *checker) checkRootRules(changed []*Field) {
	if len(c.Problems) > 0 || c.form.awaitsAny() {
		return
	}
	for _, ruling := range c.form.slot.Binding.JudgeRoot(c.form.withIdentity(c.Values), c.form.Cancel) {
		field := c.pickField(ruling.About, changed, func(field *Field) bool { return slices.Contains(ruling.About, field.Name) })
		if ruling.Outcome == tfmodule.Failed {
			ruling.Message = c.entriesBreakingOnRoot(ruling.Rule, field) + ruling.reason()
		}
		c.addRuling(field, ruling)
	}
}

// costlyField picks the field to blame for the end of the budget: one that the expression at which it ended reads or tidies.
func (c *checker) costlyField(changed []*Field) string {
	expr := c.budget.EndedAt()
	read := c.form.slot.Module.VariablesRead(expr)
	return c.pickField(read, changed, func(field *Field) bool {
		return slices.Contains(read, field.Name) || field.block.Tidy != nil && field.block.Tidy.Expr == expr
	})
}

// pickField returns the first changed field that is involved, or else the first of names that is a field, or else "".
func (c *checker) pickField(names []string, changed []*Field, involved func(*Field) bool) string {
	if i := slices.IndexFunc(changed, involved); i >= 0 {
		return changed[i].Name
	}
	if i := slices.IndexFunc(names, c.form.hasField); i >= 0 {
		return names[i]
	}
	return ""
}

func (c *checker) checkChoices(changed []*Field) {
	for _, field := range changed {
		if err := field.checkChoices(c.Values[field.Name]); err != nil {
			c.complain(field.Name, sentence(err))
		}
	}
}

// checkChoices refuses a value that form.hcl does not offer. The choices that come from a rule are left to that rule.
func (f Field) checkChoices(v cty.Value) error {
	if v.IsNull() {
		return nil
	}
	if !v.Type().IsPrimitiveType() {
		for key, element := range v.Elements() {
			part, step, _ := f.part(key, ctyval.IsKeyed(v.Type())) // An attribute that the type lacks gives f itself, which has no choices.
			if err := part.checkChoices(element); err != nil {
				return f.errorAt(element, step, err)
			}
		}
		return nil
	}
	if len(f.block.Choices) == 0 {
		return nil
	}
	var allowed []string
	for _, choice := range f.Choices {
		allowed = append(allowed, choice.Value)
	}
	if !slices.Contains(allowed, ctyval.Text(v)) {
		return errors.New("choose one of: " + strings.Join(allowed, ", "))
	}
	return nil
}

// findUniqueNames works out the names that no other resource may have. They have a budget of their own: a resource that exists
// keeps them, whatever its rules cost.
func (c *checker) findUniqueNames() {
	f := c.form
	s := f.scope(c.Values, c.Problems, tfmodule.NewBudget(f.Cancel))
	for _, unique := range f.file.Unique {
		if name := s.Text(unique.Name.Expr); name != "" {
			c.Names = append(c.Names, request.UniqueName{Scope: unique.Scope, Name: strings.ToLower(name)})
		} else if len(c.Problems) == 0 && !f.awaitsAny() {
			c.complain("", fmt.Sprintf("Sutler cannot work out the %s. Ask the platform team to finish setting up %s in %s.",
				unique.Scope, f.kind, f.Resource.Environment))
		}
	}
	c.Names = append(c.Names, f.slot.UniqueNames...)
}
