package forms

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Scope returns the scope in which form.hcl and sutler.hcl see a resource with these values. Secrets are unknown in it.
func (f *Form) Scope(values tfvars.Values) *tfmodule.Scope {
	return f.scope(values, nil, tfmodule.NewBudget(f.Cancel))
}

// scope is Scope with a given budget, and with the fields that have problems unknown too.
func (f *Form) scope(values tfvars.Values, problems []fault.Problem, budget *tfmodule.Budget) *tfmodule.Scope {
	given := f.withIdentity(values)
	for name, value := range f.slot.Platform {
		if !isIdentity(name) {
			given[name] = value
		}
	}
	vars := tfvars.Values{}
	if !f.standalone {
		vars = Identity(f.Resource)
	}
	for _, v := range f.slot.Module.Variables {
		hidden := v.Secret && !f.standalone
		if hidden || hasProblem(problems, v.Name) || f.awaits(v.Name) {
			vars[v.Name] = cty.DynamicVal
		} else {
			vars[v.Name] = v.Resolve(given[v.Name])
		}
	}
	return tfmodule.NewScope(f.slot.Module, vars, budget)
}

// platformScope returns a scope in which all that a requester answers is unknown.
func (f *Form) platformScope() *tfmodule.Scope {
	s := f.Scope(nil)
	for name := range s.Vars {
		if f.whyNotAsked(name) == "" {
			s.Vars[name] = cty.DynamicVal
		}
	}
	return s
}

// withoutSecrets returns the scope for a message. Only a standalone form has secrets in its scope to take out.
func (f *Form) withoutSecrets(s *tfmodule.Scope) *tfmodule.Scope {
	if !f.standalone {
		return s
	}
	vars := maps.Clone(s.Vars)
	for name := range vars {
		if f.IsSecret(name) {
			vars[name] = cty.DynamicVal
		}
	}
	return tfmodule.NewScope(f.slot.Module, vars, s.Budget)
}

// withIdentity returns a copy of values with what the server sets.
func (f *Form) withIdentity(values tfvars.Values) tfvars.Values {
	all := tfvars.Values{}
	maps.Copy(all, values)
	if !f.Existing || !f.slot.IdentityOnlyWhenNew {
		maps.Copy(all, f.Identity)
	}
	return all
}

// Render writes what the resource's slot is to hold. base is what it holds now, if anything, and its notes stay.
func (f *Form) Render(base request.Content, values tfvars.Values) (request.Content, error) {
	content, err := f.slot.Binding.Render(base, f.withIdentity(values), slices.Concat(identityNames, f.fieldNames()))
	return content.WithNotesOf(base), err
}

// Effective gives the value of every field that is no secret, and of nothing else, with defaults filled in.
func (f *Form) Effective(values tfvars.Values) tfvars.Values {
	effective := tfvars.Values{}
	for _, field := range f.Fields {
		if value := field.variable.OrDefault(values[field.Name]); value != cty.NilVal && !field.Secret {
			effective[field.Name] = value
		}
	}
	return effective
}

// Filled returns base with each of the form's fields as Start has it. What the form does not ask for stays.
func (f *Form) Filled(base tfvars.Values) tfvars.Values {
	if f.Start == nil {
		return base
	}
	values := tfvars.Values{}
	maps.Copy(values, base)
	for _, field := range f.Fields {
		delete(values, field.Name)
		if value := f.Start[field.Name]; value != cty.NilVal {
			values[field.Name] = value
		}
	}
	return values
}

// ValueFaults says what is wrong with values that are in the repo, apart from the rules: what the engine would drop in silence or
// refuse, and what must not be committed.
func (f *Form) ValueFaults(values tfvars.Values) []string {
	var misfits []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if message := misfit(f.slot.Module.Variable(name), values[name]); message != "" {
			misfits = append(misfits, name+": "+message)
		}
	}
	return misfits
}

func misfit(v *tfmodule.Variable, value cty.Value) string {
	if v == nil {
		return "There is no such field. Check its spelling."
	}
	if v.Secret {
		return "This is a secret, which belongs in the server's credentials, or in a secret field of the form."
	}
	if _, err := plainField(v).conform(value); err != nil {
		return sentence(err)
	}
	// The engine does not forgive what conform does, such as "yes" for true.
	if _, err := v.Convert(value); err != nil {
		return sentence(err)
	}
	return ""
}
