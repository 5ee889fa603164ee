package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/usage"
)

// Kind is something on offer: a root module, and how to present it.
type Kind struct {
	Name        string
	Title       string
	Description string
	Icon        string
	// Teams and Environments limit who may ask for it, and where.
	Teams, Environments Only
	// CredentialsHint says where a team gets its own credentials for it, in the platform team's words. It may be "".
	CredentialsHint string
	// Dir is the module's directory in the repo.
	Dir string
	// Usage is nil when the module has no USAGE.md.tmpl.
	Usage *usage.Template
	// Broken says why the kind cannot be used. It is meant for the platform team.
	Broken error

	module *module
	form   formFile
}

// formFile is a module's form.hcl.
type formFile struct {
	Title       string `hcl:"title,optional"`
	Description string `hcl:"description,optional"`
	Icon        string `hcl:"icon,optional"`
	// Platform lists variables that are never asked for, whether or not the platform team sets them.
	Platform      []string           `hcl:"platform,optional"`
	HiddenOutputs []string           `hcl:"hidden_outputs,optional"`
	Unique        []uniqueBlock      `hcl:"unique,block"`
	Fields        []fieldBlock       `hcl:"field,block"`
	Consequences  []consequenceBlock `hcl:"consequence,block"`
}

type uniqueBlock struct {
	Scope string         `hcl:"scope,label"`
	Name  *hcl.Attribute `hcl:"name"`
}

type fieldBlock struct {
	Name        string         `hcl:"name,label"`
	Label       string         `hcl:"label,optional"`
	Help        string         `hcl:"help,optional"`
	Unit        string         `hcl:"unit,optional"`
	Placeholder string         `hcl:"placeholder,optional"`
	Multiline   bool           `hcl:"multiline,optional"`
	Choices     []Choice       `hcl:"choice,block"`
	Tidy        *hcl.Attribute `hcl:"tidy,optional"`
}

func (k *Kind) load(repo fs.FS) (err error) {
	if k.module, err = loadModule(repo, k.Dir); err != nil {
		return err
	}
	if err := k.loadForm(repo); err != nil {
		return err
	}
	file := path.Join(k.Dir, "USAGE.md.tmpl")
	src, err := readOptional(repo, file)
	if err == nil && src != nil {
		k.Usage, err = usage.Parse(file, string(src))
	}
	return err
}

func (k *Kind) loadForm(repo fs.FS) error {
	file := path.Join(k.Dir, "form.hcl")
	src, err := readOptional(repo, file)
	if err != nil {
		return err
	}
	if err := decodeFile(file, src, &k.form); err != nil {
		return err
	}
	k.Title, k.Description, k.Icon = cmp.Or(k.form.Title, k.Title), k.form.Description, k.form.Icon

	// A misspelt name here would put a platform variable on the form, or publish a hidden output.
	names := slices.Clone(k.form.Platform)
	for _, field := range k.form.Fields {
		names = append(names, field.Name)
		if field.Tidy != nil && !evaluable(field.Tidy.Expr) {
			return fmt.Errorf("%s: tidy calls a function that Sutler does not have", field.Tidy.Range)
		}
	}
	for _, name := range names {
		if name != "name" && k.module.variable(name) == nil {
			return fmt.Errorf("%s: the module has no variable %q", file, name)
		}
	}
	for _, name := range k.form.HiddenOutputs {
		if _, ok := k.module.outputs[name]; !ok {
			return fmt.Errorf("%s: the module has no output %q", file, name)
		}
	}
	for _, block := range k.form.Consequences {
		if block.Text == nil {
			return fmt.Errorf("%s: a consequence needs a text", file)
		}
		// A warning that can never be shown would be missed by nobody.
		for _, attr := range []*hcl.Attribute{block.When, block.Text} {
			if attr != nil && !k.module.computes(attr.Expr) {
				return fmt.Errorf("%s: this may use only the module's var.* and local.*, and the functions that Sutler has", attr.Range)
			}
		}
	}
	for _, unique := range k.form.Unique {
		if unique.Name == nil {
			return fmt.Errorf("%s: unique %q needs a name", file, unique.Scope)
		}
	}
	return nil
}

// Publishable leaves out the outputs that form.hcl hides.
func (k *Kind) Publishable(outputs []request.Output) []request.Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o request.Output) bool {
		return slices.Contains(k.form.HiddenOutputs, o.Name)
	})
}

// OutputHelp returns an output's description, if the module has one.
func (k *Kind) OutputHelp(name string) string {
	if k.module == nil {
		return ""
	}
	return k.module.outputs[name]
}

// readOptional returns nil for a file that is not there.
func readOptional(repo fs.FS, file string) ([]byte, error) {
	src, err := fs.ReadFile(repo, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return src, err
}

func sentenceCase(identifier string) string {
	words := []rune(strings.NewReplacer("_", " ", "-", " ").Replace(identifier))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}

// identity is the values that the server sets wherever a module declares them.
func identity(id request.ResourceID) map[string]cty.Value {
	return map[string]cty.Value{
		"name": cty.StringVal(id.Name), "team": cty.StringVal(id.Team), "environment": cty.StringVal(id.Environment),
	}
}
