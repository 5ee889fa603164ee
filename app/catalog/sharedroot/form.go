package sharedroot

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// SlotModule returns a module that has a variable for each attribute of an entry.
func (m *Map) SlotModule() *tfmodule.Module { return m.entry }

var readsAttribute = regexp.MustCompile(`\beach\.value\.([\w-]+)`)

// FormSlot describes the entry in that slot to its form. Its key is "" while the resource has none. It never fails.
func (m *Map) FormSlot(_ fs.FS, id request.ResourceID, at request.Slot, _ string) (forms.Slot, error) {
	key := at.Key
	identity := forms.PlacedIdentity(id, at.Placement)
	// An attribute that is no string only shares its name with a part of the identity.
	maps.DeleteFunc(identity, func(name string, _ cty.Value) bool {
		v := m.entry.Variable(name)
		return v == nil || v.Type != cty.String
	})
	slot := forms.Slot{
		Module:   m.entry,
		Identity: identity,
		// An entry that was written by hand may have another name than its key, and a new name would replace the real thing.
		IdentityOnlyWhenNew: true,
		Reference:           readsAttribute,
		Binding:             binding{shared: m, key: key},
	}
	if key != "" {
		slot.UniqueNames = []request.UniqueName{{Scope: request.KeyScope(m.Kind, m.Environment), Name: key}}
	}
	return slot, nil
}

// binding is the forms.Binding of one entry.
type binding struct {
	shared *Map
	key    string
}

func (b binding) Root([]string) forms.Root {
	m := b.shared
	root := tfmodule.Root{Dir: m.Dir, Module: m.module, Workspace: m.Workspace, Values: m.values}
	for _, sibling := range m.Siblings {
		root.Requested = append(root.Requested, sibling.Variable)
	}
	return forms.Root{Root: root, Filled: []string{m.Variable}}
}

// AllowedValues takes them from the root's rules on the map, with no entry of any shared map known.
func (b binding) AllowedValues(func() *tfmodule.Scope) map[string][]string {
	m := b.shared
	allowed := map[string][]string{}
	for path, values := range m.module.AllowedValues(m.requesterScope(cty.DynamicVal, nil)) {
		if attribute, inside := strings.CutPrefix(path, m.Variable+"."); inside {
			allowed[attribute] = values
		}
	}
	return allowed
}

func (b binding) JudgeRoot(values tfvars.Values, cancel <-chan struct{}) []forms.Ruling {
	return newEntryJudge(b.shared, b.key, values, cancel).judgeAll()
}

func (b binding) RuleField(variable string, rule tfmodule.Rule, fields []string) (string, bool) {
	if variable != b.shared.Variable {
		return "", false
	}
	for _, name := range rule.AttributesRead() {
		if slices.Contains(fields, name) {
			return name, true
		}
	}
	return "", true
}

// Render gives the entry's values alone. They get their place in the file when the entry is written.
func (binding) Render(_ request.Content, values tfvars.Values, _ []string) (request.Content, error) {
	return request.Holding(values.Text()), nil
}
