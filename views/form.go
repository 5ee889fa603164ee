package views

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
)

// ValuePrefix starts the name of each input that holds a module's variable, which keeps those apart
// from the form's own inputs.
const ValuePrefix = "v."

// Form is a request's form, new or being changed.
type Form struct {
	portal.Preview
	Wish portal.Wish
	// URL is where the form posts.
	URL   string
	Nonce string
	// Places are where a new resource may go. Misplaced says why the one that was chosen is not among them.
	Places    []portal.Place
	Misplaced error
	// Typed is the text of each field that the browser sent.
	Typed catalog.Typed
	// Shown are the problems to show now.
	Shown []fault.Problem
}

func (v Form) isNew() bool { return v.Wish.Amends == "" && v.Draft.Action == request.Create }

func (v Form) teams() (teams []string) {
	for _, place := range v.Places {
		teams = append(teams, place.Team)
	}
	return slices.Compact(teams)
}

func (v Form) environments() (list []catalog.Environment) {
	for _, place := range v.Places {
		if !slices.ContainsFunc(list, func(e catalog.Environment) bool { return e.Name == place.Environment.Name }) {
			list = append(list, place.Environment)
		}
	}
	return list
}

func (v Form) title() string {
	id := v.Draft.Resource
	switch {
	case v.Wish.Amends != "":
		return "Amend the request for " + id.Name
	case v.isNew():
		return v.Form.Kind.Title
	}
	return "Change " + id.Kind + " " + id.Name
}

func (v Form) section() string {
	switch {
	case v.Wish.Amends != "":
		return "Requests"
	case v.isNew():
		return "Home"
	}
	return "Resources"
}

func (v Form) backPath() string {
	switch {
	case v.Wish.Amends != "":
		return RequestPath(v.Wish.Amends)
	case v.isNew():
		return "/"
	}
	return ResourcePath(v.Draft.Resource)
}

// input is one control with what surrounds it.
type input struct {
	catalog.Field
	// key is the control's name in the posted form.
	key     string
	text    string
	problem string
}

func (in input) id(part string) string { return part + "-" + strings.ReplaceAll(in.key, ".", "-") }

func (in input) owns(p fault.Problem) bool {
	return p.Field == in.Name && p.InValues == strings.HasPrefix(in.key, ValuePrefix)
}

// control is the field's own, unless its text has line breaks, which a one-line box would drop.
func (in input) control() catalog.Control {
	if in.Control == catalog.TextControl && strings.Contains(in.text, "\n") {
		return catalog.ParagraphControl
	}
	return in.Control
}

// choices keeps a value that is no longer on offer, so that saving the form does not change it unseen.
func (in input) choices() []catalog.Choice {
	if slices.ContainsFunc(in.Choices, func(c catalog.Choice) bool { return c.Value == in.text }) {
		return in.Choices
	}
	return append([]catalog.Choice{{Value: in.text, Label: in.text}}, in.Choices...)
}

func (v Form) inputs() []input {
	var inputs []input
	add := func(field catalog.Field, key, text string) {
		in := input{Field: field, key: key, text: text}
		if i := slices.IndexFunc(v.Shown, in.owns); i >= 0 {
			in.problem = v.Shown[i].Message
		}
		inputs = append(inputs, in)
	}
	if v.isNew() {
		add(v.Form.NameField, "name", v.Wish.Resource.Name)
	}
	for _, field := range v.Form.Fields {
		text, typed := v.Typed[field.Name]
		if !typed {
			text = field.Text(v.Base)
		}
		add(field, ValuePrefix+field.Name, text)
	}
	reason := catalog.Field{
		Name: "reason", Label: "Why do you need it?", Help: "The reviewer reads this first.", Control: catalog.ParagraphControl, Required: true,
	}
	if !v.isNew() {
		reason.Label, reason.Required = "Why this change?", v.Wish.Amends == ""
	}
	add(reason, "reason", v.Wish.Reason)
	return inputs
}

// general lists the problems that belong to no control on the page.
func (v Form) general() []string {
	var messages []string
	inputs := v.inputs()
	for _, p := range v.Shown {
		if !slices.ContainsFunc(inputs, func(in input) bool { return in.owns(p) }) {
			messages = append(messages, strings.TrimPrefix(p.Field+": "+p.Message, ": "))
		}
	}
	return messages
}

func (v Form) filePath() string {
	if id := v.Draft.Resource; !request.ValidName(id.Name) {
		return strings.Join([]string{"environments", id.Environment, id.Team, id.Kind, "….tfvars"}, "/")
	}
	return v.Draft.Slot.File
}

func rulesText(rules request.Rules) string {
	if rules.ManualApply {
		return count(rules.Approvals, "approval") + ", then Apply"
	}
	return count(rules.Approvals, "approval")
}
