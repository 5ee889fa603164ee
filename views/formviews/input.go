package formviews

import (
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/fault"
)

// input is one control with what surrounds it.
type input struct {
	forms.Input
	form *Form
	// prefix is the form's valuePrefix, or "" for one of the form's own inputs.
	prefix string
}

// name is the control's name in the posted form.
func (in input) name() string { return in.prefix + in.Key }

var idParts = strings.NewReplacer(".#", "--", ".", "--")

// id is the HTML id of one part of the input, such as its "help".
func (in input) id(part string) string {
	return part + "-" + idParts.Replace(strings.Replace(in.prefix, ".", "-", 1)+in.Key)
}

// owns reports whether the problem is about this input.
func (in input) owns(p fault.Problem) bool {
	return p.Field+p.Part == in.Key && p.InValues == (in.prefix != "")
}

// start is where typing goes on in the input. For rows that is the button that adds one.
func (in input) start() input {
	shown, _ := splitFolded(in.parts())
	switch {
	case in.RowKey != nil:
		return in.with(*in.RowKey)
	case in.Control == forms.GroupControl && len(shown) > 0:
		return shown[0].start()
	}
	return in
}

// problem is the message to show at the input, or "".
func (in input) problem() string {
	for _, p := range in.form.Shown {
		if in.owns(p) {
			return p.Message
		}
	}
	return ""
}

// hasUnit reports whether a unit stands after the input's box.
func (in input) hasUnit() bool {
	return in.Unit != "" && (in.control() == forms.TextControl || in.control() == forms.NumberControl)
}

// with wraps an input that is inside this one.
func (in input) with(inner forms.Input) input { return input{inner, in.form, in.prefix} }

// parts are the inputs directly inside this one.
func (in input) parts() (parts []input) {
	for _, inner := range in.Inputs {
		parts = append(parts, in.with(inner))
	}
	return parts
}

// isBox reports whether the input holds others.
func (in input) isBox() bool {
	return in.Control == forms.GroupControl || in.Control == forms.RowsControl
}

// isPair reports whether the input is a row of a map with a plain value, which stands beside its key.
func (in input) isPair() bool { return in.RowKey != nil && !in.isBox() }

// row returns the i-th row, labelled by its number unless it is a pair.
func (in input) row(i int) input {
	row := in.with(in.Inputs[i])
	row.Required = false
	row.Label = in.Label + " " + strconv.Itoa(i+1)
	if row.isPair() {
		row.Label = "Value"
	}
	return row
}

// addLabel goes before the input's label, on the button that adds a row or opens a group.
func (in input) addLabel() string {
	if in.Control == forms.RowsControl {
		return "Add a row to"
	}
	return "Set"
}

// control is the field's own, unless its text has line breaks, which a one-line box would drop.
func (in input) control() forms.Control {
	if in.Control == forms.TextControl && strings.ContainsAny(in.Text, "\r\n") {
		return forms.ParagraphControl
	}
	return in.Control
}

// choices are the options of a select. They keep a value that is no longer on offer, so that saving the form does not change it unseen.
func (in input) choices() []forms.Choice {
	choices := in.Choices
	if in.Text != "" && !slices.ContainsFunc(choices, func(c forms.Choice) bool { return c.Value == in.Text }) {
		choices = append([]forms.Choice{{Value: in.Text, Label: in.Text}}, choices...)
	}
	blankByDefault := !in.Required && in.Field.Text(nil) == ""
	switch {
	case in.Text == "" && in.Required:
		return append([]forms.Choice{{Label: "Choose…"}}, choices...)
	case in.Text == "" || len(in.Blanks) > 1 || blankByDefault:
		return append([]forms.Choice{{Label: "(blank)"}}, choices...)
	}
	return choices
}

// blankLabel names one of the things that a blank input can stand for.
func (in input) blankLabel(blank forms.Blank) string {
	switch {
	case in.Secret:
		return secretBlankLabel(blank)
	case blank == forms.Null:
		return "no value (null)"
	case blank == forms.Empty:
		return "an empty value"
	case in.Required:
		return "not answered"
	case in.Field.Text(nil) == "":
		return "not set"
	}
	return "the default"
}

// help is the input's description, with what its control adds to that.
func (in input) help() string {
	text := in.Help
	switch {
	case in.Secret:
		text = strings.TrimSpace(in.secretHelp() + " " + text)
	case in.Control == forms.LiteralControl:
		const syntax = `Write it with plain values: "text", 12, true, [lists] and { key = value }. `
		text = strings.TrimSpace("Type: " + in.Type() + ". " + syntax + text)
	case in.Control == forms.LinesControl && len(in.Element.Choices) > 0:
		var values []string
		for _, choice := range in.Element.Choices {
			values = append(values, choice.Value)
		}
		text = strings.TrimSpace("Write one or more of these: " + strings.Join(values, ", ") + ". " + text)
	case in.Control == forms.LinesControl && text == "":
		text = "Write one on each line, or put commas between them."
	}
	if in.Locked {
		text = strings.TrimSpace("It cannot be changed any more. " + text)
	}
	return text
}

// splitHelp cuts a long description after a paragraph or a sentence, or else after a word.
func splitHelp(text string) (start, rest string) {
	const short = 240
	if len(text) <= short {
		return text, ""
	}
	head := text[:short]
	end := max(strings.LastIndex(head, "\n\n"), strings.LastIndex(head, ". ")+1, strings.LastIndex(head, ".\n")+1)
	if end == 0 {
		end = strings.LastIndexAny(head, " \n") + 1
	}
	return strings.TrimSpace(text[:end]), strings.TrimSpace(text[end:])
}

// textRows is how many lines a box shows.
func (in input) textRows() int { return min(max(strings.Count(in.Text, "\n")+2, 3), 16) }

// attributes are those that every kind of control has.
func (in input) attributes() templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "id", Value: in.id("input")},
		{Key: "name", Value: in.name()},
		{Key: "required", Value: in.Required},
		{Key: "aria-describedby", Value: in.id("problem") + " " + in.id("help")},
		{Key: "autofocus", Value: in.form.focus() == in.name()},
		{Key: "aria-invalid", Value: strconv.FormatBool(in.problem() != "")},
	}
}

// splitFolded separates the inputs that are shown at once from those that are folded away.
func splitFolded(inputs []input) (shown, folded []input) {
	for _, in := range inputs {
		if in.Folded {
			folded = append(folded, in)
		} else {
			shown = append(shown, in)
		}
	}
	return shown, folded
}

// needsAttention reports whether any of the inputs has been changed, has a problem or is to get the focus.
func needsAttention(inputs []input) (found bool) {
	for _, top := range inputs {
		top.Walk(func(inner forms.Input) {
			in := top.with(inner)
			found = found || in.Touched() || in.problem() != "" || in.form.focus() == in.name()
		})
	}
	return found
}

// manyFields is the most folded fields that are shown without a box to filter them.
const manyFields = 12
