package formviews

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/views/paths"
)

// TargetPrefix starts the name of the input that holds a part's target.
const TargetPrefix = "target."

// BundleForm is the view model of the one form for all parts of a bundle.
type BundleForm struct {
	bundles.Layout
	// Whole has what is asked once: the place, the name, the reason and the terms. Its preview is that of the first part.
	Whole Form
	// Forms has one for each of the Parts.
	Forms []*Form
}

// valuePrefix starts the name of each input that holds one of the module's variables.
func (v *Form) valuePrefix() string {
	if v.Part == nil {
		return ValuePrefix
	}
	return ValuePrefix + v.Part.Name + "."
}

// moveValue is what a button sends to ask for a move. On a bundle's form it starts with the part.
func (v *Form) moveValue(move forms.Move, argument string) string {
	if v.Part == nil {
		return string(move) + argument
	}
	return v.Part.Name + "." + string(move) + argument
}

// presetID starts the ID of each preset's button.
func (v *Form) presetID() string {
	if v.Part == nil {
		return "preset-"
	}
	return "preset-" + v.Part.Name + "--"
}

// asks reports whether the form has an input for a field.
func (v *Form) asks(field string) bool { return v.Part == nil || !slices.Contains(v.Part.Set, field) }

func (b *BundleForm) isNew() bool { return b.Action == bundle.Create }

func (b *BundleForm) title() string {
	if b.isNew() {
		return b.Bundle.Label
	}
	return "Promote " + b.Bundle.Label + " " + b.Bundle.ID.Name + " to " + b.Bundle.ID.Environment
}

func (b *BundleForm) backPath() string {
	if b.isNew() {
		return "/"
	}
	return paths.Bundle(b.From)
}

func (b *BundleForm) nameInput() input {
	field := forms.Field{
		Name: "name", Label: "Name", Control: forms.TextControl, Required: true,
		Help: "Lower-case letters, digits and hyphens. The parts are named after it, and it cannot be changed later.",
	}
	return b.Whole.ownInput(field, b.Whole.Submission.Resource.Name)
}

func (b *BundleForm) reasonInput() input {
	in := b.Whole.reasonInput()
	in.Label, in.Required = "Why do you need it?", true
	return in
}

// termInputs are the ticket and, if a part is new, the end date.
func (b *BundleForm) termInputs() []input {
	inputs := b.Whole.termInputs()
	for i := range inputs {
		inputs[i].Help = strings.Replace(inputs[i].Help, "delete the resource", "delete all new parts", 1)
	}
	if slices.ContainsFunc(b.Forms, func(v *Form) bool { return v.Draft.Action.Begins() }) {
		return inputs
	}
	return inputs[len(inputs)-1:]
}

// controls lists every input on the page, at any depth, from the top down.
func (b *BundleForm) controls() (all []input) {
	if b.isNew() {
		all = append(all, b.nameInput())
	}
	for _, v := range b.Forms {
		all = append(all, v.valueControls()...)
	}
	return append(append(all, b.reasonInput()), b.termInputs()...)
}

// Shape digests what the fields look like, which may differ between environments, teams and targets.
func (b *BundleForm) Shape() string {
	digest := sha256.New()
	for _, v := range b.Forms {
		_, _ = fmt.Fprintln(digest, v.Layout()) // A hash takes any bytes.
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// problemLine is one line of the summary of problems. anchor is "" for one that belongs to no control.
type problemLine struct{ label, anchor, message string }

// problemLines lists the problems that belong to no control and, once a submit has been refused, all others too.
func (b *BundleForm) problemLines() (lines []problemLine) {
	controls := b.controls()
	for _, v := range append([]*Form{&b.Whole}, b.Forms...) {
		for _, p := range v.Shown {
			line := problemLine{message: v.withLabel(p)}
			owner := slices.IndexFunc(controls, func(in input) bool { return in.form == v && in.owns(p) })
			if owner >= 0 {
				line = problemLine{label: controls[owner].Label, anchor: controls[owner].anchor(), message: p.Message}
			}
			if v.Part != nil {
				line.label = strings.TrimSuffix(v.Part.Label+": "+line.label, ": ")
			}
			if owner < 0 || b.Whole.Refused {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Show sorts a part's problems into its own and those of the whole form.
func (b *BundleForm) Show(part *Form, problems []fault.Problem) {
	for _, p := range problems {
		sameField := func(other fault.Problem) bool { return other.Field == p.Field }
		switch {
		case !bundles.IsShared(p):
			part.Shown = append(part.Shown, p)
		case !slices.ContainsFunc(b.Whole.Shown, sameField):
			b.Whole.Shown = append(b.Whole.Shown, p)
		}
	}
}

// wiring says, for each field that takes another part's output, where that comes from.
func (b *BundleForm) wiring(v *Form) (sentences []string) {
	for _, link := range v.Submission.Wired {
		label := link.Field
		if i := slices.IndexFunc(v.Form.Fields, func(f forms.Field) bool { return f.Name == link.Field }); i >= 0 {
			label = v.Form.Fields[i].Label
		}
		if i := slices.IndexFunc(b.Parts, func(p bundles.PartSubmission) bool { return p.Resource == link.To }); i >= 0 {
			sentences = append(sentences, fmt.Sprintf(`"%s" is filled in from the part "%s".`, label, b.Parts[i].Label))
		}
	}
	return sentences
}

func (b *BundleForm) hasWiring() bool {
	return slices.ContainsFunc(b.Forms, func(v *Form) bool { return len(v.Submission.Wired) > 0 })
}

// keptNote says what a refused form still holds, going by a part that has lost a secret if there is one.
func (b *BundleForm) keptNote() string {
	dropped := func(in input) bool { return in.Dropped }
	i := slices.IndexFunc(b.Forms, func(v *Form) bool { return slices.ContainsFunc(v.valueInputs(), dropped) })
	return b.Forms[max(i, 0)].keptNote()
}
