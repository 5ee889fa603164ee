package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Form is a kind as it is offered for one resource.
type Form struct {
	Kind     *Kind
	Resource request.ResourceID
	// Shared is the map that the resource is an entry of, or nil if it has a file of its own.
	Shared *Shared
	// NameField carries form.hcl's words for the name, which every form asks for.
	NameField Field
	Fields    []Field
	// Identity holds the values that the server sets, as far as the module declares them.
	Identity tfvars.Values
	// Existing is true once the resource has been created. The caller sets it.
	Existing bool
	// Start, which the caller may set, holds values from elsewhere that the form is filled with.
	Start tfvars.Values
	// Cancel, which the caller may set to its context's Done, ends all evaluation. What was cut short counts as past its limit.
	Cancel <-chan struct{}

	// module has a variable for each attribute of a shared map's entries.
	module   *module
	dir, key string
	platform tfvars.Values
	// alone is true for a module outside any repo, whose form asks for every variable.
	alone bool
}

// Form leaves off what the server and the platform team set, and whatever is secret. Fields come
// in form.hcl's order, then in the module's. key is that of the resource's entry, if it is one.
func (k *Kind) Form(repo fs.FS, id request.ResourceID, key string) (*Form, error) {
	f := &Form{Kind: k, Resource: id, Identity: tfvars.Values{}, module: k.module, dir: k.Dir, key: key}
	if err := k.Fault(id.Environment); err != nil {
		return nil, err
	}
	if f.Shared = k.Shared[id.Environment]; f.Shared != nil {
		f.module, f.dir = f.Shared.entry, f.Shared.Dir
	} else if err := f.loadPlatformValues(repo); err != nil {
		return nil, err
	}
	for name, value := range identity(id) {
		if f.setByServer(name) && f.module.variable(name) != nil {
			f.Identity[name] = value
		}
	}
	f.addFields()
	return f, nil
}

// ModuleForm is the form of the module in dir, with nothing set by a server or a platform team.
func ModuleForm(files fs.FS, dir string) (*Form, error) {
	k := &Kind{Dir: dir}
	if err := k.load(files); err != nil {
		return nil, err
	}
	f := &Form{Kind: k, module: k.module, dir: dir, alone: true}
	f.addFields()
	return f, nil
}

func (f *Form) addFields() {
	h := hints{blocks: f.Kind.form.Fields, menus: f.menus()}
	f.NameField = hints{blocks: h.blocks}.field(&variable{
		name: "name", typ: cty.String, description: "Lower-case letters, digits and hyphens. It cannot be changed later.",
	}, "name", depth{})
	var names []string
	for _, block := range h.blocks {
		names = append(names, block.Name)
	}
	for _, v := range f.module.variables {
		names = append(names, v.name)
	}
	for _, name := range names {
		if f.refusal(name) == "" && f.field(name) == nil {
			field := h.field(f.module.variable(name), name, depth{})
			field.narrow(f.Resource.Environment)
			f.Fields = append(f.Fields, field)
		}
	}
	fold(f.Fields)
}

// menus are worked out with nothing known of the requester's answers.
func (f *Form) menus() map[string][]Choice {
	if f.Shared == nil {
		return findMenus(f.module, f.platformScope())
	}
	menus := map[string][]Choice{}
	for path, choices := range findMenus(f.Shared.module, f.Shared.discreet("", cty.DynamicVal)) {
		if attribute, inside := strings.CutPrefix(path, f.Shared.Variable+"."); inside {
			menus[attribute] = choices
		}
	}
	return menus
}

// platformScope knows nothing that a requester answers.
func (f *Form) platformScope() *scope {
	s := f.scope(Verdict{})
	for name := range s.vars {
		if f.refusal(name) == "" {
			s.vars[name] = cty.DynamicVal
		}
	}
	return s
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
		if f.module.variable(name) == nil {
			return fmt.Errorf("%s sets %q, which %s does not declare", file, name, f.Kind.Dir)
		}
	}
	return nil
}

// setByServer is false for an attribute that only shares its name with a part of the identity.
func (f *Form) setByServer(name string) bool {
	v := f.module.variable(name)
	return !f.alone && isIdentity(name) && (f.Shared == nil || v == nil || v.typ == cty.String)
}

// refusal says why a requester may not set that variable, or "".
func (f *Form) refusal(name string) string {
	v := f.module.variable(name)
	_, byPlatform := f.platform[name]
	switch {
	case f.setByServer(name):
		return "Sutler sets this from the request itself. Leave it out of the values."
	case v == nil:
		return "There is no such field. Check its spelling."
	case f.alone:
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

func (f *Form) locks(field Field) bool { return f.Existing && field.block.Fixed }

// Presets lists form.hcl's presets.
func (f *Form) Presets() []PresetBlock { return f.Kind.form.Presets }

// complete adds the identity to a resource's values. An entry gets it only when it is made: one that was written by
// hand may have another name than its key, and a new name would replace the real thing.
func (f *Form) complete(values tfvars.Values) tfvars.Values {
	all := tfvars.Values{}
	if maps.Copy(all, values); f.Shared == nil || !f.Existing {
		maps.Copy(all, f.Identity)
	}
	return all
}

func (f *Form) scope(v Verdict) *scope {
	vars, given := map[string]cty.Value{}, f.complete(v.Values)
	if !f.alone {
		vars = identity(f.Resource)
	}
	for name, value := range f.platform {
		if !isIdentity(name) {
			given[name] = value
		}
	}
	for _, variable := range f.module.variables {
		if vars[variable.name] = cty.DynamicVal; (f.alone || !variable.secret) && !v.faulty(variable.name) {
			vars[variable.name] = variable.resolve(given[variable.name])
		}
	}
	return newScope(f.module, vars).within(v.budget, f.Cancel)
}

// withoutSecrets is the scope for a message.
func (f *Form) withoutSecrets(s *scope) *scope {
	if !f.alone {
		return s
	}
	vars := maps.Clone(s.vars)
	for name := range vars {
		if f.IsSecret(name) {
			vars[name] = cty.DynamicVal
		}
	}
	return newScope(f.module, vars)
}

// Render writes what the resource's slot is to hold. base is what it holds now, if anything.
func (f *Form) Render(base request.Content, values tfvars.Values) (request.Content, error) {
	if f.Shared != nil {
		return request.Holding(f.complete(values).Text()), nil
	}
	if !base.Present {
		base.Text = fmt.Sprintf("# Values for %s. Change them through Sutler.\n", f.Kind.Dir)
	}
	order := []string{"name", "team", "environment"}
	for _, field := range f.Fields {
		order = append(order, field.Name)
	}
	text, err := tfvars.Write(base.Text, f.complete(values), order)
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
