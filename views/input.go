package views

import (
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/fault"
)

// input is one control with what surrounds it.
type input struct {
	catalog.Input
	form *Form
	// prefix is ValuePrefix, or "" for one of the form's own inputs.
	prefix string
}

// name is the control's name in the posted form.
func (in input) name() string { return in.prefix + in.Key }

var idParts = strings.NewReplacer(".#", "--", ".", "--")

func (in input) id(part string) string {
	return part + "-" + strings.Replace(in.prefix, ".", "-", 1) + idParts.Replace(in.Key)
}

func (in input) owns(p fault.Problem) bool {
	return p.Field+p.Part == in.Key && p.InValues == (in.prefix != "")
}

// start is where typing goes on in the input. For rows that is the button that adds one.
func (in input) start() input {
	shown, _ := unfolded(in.parts())
	switch {
	case in.RowKey != nil:
		return in.with(*in.RowKey)
	case in.Control == catalog.GroupControl && len(shown) > 0:
		return shown[0].start()
	}
	return in
}

func (in input) problem() string {
	for _, p := range in.form.Shown {
		if in.owns(p) {
			return p.Message
		}
	}
	return ""
}

func (in input) with(inner catalog.Input) input { return input{inner, in.form, in.prefix} }

func (in input) parts() (parts []input) {
	for _, inner := range in.Inputs {
		parts = append(parts, in.with(inner))
	}
	return parts
}

func (in input) isBox() bool {
	return in.Control == catalog.GroupControl || in.Control == catalog.RowsControl
}

// row labels the i-th row by its place, unless it is a plain value beside its key.
func (in input) row(i int) input {
	row := in.with(in.Inputs[i])
	if row.Label, row.Required = in.Label+" "+strconv.Itoa(i+1), false; row.RowKey != nil && !row.isBox() {
		row.Label = "Value"
	}
	return row
}

// control is the field's own, unless its text has line breaks, which a one-line box would drop.
func (in input) control() catalog.Control {
	if in.Control == catalog.TextControl && strings.ContainsAny(in.Text, "\r\n") {
		return catalog.ParagraphControl
	}
	return in.Control
}

// choices keeps a value that is no longer on offer, so that saving the form does not change it unseen.
func (in input) choices() []catalog.Choice {
	choices := in.Choices
	if in.Text != "" && !slices.ContainsFunc(choices, func(c catalog.Choice) bool { return c.Value == in.Text }) {
		choices = append([]catalog.Choice{{Value: in.Text, Label: in.Text}}, choices...)
	}
	switch {
	case in.Text == "" && in.Required:
		return append([]catalog.Choice{{Label: "Choose…"}}, choices...)
	case in.Text == "" || len(in.Blanks) > 1 || !in.Required && in.Field.Text(nil) == "":
		return append([]catalog.Choice{{Label: "(blank)"}}, choices...)
	}
	return choices
}

func (in input) blankLabel(blank catalog.Blank) string {
	switch {
	case blank == catalog.Null:
		return "null"
	case blank == catalog.Empty:
		return "empty"
	case in.Required:
		return "not answered"
	case in.Field.Text(nil) == "":
		return "not set"
	}
	return "the default"
}

// help splits a long description into its start and the rest.
func (in input) help() (start, rest string) {
	text := in.Help
	switch {
	case in.Control == catalog.LiteralControl:
		text = strings.TrimSpace(`Takes ` + in.Type() + `, written with plain values: "text", 12, true, [lists] and { key = value }. ` + text)
	case in.Control == catalog.LinesControl && len(in.Element.Choices) > 0:
		var values []string
		for _, choice := range in.Element.Choices {
			values = append(values, choice.Value)
		}
		text = strings.TrimSpace("Any of: " + strings.Join(values, ", ") + ". " + text)
	case in.Control == catalog.LinesControl && text == "":
		text = "One on each line, or with commas between them."
	}
	if in.Locked {
		text = strings.TrimSpace("It cannot be changed any more. " + text)
	}
	const short = 240
	if len(text) <= short {
		return text, ""
	}
	end := max(strings.LastIndex(text[:short], "\n\n"), strings.LastIndex(text[:short], ". ")+1, strings.LastIndex(text[:short], ".\n")+1)
	if end == 0 {
		end = strings.LastIndexAny(text[:short], " \n") + 1
	}
	return strings.TrimSpace(text[:end]), strings.TrimSpace(text[end:])
}

// textRows is how many lines a box shows.
func (in input) textRows() int { return min(max(strings.Count(in.Text, "\n")+2, 3), 16) }

func (in input) attributes() templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "id", Value: in.id("input")}, {Key: "name", Value: in.name()}, {Key: "required", Value: in.Required},
		{Key: "aria-describedby", Value: in.id("problem") + " " + in.id("help")},
		{Key: "autofocus", Value: in.form.focus() == in.name()},
		{Key: "aria-invalid", Value: strconv.FormatBool(in.problem() != "")},
	}
}

// unfolded parts inputs into those that are shown at once and those that are folded away.
func unfolded(inputs []input) (shown, folded []input) {
	for _, in := range inputs {
		if in.Folded {
			folded = append(folded, in)
		} else {
			shown = append(shown, in)
		}
	}
	return shown, folded
}

// busy reports whether any of the inputs has been changed, has a problem or is to get the focus.
func busy(inputs []input) (found bool) {
	for _, top := range inputs {
		top.Walk(func(inner catalog.Input) {
			in := top.with(inner)
			found = found || in.Touched() || in.problem() != "" || in.form.focus() == in.name()
		})
	}
	return found
}

// manyFields are worth a box to filter them with.
const manyFields = 12
