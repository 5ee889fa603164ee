package forms

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Linked is what the caller has found out about the output that a field takes. A form cannot look that up itself.
type Linked struct {
	request.Link
	// Value is the output. It is nil while that is not known, or may not be shown yet, and the field is then left out of the values.
	Value json.RawMessage
	// Kept is true if the field stays as it is, whatever the output is now. There is no Value then.
	Kept bool
	// Problem says why the field cannot take that output, or is "".
	Problem string
}

// Offer is the resources that a reference field lists. More is true if those are not all.
type Offer struct {
	Choices []Choice
	More    bool
}

// ChooseLinks reads which resource each field is to take an output of. links are those that the form starts from, and base
// its values. The results have no Value yet.
func (f *Form) ChooseLinks(base tfvars.Values, links []request.Link, answers Answers) map[string]Linked {
	chosen := map[string]Linked{}
	for _, link := range links {
		if f.hasField(link.Field) {
			chosen[link.Field] = Linked{Link: link}
		}
	}
	base = f.Filled(base)
	for _, field := range f.Fields {
		if !slices.Contains(answers.Names(), field.Name) {
			continue
		}
		typed, named := addressIn(answers, field, base)
		if !named {
			if answersOtherwise(f, field, base, answers) {
				delete(chosen, field.Name)
			}
			continue
		}
		to, err := f.address(field.Reference, typed)
		linked := Linked{Link: request.Link{Field: field.Name, To: to, Output: field.Reference.Output}}
		if err != nil {
			linked.Problem = sentence(err)
		}
		chosen[field.Name] = linked
	}
	return chosen
}

// addressIn returns the address that the answers give for a reference field, as it was typed.
func addressIn(answers Answers, field Field, base tfvars.Values) (typed string, named bool) {
	if field.Reference == nil {
		return "", false
	}
	switch given := answers.(type) {
	case Preset:
		return addressIn(given.Answers, field, base)
	case Typed:
		typed = ctyval.CleanText(given[field.Name])
		return typed, typed != "" && typed != ctyval.CleanText(field.Text(base)) // A value from before it was a reference may stay.
	case JSON:
		var object map[string]string
		if json.Unmarshal(given[field.Name], &object) != nil || len(object) != 1 {
			return "", false
		}
		typed, named = object["ref"]
	}
	return typed, named
}

// answersOtherwise reports whether the answer to a linked field is something else than the value that it has. That ends the link.
func answersOtherwise(f *Form, field Field, base tfvars.Values, answers Answers) bool {
	if typed, onPage := answers.(Typed); onPage && field.Reference != nil {
		return ctyval.CleanText(typed[field.Name]) == ""
	}
	a, had := answers.read(f, field, base), base[field.Name]
	if a.value == cty.NilVal || had == cty.NilVal {
		return len(a.problems) > 0 || a.value != cty.NilVal || had != cty.NilVal
	}
	return !tfvars.Same(a.value, had)
}

func (f *Form) isLinked(field string) bool {
	_, linked := f.Linked[field]
	return linked
}

// awaits reports whether the field is to take an output that is not known yet.
func (f *Form) awaits(field string) bool {
	return f.isLinked(field) && f.Linked[field].Value == nil && !f.Linked[field].Kept
}

// IsLocked reports whether there is such a field, and it cannot be changed any more.
func (f *Form) IsLocked(field string) bool { return f.hasField(field) && f.isLocked(*f.field(field)) }

func (f *Form) awaitsAny() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.Linked)), f.awaits)
}

// takeLinked lays the outputs over the values.
func (c *checker) takeLinked() {
	for _, field := range c.form.Fields {
		linked, isLinked := c.form.Linked[field.Name]
		switch {
		case !isLinked:
		case field.Secret:
			c.complain(field.Name, "A secret cannot come from another resource's output, because that is written to git.")
		case linked.Problem != "":
			c.complain(field.Name, linked.Problem)
		case linked.Kept:
			c.restore(field.Name)
		case linked.Value == nil:
			delete(c.Values, field.Name)
		default:
			a := JSON{field.Name: linked.Value}.read(c.form, field, nil)
			for i, problem := range a.problems {
				a.problems[i].Message = fmt.Sprintf("The output %s of %s does not fit this field. %s", linked.Output, linked.To, problem.Message)
			}
			c.takeAnswer(field, a)
		}
	}
}

// restore gives a field the value that it had before the answers, a preset or the form's Start.
func (c *checker) restore(field string) {
	delete(c.Values, field)
	if old, had := c.base[field]; had {
		c.Values[field] = old
	}
}

// checkReferences refuses a value of a reference field that comes from no resource, unless it has been so all along. Otherwise a team
// could type the name of what is another team's, or keep it and drop the link, and that team would not know.
func (c *checker) checkReferences(changed []*Field) {
	for i, field := range c.form.Fields {
		wasLinked := slices.ContainsFunc(c.form.WasLinked, func(link request.Link) bool { return link.Field == field.Name })
		if !wasLinked && !slices.Contains(changed, &c.form.Fields[i]) {
			continue
		}
		value := c.Values[field.Name]
		if field.Reference == nil || c.form.isLinked(field.Name) || !isSet(value) || field.isDefault(value) || ctyval.Text(value) == "" {
			continue
		}
		message := "Choose the resource that this comes from."
		if !c.form.OnPage {
			message = fmt.Sprintf(`This takes another resource, and no value of its own. Send {"ref": "%s"}.`,
				strings.Join([]string{c.form.Resource.Environment, c.form.Resource.Team, field.Reference.Kind, "NAME"}, "/"))
		}
		c.complain(field.Name, message)
	}
}

// referenceInput is the control of a reference field. It holds the other resource's address, and not the value.
func (f *Form) referenceInput(field Field, base tfvars.Values, typed Typed) Input {
	in := Input{Field: field, Key: field.Name, Text: field.Text(base), Blanks: []Blank{LeftOut}, Blank: LeftOut, given: base[field.Name]}
	offer, offered := f.Offers[field.Name]
	in.Control, in.Choices, in.MoreChoices, in.Unit = ReferenceControl, offer.Choices, offer.More, ""
	if offered && len(offer.Choices) == 0 && !offer.More {
		in.Help = strings.TrimSpace(fmt.Sprintf("%s There is no %s to choose in %s yet.", in.Help, field.Reference.Kind, f.Resource.Environment))
	}
	in.Folded = field.Folded && in.given == cty.NilVal && !f.isLinked(field.Name)
	if f.isLinked(field.Name) {
		in.Text = f.Linked[field.Name].To.String()
	}
	if text, sent := typed[field.Name]; sent {
		in.Text, in.touched = text, ctyval.CleanText(text) != ctyval.CleanText(field.Text(base))
	}
	return in
}
