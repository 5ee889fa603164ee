package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Unsupplied lists the variables that have no default, and that neither the form nor the repo gives a value. Only the
// server's credentials can then, as TF_VAR_*.
func (f *Form) Unsupplied() (names []string) {
	m, committed := f.root()
	for _, v := range m.variables {
		_, set := committed[v.name]
		asked := f.Shared == nil && (f.field(v.name) != nil || isIdentity(v.name)) || f.Shared != nil && v.name == f.Shared.Variable
		if v.required() && !set && !asked && !v.secret {
			names = append(names, v.name)
		}
	}
	return names
}

// Unanswerable lists the attributes that an entry has to have, and that form.hcl keeps off the form.
func (f *Form) Unanswerable() (names []string) {
	for _, v := range f.module.variables {
		if f.Shared != nil && v.required() && f.field(v.name) == nil && !f.setByServer(v.name) {
			names = append(names, v.name)
		}
	}
	return names
}

// Misfits says what is wrong with values that are in the repo, apart from the rules: what the engine would drop in silence or
// refuse, and what must not be committed.
func (f *Form) Misfits(values tfvars.Values) (misfits []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch v := f.module.variable(name); {
		case v == nil:
			misfits = append(misfits, fmt.Sprintf("%s: There is no such field. Check its spelling.", name))
		case v.secret:
			misfits = append(misfits, fmt.Sprintf("%s: This is a secret, which belongs in the server's credentials.", name))
		default:
			_, err := hints{}.field(v, name, depth{}).conform(values[name])
			if err == nil {
				_, err = v.convert(values[name])
			}
			if err != nil {
				misfits = append(misfits, name+": "+problemAt(name, err).Message)
			}
		}
	}
	return misfits
}

// FailedRules says which of the root's rules the map fails as it stands.
func (s *Shared) FailedRules() (messages []string) {
	whole := s.scope("", cty.NilVal, true)
	for _, v := range s.module.variables {
		for _, r := range v.rules {
			if r.judge(whole) == failed {
				messages = append(messages, fmt.Sprintf("%s:%d: %s", r.Place.Filename, r.Place.Start.Line, whole.says(r.Message)))
			}
		}
	}
	return messages
}
