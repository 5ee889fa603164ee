package forms

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func (f *Form) root() *Root { return new(f.slot.Binding.Root(f.fieldNames())) }

// ReadCode finds the code of the resource's root.
func (f *Form) ReadCode(repo fs.FS) (*tfmodule.Code, error) { return f.root().ReadCode(repo) }

// RootVariable is a variable of the root module that the engine is run on.
type RootVariable struct {
	Name                string
	Required, Ephemeral bool
	// InFiles is true if a var file of the platform team sets it, and Null if that value is null.
	InFiles, Null bool
}

// RootVariables lists the variables of the resource's root, in the module's order.
func (f *Form) RootVariables() []RootVariable {
	root := f.root()
	var list []RootVariable
	for _, v := range root.Module.Variables {
		value, set := root.Values[v.Name]
		list = append(list, RootVariable{
			Name: v.Name, Required: v.Required(), Ephemeral: v.Ephemeral, InFiles: set, Null: set && value.IsNull(),
		})
	}
	return list
}

// Unsupplied lists the root's variables that have no default, and that neither the form nor the repo gives a value. Only the
// server's credentials can then, as TF_VAR_*.
func (f *Form) Unsupplied() []string {
	root := f.root()
	var names []string
	for _, v := range root.Module.Variables {
		_, inFiles := root.Values[v.Name]
		supplied := inFiles || slices.Contains(root.Filled, v.Name)
		if v.Required() && !supplied && !v.Secret {
			names = append(names, v.Name)
		}
	}
	return names
}

// Unanswerable lists the values that the slot has to hold, and that form.hcl keeps off the form. It leaves out the root's own
// variables, which can get a value in other ways; see Unsupplied.
func (f *Form) Unanswerable() []string {
	root := f.root()
	var names []string
	for _, v := range f.slot.Module.Variables {
		supplied := f.hasField(v.Name) || f.setByServer(v.Name)
		if v.Required() && !supplied && !slices.Contains(root.Module.Variables, v) {
			names = append(names, v.Name)
		}
	}
	return names
}

// Secrets lists the texts that the root's secret variables get from the repo, or from env as TF_VAR_*.
func (f *Form) Secrets(env map[string]string) []string {
	root := f.root()
	var texts []string
	for _, v := range root.Module.Variables {
		if !v.Secret {
			continue
		}
		given := env["TF_VAR_"+v.Name]
		structured, _ := parseLiteral(given) // It is cty.NilVal for plain text.
		for _, value := range []cty.Value{v.Default, root.Values[v.Name], cty.StringVal(given), structured} {
			texts = append(texts, stringsAndNumbers(value)...)
		}
	}
	return texts
}

// stringsAndNumbers lists those at any depth of a value, which may be cty.NilVal.
func stringsAndNumbers(value cty.Value) []string {
	if value == cty.NilVal {
		return nil
	}
	var texts []string
	for _, leaf := range cty.DeepValues(value) {
		if !leaf.IsNull() && (leaf.Type() == cty.String || leaf.Type() == cty.Number) {
			texts = append(texts, ctyval.Text(leaf))
		}
	}
	return texts
}

// Blame finds the field that one of the engine's errors is about, from its detail and the code that it quotes, or "". harmless
// reports that the error is one of the root's own rules, in words that quote no value.
func (f *Form) Blame(detail, code string) (field string, harmless bool) {
	root := f.root()
	for _, v := range root.Module.Variables {
		for _, rule := range v.Rules {
			if !root.Reports(detail, rule) {
				continue
			}
			if field, ok := f.slot.Binding.RuleField(v.Name, rule, f.fieldNames()); ok {
				return field, rule.ConstantMessage() != ""
			}
		}
	}
	return f.onlyFieldIn(code), false
}

// onlyFieldIn names the field that a piece of the root's code reads. It is "" if that reads none, or several.
func (f *Form) onlyFieldIn(code string) string {
	only := ""
	for _, match := range f.slot.Reference.FindAllStringSubmatch(code, -1) {
		name := match[1]
		if !f.hasField(name) {
			continue
		}
		if only != "" && only != name {
			return ""
		}
		only = name
	}
	return only
}

// MisreadDefaults names the fields that values leaves out, and for which the engine took something else than the default
// that the form shows.
// planned holds the variables of the engine's plan, so this is for a slot whose values are the root's variables.
func (f *Form) MisreadDefaults(values tfvars.Values, planned map[string]json.RawMessage) []string {
	var names []string
	for _, field := range f.Fields {
		_, set := values[field.Name]
		text, inPlan := planned[field.Name]
		if set || !inPlan || field.Secret {
			continue
		}
		if !readsAsDefault(field.variable, text) && !readsAsDefault(field.variable, withLF(text)) {
			names = append(names, field.Name)
		}
	}
	return names
}

// withLF takes out of JSON the line ends that eol=crlf gives a default which is written as a heredoc.
func withLF(text json.RawMessage) json.RawMessage {
	return bytes.ReplaceAll(text, []byte(`\r\n`), []byte(`\n`))
}

// readsAsDefault reports whether a value from a plan is the variable's default. It converts both first, since a plan holds each
// value as it was given.
func readsAsDefault(v *tfmodule.Variable, planned json.RawMessage) bool {
	var given ctyjson.SimpleJSONValue
	if err := given.UnmarshalJSON(planned); err != nil {
		return false
	}
	read, shown := v.Resolve(given.Value), v.Resolve(cty.NilVal)
	return read.IsWhollyKnown() && shown.IsWhollyKnown() && tfvars.Same(read, shown)
}
