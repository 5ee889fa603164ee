package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// reads collects the variables that exprs read, also by way of locals and of what decides other blocks' instances.
func (m *module) reads(exprs ...hcl.Expression) (variables []string) {
	seen := map[string]bool{}
	for i := 0; i < len(exprs); i++ {
		for _, traversal := range exprs[i].Variables() {
			address := addressOf(traversal)
			if seen[address] {
				continue
			}
			seen[address] = true
			switch root, name := reference(traversal); {
			case root == "var":
				variables = append(variables, name)
			case root == "local" && m.locals[name] != nil:
				exprs = append(exprs, m.locals[name])
			default:
				exprs = append(exprs, m.blocks[address].feeds()...)
			}
		}
	}
	return variables
}

// step is a module call or a resource in an object's address. Its key is "" unless keyed.
type step struct {
	block, key string
	keyed      bool
}

// stepsOf is nil for what is no address.
func stepsOf(address string) (steps []step) {
	traversal, diags := bounded.ParseTraversal(address)
	for len(traversal) > 1 && !diags.HasErrors() {
		next := step{block: addressOf(traversal)}
		traversal = traversal[min(strings.Count(next.block, ".")+1, len(traversal)):]
		if len(traversal) > 0 {
			if index, has := traversal[0].(hcl.TraverseIndex); has {
				if traversal, next.keyed = traversal[1:], index.Key.Type() == cty.String; next.keyed {
					next.key = index.Key.AsString()
				}
			}
		}
		if steps = append(steps, next); len(traversal) > 0 {
			attr, _ := traversal[0].(hcl.TraverseAttr)
			traversal[0] = hcl.TraverseRoot{Name: attr.Name}
		}
	}
	return steps
}

// Holding is an entry with some versions of its values. It is not safe for concurrent use.
type Holding struct {
	shared *Shared
	key    string
	// alone has the root with nothing in the map but one version of the entry, and without has it with all the other entries.
	alone   []*frame
	without func() *frame
	modules map[string]*module
}

// Holding takes the versions that are present and can be read.
func (s *Shared) Holding(key string, versions ...request.Content) *Holding {
	root := func(entry cty.Value, others bool) *frame {
		vars := s.scope(key, entry, others).vars
		return newFrame(s.module, cty.StringVal(cmp.Or(s.Workspace, "default")), func(v *variable) cty.Value { return vars[v.name] })
	}
	h := &Holding{shared: s, key: key, without: sync.OnceValue(func() *frame { return root(cty.NilVal, true) }), modules: map[string]*module{}}
	for i, version := range versions {
		if values, err := tfvars.Parse(s.File, []byte(version.Text)); err == nil && version.Present && !slices.Contains(versions[:i], version) {
			h.alone = append(h.alone, root(cty.ObjectVal(values), false))
		}
	}
	return h
}

// Owns reports whether the entry makes an object: at some step of its address, the for_each has that key with the entry alone,
// and lacks it with all the others. Nothing is guessed from how a key is spelt, since other teams choose part of that.
func (h *Holding) Owns(address string) bool {
	steps := stepsOf(address)
	return slices.ContainsFunc(h.alone, func(alone *frame) bool {
		return h.makes(steps, alone, h.without, func(variables []string) []string { return variables })
	})
}

// OwnsAny tries first the addresses that have the entry's key in them, which spares a large root most of the work.
func (h *Holding) OwnsAny(addresses []string) bool {
	return slices.ContainsFunc(addresses, func(a string) bool { return strings.Contains(a, h.key) && h.Owns(a) }) || slices.ContainsFunc(addresses, h.Owns)
}

// makes follows steps from one module. origins gives the root's variables that some of this module's come from.
func (h *Holding) makes(steps []step, alone *frame, without func() *frame, origins func([]string) []string) bool {
	if len(steps) == 0 {
		return false
	}
	m, at := alone.module, steps[0]
	block := m.blocks[at.block]
	if at.keyed && block.forEach != nil {
		ours := alone.instances(at.block)
		if _, inOurs := ours[at.key]; !inOurs && ours != nil {
			return false // Most addresses end here, before the cost of all the other entries.
		}
		theirs := without().instances(at.block)
		switch _, inTheirs := theirs[at.key]; {
		case inTheirs:
		case ours != nil && theirs != nil:
			return true
		case h.namesOnlyEntry(at, origins(m.reads(block.forEach))):
			return true
		}
	}
	inner := h.module(block.dir)
	if inner == nil {
		i := slices.IndexFunc(steps[1:], func(s step) bool { return s.keyed })
		return i >= 0 && h.namesOnlyEntry(steps[1+i], origins(m.reads(slices.Collect(maps.Values(block.arguments))...)))
	}
	theirs := func() *frame { return without().enter(at.block, at.key, inner) }
	return h.makes(steps[1:], alone.enter(at.block, at.key, inner), theirs, func(variables []string) []string {
		var arguments []hcl.Expression
		for _, name := range variables {
			if argument := block.arguments[name]; argument != nil {
				arguments = append(arguments, argument)
			}
		}
		return origins(m.reads(arguments...))
	})
}

// namesOnlyEntry decides where the instances cannot be worked out. variables are those of the root that they depend on.
func (h *Holding) namesOnlyEntry(at step, variables []string) bool {
	return at.key == h.key && slices.Contains(variables, h.shared.Variable) && !slices.ContainsFunc(variables, func(name string) bool {
		value := h.without().lookUp("var." + name)
		if !value.IsKnown() || value.IsNull() || !value.CanIterateElements() {
			return false
		}
		for key, element := range value.Elements() {
			if want := cty.StringVal(h.key); key.RawEquals(want) || element.RawEquals(want) {
				return true
			}
		}
		return false
	})
}

// module is nil for one that is not in the repo.
func (h *Holding) module(dir string) *module {
	if _, seen := h.modules[dir]; !seen && dir != "" {
		h.modules[dir], _ = loadModule(h.shared.repo, dir) // A root that cannot be read is never planned.
	}
	return h.modules[dir]
}
