package sharedroot

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// rootValues gives the values of the root's variables, with the map holding entries. Secrets are unknown.
func (m *Map) rootValues(entries cty.Value) map[string]cty.Value {
	vars := map[string]cty.Value{}
	for _, v := range m.module.Variables {
		switch {
		case v.Secret, v.Name == m.Variable && !entries.IsKnown():
			vars[v.Name] = cty.DynamicVal
		case v.Name == m.Variable:
			vars[v.Name] = v.Resolve(entries)
		default:
			vars[v.Name] = v.Resolve(m.values[v.Name])
		}
	}
	return vars
}

// scope returns the root's scope with the map holding entries, and with a budget of its own.
func (m *Map) scope(entries cty.Value, cancel <-chan struct{}) *tfmodule.Scope {
	return tfmodule.NewScope(m.module, m.rootValues(entries), tfmodule.NewBudget(cancel))
}

// requesterScope is scope for what a requester will read. The root's other shared maps are unknown in it.
func (m *Map) requesterScope(entries cty.Value, cancel <-chan struct{}) *tfmodule.Scope {
	s := m.scope(entries, cancel)
	for _, sibling := range m.Siblings {
		if sibling.Variable != m.Variable {
			s.Vars[sibling.Variable] = cty.DynamicVal
		}
	}
	return s
}

// neighbours returns the map's entries but the one with that key.
func (m *Map) neighbours(key string) map[string]cty.Value {
	entries := map[string]cty.Value{}
	maps.Copy(entries, m.Entries.Without(key)[m.Variable].AsValueMap())
	return entries
}

// only returns a map with nothing in it but one entry.
func only(key string, entry tfvars.Values) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{key: cty.ObjectVal(entry)})
}

// FailedRules says which of the root's rules the map fails as it stands.
func (m *Map) FailedRules() []string {
	whole := m.scope(cty.ObjectVal(m.neighbours("")), nil)
	var messages []string
	for _, v := range m.module.Variables {
		for _, rule := range v.Rules {
			if rule.Judge(whole) == tfmodule.Failed {
				messages = append(messages, rule.Place()+": "+whole.Text(rule.Message))
			}
		}
	}
	return messages
}
