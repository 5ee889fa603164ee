package formviews

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
)

// ownInput makes an input that is the form's own, and no variable of the module.
func (v *Form) ownInput(field forms.Field, text string) input {
	return input{Input: forms.Input{Field: field, Key: field.Name, Text: text}, form: v}
}

func (v *Form) nameInput() input { return v.ownInput(v.Form.NameField, v.Submission.Resource.Name) }

func (v *Form) reasonInput() input {
	reason := forms.Field{
		Name: "reason", Label: "Why do you need it?", Help: "The reviewer reads this first.", Control: forms.ParagraphControl, Required: true,
	}
	if !v.isNew() {
		reason.Label = "Why this change?"
		reason.Required = v.Submission.Amends == ""
	}
	return v.ownInput(reason, v.Submission.Reason)
}

// termInputs are the ticket and, where there is something to lease, the end of the lease.
func (v *Form) termInputs() []input {
	until := forms.Field{
		Name:        "expires_at",
		Label:       "Needed until",
		Help:        v.leaseHelp(),
		Placeholder: "next Friday",
		Control:     forms.TextControl,
	}
	ticket := forms.Field{
		Name:    "ticket",
		Label:   "Ticket",
		Help:    "The number or link of a ticket in your team's issue tracker. The platform team requires one for some requests.",
		Control: forms.TextControl,
	}
	var inputs []input
	if until.Help != "" || v.Submission.Until != "" {
		inputs = append(inputs, v.ownInput(until, v.Submission.Until))
	}
	return append(inputs, v.ownInput(ticket, v.Submission.Ticket))
}

// leaseHelp says what happens when a lease ends. It is "" where there is nothing to lease.
func (v *Form) leaseHelp() string {
	const spellings = `Write a day or a length of time, such as "31 Jan" or "3 weeks". A day counts until its end, in UTC. `
	switch {
	case v.Draft.Action.Begins() && !v.Deletion.Forbidden:
		return spellings + "After that, Sutler asks the reviewers to delete the resource. Leave this blank to keep it permanently."
	case v.isUpdate() && v.Form.CanRaise(v.Base):
		return spellings + "After that, Sutler takes back the increase that you request here. Leave this blank to keep it permanently."
	}
	return ""
}

func (v *Form) termsTitle() string {
	if len(v.termInputs()) > 1 {
		return "Add an end date or a ticket"
	}
	return "Add a ticket"
}

// termsOpen reports whether the fold of the terms starts open: if one is filled in or wrong, and for an amendment, which may be
// for a ticket.
func (v *Form) termsOpen() bool {
	return v.Submission.Until != "" || v.Submission.Ticket != "" || v.Submission.Amends != "" || needsAttention(v.termInputs())
}

// valueInputs are the inputs of the module's variables.
func (v *Form) valueInputs() (inputs []input) {
	if v.inputs == nil {
		v.inputs = v.Form.Inputs(v.Base, v.Typed)
	}
	for _, in := range v.inputs {
		if v.asks(in.Name) {
			in.Dropped = in.Dropped || slices.Contains(v.DroppedSecrets, in.Name)
			in.Folded = in.Folded && !in.Dropped
			inputs = append(inputs, input{in, v, v.valuePrefix()})
		}
	}
	return inputs
}

// controls lists every input on the page, at any depth, from the top down.
func (v *Form) controls() []input {
	var all []input
	if v.isNew() {
		all = append(all, v.nameInput())
	}
	all = append(all, v.valueControls()...)
	return append(append(all, v.reasonInput()), v.termInputs()...)
}

// valueControls lists the inputs of the module's variables, and every input inside them.
func (v *Form) valueControls() (all []input) {
	for _, top := range v.valueInputs() {
		top.Walk(func(in forms.Input) { all = append(all, top.with(in)) })
	}
	return all
}

// focus is the name of the control to start at: after a move, the first one inside what it made.
func (v *Form) focus() string {
	if v.Focus == "" && !v.Refused && v.isNew() && v.Submission.Resource.Name == "" {
		return "name"
	}
	if v.focused == "" && v.Focus != "" {
		for _, in := range v.controls() {
			if in.Key == v.Focus && in.prefix != "" {
				v.focused = in.start().name()
			}
		}
	}
	return v.focused
}

// isIdle reports whether the field's condition does not hold with the answers so far.
func (v *Form) isIdle(name string) bool { return slices.Contains(v.InactiveFields, name) }
