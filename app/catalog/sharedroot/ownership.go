package sharedroot

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Ownership tells which of the root's objects belong to one entry. It is not safe for concurrent use.
type Ownership struct {
	shared *Map
	key    string
	// alone has the root with nothing in the map but the entry, once for each version of its values.
	alone []*tfmodule.Instance
	// without gives the root with all the other entries. That is costly, so it is made only when it is needed.
	without func() *tfmodule.Instance
	// modules holds the called modules that were loaded so far, by directory.
	modules map[string]*tfmodule.Module
}

// Ownership returns the Ownership of the entry with that key, for some versions of its values. It leaves out the versions that are
// absent or cannot be read.
func (m *Map) Ownership(key string, versions ...request.Content) *Ownership {
	o := &Ownership{shared: m, key: key, modules: map[string]*tfmodule.Module{}}
	o.without = sync.OnceValue(func() *tfmodule.Instance { return m.instance(cty.ObjectVal(m.neighbours(key))) })
	for i, content := range versions {
		if !content.Present || slices.Contains(versions[:i], content) {
			continue
		}
		if values, err := tfvars.Parse(m.File, []byte(content.Text)); err == nil {
			o.alone = append(o.alone, m.instance(only(key, values)))
		}
	}
	return o
}

// instance returns the root with the map holding entries.
func (m *Map) instance(entries cty.Value) *tfmodule.Instance {
	vars := m.rootValues(entries)
	return tfmodule.NewInstance(m.module, m.Workspace, func(v *tfmodule.Variable) cty.Value { return vars[v.Name] })
}

// Owns reports whether the entry makes an object: at some step of its address, the for_each has that key with the entry alone,
// and lacks it with all the others. Nothing is guessed from how a key is spelt, since other teams choose part of that.
func (o *Ownership) Owns(address string) bool {
	steps := tfmodule.ParseAddress(address)
	return slices.ContainsFunc(o.alone, func(alone *tfmodule.Instance) bool {
		return o.makes(steps, level{alone: alone, without: o.without})
	})
}

// OwnsAny reports whether the entry makes one of the objects. It tries first the addresses that have the entry's key in them,
// which spares a large root most of the work.
func (o *Ownership) OwnsAny(addresses []string) bool {
	ownsByKey := func(address string) bool { return strings.Contains(address, o.key) && o.Owns(address) }
	return slices.ContainsFunc(addresses, ownsByKey) || slices.ContainsFunc(addresses, o.Owns)
}

// level is one module on the way from the root to an object.
type level struct {
	// alone is the module's instance with only the entry in the map, and without gives that with only the other entries.
	alone   *tfmodule.Instance
	without func() *tfmodule.Instance
	// caller is the level above, and call is its block that calls this module. The root has neither.
	caller *level
	call   tfmodule.Block
}

// rootVariables names the root's variables that some of this module's expressions depend on.
func (l *level) rootVariables(exprs ...hcl.Expression) []string {
	names := l.alone.Module.VariablesRead(exprs...)
	if l.caller == nil {
		return names
	}
	return l.caller.rootVariables(l.call.ArgumentsFor(names)...)
}

// makes reports whether the entry makes the object that steps lead to from a module.
func (o *Ownership) makes(steps []tfmodule.Step, at level) bool {
	if len(steps) == 0 {
		return false
	}
	step, rest := steps[0], steps[1:]
	block := at.alone.Module.Block(step.Block)
	if step.Keyed && block.ForEach != nil {
		ours := at.alone.ForEach(step.Block)
		if _, inOurs := ours[step.Key]; !inOurs && ours != nil {
			return false // Most addresses end here, before the cost of all the other entries.
		}
		theirs := at.without().ForEach(step.Block)
		_, inTheirs := theirs[step.Key]
		bothKnown := ours != nil && theirs != nil
		if !inTheirs && (bothKnown || o.isOnlyEntrysKey(step, at.rootVariables(block.ForEach))) {
			return true
		}
	}
	called := o.module(block.Dir)
	if called == nil {
		// The module's code is not at hand, so the first key inside it has to decide.
		i := slices.IndexFunc(rest, func(s tfmodule.Step) bool { return s.Keyed })
		return i >= 0 && o.isOnlyEntrysKey(rest[i], at.rootVariables(slices.Collect(maps.Values(block.Arguments))...))
	}
	return o.makes(rest, level{
		alone:   at.alone.Enter(step, called),
		without: func() *tfmodule.Instance { return at.without().Enter(step, called) },
		caller:  &at,
		call:    block,
	})
}

// isOnlyEntrysKey decides where a block's instances cannot be worked out. They depend on those variables of the root.
// The step's key has to be the entry's, the map has to be one of the variables, and none of them may have that key otherwise.
func (o *Ownership) isOnlyEntrysKey(step tfmodule.Step, variables []string) bool {
	if step.Key != o.key || !slices.Contains(variables, o.shared.Variable) {
		return false
	}
	return !slices.ContainsFunc(variables, func(name string) bool { return hasKeyOrElement(o.without().Variable(name), o.key) })
}

func hasKeyOrElement(collection cty.Value, text string) bool {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return false
	}
	want := cty.StringVal(text)
	for key, element := range collection.Elements() {
		if key.RawEquals(want) || element.RawEquals(want) {
			return true
		}
	}
	return false
}

// module returns the module in dir, or nil for one that is not in the repo.
func (o *Ownership) module(dir string) *tfmodule.Module {
	if _, seen := o.modules[dir]; !seen && dir != "" {
		o.modules[dir], _ = tfmodule.Load(o.shared.repo, dir) // A root that cannot be read is never planned.
	}
	return o.modules[dir]
}
