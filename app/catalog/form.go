package catalog

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/layout"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// Form is a kind as it is offered for one resource.
type Form struct {
	Kind     *Kind
	Resource request.ResourceID
	// NameField carries form.hcl's words for the name, which every form asks for.
	NameField Field
	Fields    []Field
	// Identity holds the values that the server sets, as far as the module declares them.
	Identity tfvars.Values

	platform tfvars.Values
}

// Form leaves off what the server and the platform team set, and whatever is secret. Fields come
// in form.hcl's order, then in the module's.
func (k *Kind) Form(repo fs.FS, id request.ResourceID) (*Form, error) {
	if k.Broken != nil {
		return nil, k.Broken
	}
	f := &Form{Kind: k, Resource: id, Identity: tfvars.Values{}}
	if err := f.loadPlatformValues(repo); err != nil {
		return nil, err
	}
	for name, value := range identity(id) {
		if k.module.variable(name) != nil {
			f.Identity[name] = value
		}
	}
	blocks := slices.Clone(k.form.Fields)
	for _, v := range k.module.variables {
		blocks = append(blocks, fieldBlock{Name: v.name})
	}
	nameBlock := fieldBlock{}
	if i := slices.IndexFunc(blocks, func(b fieldBlock) bool { return b.Name == "name" }); i >= 0 {
		nameBlock = blocks[i]
	}
	f.NameField = newField(&variable{name: "name", typ: cty.String, description: "Lower-case letters, digits and hyphens. It cannot be changed later."}, nameBlock)
	for _, block := range blocks {
		if f.refusal(block.Name) == "" && f.field(block.Name) == nil {
			f.Fields = append(f.Fields, newField(k.module.variable(block.Name), block))
		}
	}
	return f, nil
}

func (f *Form) loadPlatformValues(repo fs.FS) error {
	file := layout.PlatformValues(f.Resource.Environment, f.Kind.Name)
	src, err := readOptional(repo, file)
	if err != nil {
		return err
	}
	if f.platform, err = tfvars.Parse(file, src); err != nil {
		return err
	}
	for name := range f.platform {
		// The engine would only warn, and the variable that was meant would be open to requesters.
		if f.Kind.module.variable(name) == nil {
			return fmt.Errorf("%s sets %q, which %s does not declare", file, name, f.Kind.Dir)
		}
	}
	return nil
}

// refusal says why a requester may not set that variable, or "".
func (f *Form) refusal(name string) string {
	v := f.Kind.module.variable(name)
	_, byServer := identity(f.Resource)[name]
	_, byPlatform := f.platform[name]
	switch {
	case byServer:
		return "Sutler sets this from the request itself. Leave it out of the values."
	case v == nil:
		return "There is no such field. Check its spelling."
	case v.secret:
		return "This is a secret, which the server supplies. It is never taken from a request."
	case byPlatform || slices.Contains(f.Kind.form.Platform, name):
		return "The platform team sets this. Leave it out."
	}
	return ""
}

func (f *Form) field(name string) *Field {
	if i := slices.IndexFunc(f.Fields, func(field Field) bool { return field.Name == name }); i >= 0 {
		return &f.Fields[i]
	}
	return nil
}

// Render writes the resource's var file. base is the file as it stands, if there is one.
func (f *Form) Render(base request.Content, values tfvars.Values) (request.Content, error) {
	if !base.Present {
		base.Text = fmt.Sprintf("# Values for %s. Change them through Sutler.\n", f.Kind.Dir)
	}
	all := tfvars.Values{}
	order := []string{"name", "team", "environment"}
	for _, field := range f.Fields {
		order = append(order, field.Name)
	}
	for _, source := range []tfvars.Values{values, f.Identity} {
		for name, value := range source {
			all[name] = value
		}
	}
	text, err := tfvars.Write(base.Text, all, order)
	return request.Holding(text), err
}

// Effective gives the value of every field, and of nothing else, with defaults filled in.
func (f *Form) Effective(values tfvars.Values) tfvars.Values {
	effective := tfvars.Values{}
	for _, field := range f.Fields {
		if value := field.variable.orDefault(values[field.Name]); value != cty.NilVal {
			effective[field.Name] = value
		}
	}
	return effective
}

// IsSecret reports whether a variable is sensitive or ephemeral.
func (f *Form) IsSecret(name string) bool {
	v := f.Kind.module.variable(name)
	return v != nil && v.secret
}

// Secrets lists the texts that secret variables get from the repo, or from env as TF_VAR_*.
func (f *Form) Secrets(env map[string]string) []string {
	var texts []string
	for _, v := range f.Kind.module.variables {
		given := env["TF_VAR_"+v.name]
		structured, _ := parseLiteral(given)
		for _, value := range []cty.Value{v.fallback, f.platform[v.name], cty.StringVal(given), structured} {
			if !v.secret || value == cty.NilVal {
				continue
			}
			for _, leaf := range cty.DeepValues(value) {
				if !leaf.IsNull() && (leaf.Type() == cty.String || leaf.Type() == cty.Number) {
					texts = append(texts, plainText(leaf))
				}
			}
		}
	}
	return texts
}

// Refuses reports whether name is a variable that this form does not take, though another
// environment's may.
func (f *Form) Refuses(name string) bool {
	_, byPlatform := f.platform[name]
	return byPlatform && name != "name"
}
