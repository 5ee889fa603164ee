package views

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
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
	// Focus is the key of the input that a move has made or changed.
	Focus string

	// These are worked out once, while the page is rendered.
	inputs  []catalog.Input
	focused string
}

// isNew reports whether the person chooses the place and the name.
func (v *Form) isNew() bool {
	return v.Wish.Amends == "" && v.Draft.Action.Begins() && v.Draft.Source.Environment == ""
}

func (v *Form) teams() (teams []string) {
	for _, place := range v.Places {
		teams = append(teams, place.Team)
	}
	return slices.Compact(teams)
}

func (v *Form) environments() (list []catalog.Environment) {
	for _, place := range v.Places {
		if !slices.ContainsFunc(list, func(e catalog.Environment) bool { return e.Name == place.Environment.Name }) {
			list = append(list, place.Environment)
		}
	}
	return list
}

func (v *Form) title() string {
	id := v.Draft.Resource
	switch {
	case v.Wish.Amends != "":
		return "Amend the request for " + id.Name
	case v.Draft.Action == request.Import:
		return "Import: " + v.Form.Kind.Title
	case v.isNew():
		return v.Form.Kind.Title
	case v.Draft.Source.Environment != "":
		return "Promote " + id.Kind + " " + id.Name + " to " + id.Environment
	case v.Draft.Source.Request != "":
		return "Roll back " + id.Kind + " " + id.Name
	}
	return "Change " + id.Kind + " " + id.Name
}

func (v *Form) section() string {
	switch {
	case v.Wish.Amends != "":
		return "Requests"
	case v.isNew():
		return "Home"
	}
	return "Resources"
}

func (v *Form) backPath() string {
	switch {
	case v.Wish.Amends != "":
		return RequestPath(v.Wish.Amends)
	case v.isNew():
		return "/"
	}
	from := v.Draft.Resource
	from.Environment = cmp.Or(v.Draft.Source.Environment, from.Environment)
	return ResourcePath(from)
}

// own is one of the form's own inputs.
func (v *Form) own(field catalog.Field, text string) input {
	return input{Input: catalog.Input{Field: field, Key: field.Name, Text: text}, form: v}
}

func (v *Form) reason() input {
	reason := catalog.Field{
		Name: "reason", Label: "Why do you need it?", Help: "The reviewer reads this first.", Control: catalog.ParagraphControl, Required: true,
	}
	if !v.isNew() {
		reason.Label, reason.Required = "Why this change?", v.Wish.Amends == ""
	}
	return v.own(reason, v.Wish.Reason)
}

// terms are the ticket and, where there is something to lease, the end.
func (v *Form) terms() (inputs []input) {
	until := catalog.Field{Name: "expires_at", Label: "Needed until", Placeholder: "Friday, 30 days or 2030-01-31", Control: catalog.TextControl}
	if v.Draft.Action.Begins() && !v.Deletion.Forbidden {
		until.Help = "Sutler then asks the reviewers to delete it. Dates are in UTC. Leave it blank to keep it."
	} else if v.Draft.Action == request.Update && v.Form.CanRaise(v.Base) {
		until.Help = "Sutler then takes back what you add to the amounts here. Dates are in UTC. Leave it blank to keep that."
	}
	if until.Help != "" || v.Wish.Until != "" {
		inputs = append(inputs, v.own(until, v.Wish.Until))
	}
	return append(inputs, v.own(catalog.Field{Name: "ticket", Label: "Ticket", Help: "A reference in your tracker. Some policies ask for one.", Control: catalog.TextControl}, v.Wish.Ticket))
}

// hasTerms opens their fold. So does an amendment, which may be for a ticket.
func (v *Form) hasTerms() bool { return v.Wish.Until+v.Wish.Ticket != "" || v.Wish.Amends != "" }

func (v *Form) needs() string {
	if v.Rule == "" {
		return rulesText(v.Rules)
	}
	text := "No review, by the rule " + v.Rule + ", if its plan holds no surprise"
	if v.Rules.ManualApply {
		text += "; then Apply"
	}
	return text
}

func (v *Form) nameInput() input { return v.own(v.Form.NameField, v.Wish.Resource.Name) }

func (v *Form) values() (inputs []input) {
	if v.inputs == nil {
		v.inputs = v.Form.Inputs(v.Base, v.Typed)
	}
	for _, in := range v.inputs {
		inputs = append(inputs, input{in, v, ValuePrefix})
	}
	return inputs
}

// controls lists every input on the page, at any depth.
func (v *Form) controls() []input {
	all := append(v.terms(), v.reason())
	if v.isNew() {
		all = append(all, v.nameInput())
	}
	for _, top := range v.values() {
		top.Walk(func(in catalog.Input) { all = append(all, top.with(in)) })
	}
	return all
}

// focus is the name of the control to start at: after a move, the first one inside what it made.
func (v *Form) focus() string {
	if v.Focus == "" && v.isNew() && v.Wish.Resource.Name == "" {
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

func (v *Form) isIdle(name string) bool { return slices.Contains(v.Idle, name) }

// Layout digests what the fields look like, which may differ between environments and teams.
func (v *Form) Layout() string {
	digest := sha256.New()
	for _, in := range v.controls() {
		_, _ = fmt.Fprintln(digest, in.Key, in.Control, in.Help, in.Choices) // A hash takes any bytes.
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// refetch makes a control fetch the fields again. The form's calls go one at a time, so that none answers for fields that are gone.
func (v *Form) refetch() templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "hx-post", Value: v.URL}, {Key: "hx-select", Value: "#fields"}, {Key: "hx-target", Value: "#fields"}, {Key: "hx-swap", Value: "outerHTML"},
		{Key: "hx-select-oob", Value: "#preview:innerHTML"}, {Key: "hx-sync", Value: "closest form:queue all"},
	}
}

// general lists the problems that belong to no control on the page.
func (v *Form) general() (messages []string) {
	controls := v.controls()
	for _, p := range v.Shown {
		if !slices.ContainsFunc(controls, func(in input) bool { return in.owns(p) }) {
			messages = append(messages, strings.TrimPrefix(p.Field+p.Part+": "+p.Message, ": "))
		}
	}
	return messages
}

func (v *Form) filePath() string {
	slot, id := v.Draft.Slot, v.Draft.Resource
	if !request.ValidName(id.Name) {
		if slot.Key = "…"; !slot.Shared() {
			slot.File = strings.Join([]string{"environments", id.Environment, id.Team, id.Kind, "….tfvars"}, "/")
		}
	}
	return slot.String()
}

func rulesText(rules request.Rules) string {
	if rules.ManualApply {
		return count(rules.Approvals, "approval") + ", then Apply"
	}
	return count(rules.Approvals, "approval")
}
