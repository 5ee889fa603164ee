package forms

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// A secret field is on the form like any other, but its answer is never among the values, and no input shows it.
// Check returns it in Verdict.Secrets, and the caller stores it.

// shortestSecret is the least that can be told from other text, and so be removed from a log.
const shortestSecret = 4

// secretField leaves out the variable's default, which is as secret as an answer.
func (f *Form) secretField(v *tfmodule.Variable) Field {
	bare := &tfmodule.Variable{Name: v.Name, Description: v.Description, Type: cty.String, Nullable: !v.Required()}
	if !v.Required() {
		bare.Default = cty.NullVal(cty.String)
	}
	field := fieldBuilder{blocks: f.file.Fields}.build(bare, v.Name, depth{})
	field.Secret, field.Control = true, SecretControl
	return field
}

// Multiline reports whether form.hcl asks for a box with several lines.
func (f Field) Multiline() bool { return f.block.Multiline }

// SecretFields lists the fields whose answer is a secret.
func (f *Form) SecretFields() []Field {
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return !field.Secret })
}

// secretInput is always empty. Leaving it so keeps the stored secret, unless the person chooses to remove that.
func (f *Form) secretInput(field Field, typed Typed) Input {
	_, stored := f.StoredSecrets[field.Name]
	in := Input{Field: field, Key: field.Name, Blanks: []Blank{LeftOut}, Blank: LeftOut, Stored: stored}
	in.Required = field.Required && !stored
	in.Folded = field.Folded && !stored
	if stored && !field.Required {
		in.Blanks = append(in.Blanks, Null)
		if Blank(typed[field.Name+BlankSuffix]) == Null {
			in.Blank = Null
		}
	}
	in.Dropped = strings.TrimSpace(typed[field.Name]) != ""
	in.touched = in.Dropped || in.Blank == Null
	return in
}

// SecretsTyped names the secret fields for which something was typed.
func (f *Form) SecretsTyped(typed Typed) (names []string) {
	for _, field := range f.SecretFields() {
		if f.secretInput(field, typed).Dropped {
			names = append(names, field.Name)
		}
	}
	return names
}

// takeSecret reads the answer to a secret field. No message quotes it.
func (c *checker) takeSecret(field Field, answers Answers) {
	text, remove, err := secretIn(answers, field.Name)
	if err != nil {
		c.complain(field.Name, sentence(err))
		return
	}
	if text == "" && !remove {
		return
	}
	if !remove {
		c.checkSecret(field, text)
	}
	if hasProblem(c.Problems, field.Name) {
		return
	}
	if c.Secrets == nil {
		c.Secrets = map[string]string{}
	}
	c.Secrets[field.Name] = text
}

// secretIn returns "" for an answer that gives no new secret.
func secretIn(answers Answers, name string) (text string, remove bool, err error) {
	switch given := answers.(type) {
	case Preset:
		return secretIn(given.Answers, name)
	case Typed:
		text = TypedSecret(given[name])
		return text, text == "" && Blank(given[name+BlankSuffix]) == Null, nil
	case JSON:
		var value *string
		if json.Unmarshal(given[name], &value) != nil {
			return "", false, errors.New("a secret has to be a JSON string")
		}
		if value == nil {
			return "", true, nil
		}
		return *value, false, nil
	}
	return "", false, nil
}

// TypedSecret drops the spaces that come with pasting one line. Several lines, such as a key, only lose their carriage returns.
func TypedSecret(text string) string {
	if trimmed := strings.TrimSpace(text); !strings.Contains(trimmed, "\n") {
		return trimmed
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func (c *checker) checkSecret(field Field, text string) {
	switch {
	case len(text) > MaxAnswer:
		c.complain(field.Name, sentence(errTooLong))
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		c.complain(field.Name, "This is not text. Encode it first, for example in base64.")
	case len(strings.TrimSpace(text)) < shortestSecret:
		c.complain(field.Name, fmt.Sprintf("A secret needs at least %d characters.", shortestSecret))
	}
}

// checkSecretRules judges the module's rules on each new secret. The message is worked out without the secret.
func (c *checker) checkSecretRules() {
	for _, field := range c.form.SecretFields() {
		text := c.Secrets[field.Name]
		if text == "" {
			continue
		}
		with := c.scope()
		with.Vars[field.Name] = cty.StringVal(text)
		for _, rule := range c.form.slot.Module.Variable(field.Name).Rules {
			if rule.Judge(with) == tfmodule.Failed {
				c.complain(field.Name, Ruling{Message: c.scope().Text(rule.Message)}.reason())
			}
		}
	}
}

// secretSchema describes a secret field. An empty string keeps the stored secret, and null removes it.
func secretSchema(field Field, plain *Schema) *Schema {
	s := &Schema{Title: plain.Title, Description: plain.Description, Type: SchemaTypes{"string", "null"}, WriteOnly: true}
	if field.Required {
		s.refuseNull()
	}
	return s
}

// Rotations returns the variable that a rotation counts up, and its value. The name is "" if the kind has no rotation.
func (f *Form) Rotations(values tfvars.Values) (name string, count cty.Value) {
	v := f.slot.Module.Variable(f.file.RotateWith)
	if v == nil {
		return "", cty.NilVal
	}
	count = v.Resolve(values[v.Name])
	if !count.IsKnown() || count.IsNull() {
		count = cty.Zero
	}
	return v.Name, count
}

// Rotate counts the rotation up in values. It reports false if that would have no effect.
func (f *Form) Rotate(values tfvars.Values) bool {
	name, count := f.Rotations(values)
	if _, fixed := f.slot.Platform[name]; name == "" || fixed {
		return false
	}
	values[name] = count.Add(cty.NumberIntVal(1))
	return true
}
