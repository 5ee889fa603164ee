package platform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// Root is everything that drives one state, apart from the resource's own values.
type Root struct {
	Form        *catalog.Form
	Environment *settings.Environment
	// From is the commit that it was gathered from.
	From *Snapshot
	// Layout's Files lack the resource's own values.
	slot.Layout
	// Slot answers what depends on the kind of slot.
	Slot slot.Root
	// Code is where its modules lie.
	Code *tfmodule.Code
	// Reach says how the code would call out of the host without any provider, or is "".
	Reach string

	at request.Slot
}

// Root gathers a resource's root. Only these files reach the engine, so whatever can affect a plan
// is covered by Inputs. Its error is for the platform team to fix.
func (s *Snapshot) Root(id request.ResourceID, at request.Slot, rootID request.RootID) (*Root, error) {
	form, err := s.Form(id, at)
	if err != nil {
		return nil, err
	}
	code, err := form.ReadCode(s.Files)
	if err != nil {
		return nil, err
	}
	root := &Root{
		Form: form, Environment: s.Catalog.Environment(id.Environment), From: s,
		Slot: SlotRoot(form, at, rootID), Code: code, Reach: code.Reach, at: at,
	}
	root.Layout, err = root.Slot.Gather(s.Files, code, s.builtInState)
	if err != nil {
		return nil, err
	}
	if err := root.confineToTarget(); err != nil {
		return nil, err
	}
	root.Protected = form.Kind.UsesSecrets()
	for _, v := range form.RootVariables() {
		root.Variables = append(root.Variables, runner.Variable(v))
	}
	return root, nil
}

// Objects tells which of the root's objects the resource makes with any of those values.
func (r *Root) Objects(versions ...request.Content) slot.Objects {
	return r.From.Objects(r.Form.Resource, r.at, versions...)
}

// Inputs digests the root's files and its backend, less what neighbours change.
func (r *Root) Inputs(ring *keys.Ring) string {
	parts := []string{r.Dir, r.State}
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		content, replaced := r.Sealed[path]
		if !replaced {
			content = string(r.Files[path].Content)
		}
		parts = append(parts, path, strconv.FormatBool(r.Files[path].Executable), content)
	}
	return ring.Digest("inputs", append(parts, r.SealedAlso...)...)
}

// SameAs reports whether two gatherings of one root have the same inputs, and the same values for every other resource in it.
func (r *Root) SameAs(ring *keys.Ring, other *Root) bool {
	return r.Inputs(ring) == other.Inputs(ring) && r.Slot.SameNeighbours(other.Slot)
}

// BuiltInState reports whether the root's state is in Sutler's own backend.
func (r *Root) BuiltInState() bool { return r.State == "" }

// BackendDigest digests where the root's state is kept.
func (r *Root) BackendDigest(ring *keys.Ring) string {
	parts := []string{r.State}
	if r.BuiltInState() {
		parts = append(parts, r.BuiltInKey...)
	}
	return ring.Digest("backend", parts...)
}

// WithValues returns the work directory with the slot holding values.
func (r *Root) WithValues(values request.Content) (runner.Spec, error) {
	file, err := Edited(r.From.Files, r.at, values)
	if err != nil {
		return runner.Spec{}, err
	}
	return r.checkedOut(file), nil
}

// AsCommitted returns the work directory with the slot as git has it.
func (r *Root) AsCommitted() (runner.Spec, error) {
	file, err := slot.ReadFile(r.From.Files, r.at.File)
	if err != nil {
		return runner.Spec{}, err
	}
	return r.checkedOut(file), nil
}

// checkedOut adds the slot's file, and gives every file the line ends that it would have in a checkout.
func (r *Root) checkedOut(file request.Content) runner.Spec {
	spec := r.Spec
	spec.Files = maps.Clone(r.Files)
	spec.Files[r.at.File] = runner.File{Content: []byte(file.Text)}
	attributes := gitrepo.ReadAttributes(r.From.Files)
	for name, laid := range spec.Files {
		laid.Content = attributes.CheckedOut(name, laid.Content)
		spec.Files[name] = laid
	}
	return spec
}

// ErrAppliedElsewhere completes a sentence that starts with a root's directory.
var ErrAppliedElsewhere = errors.New("has an external applier, so Sutler runs no engine on it")

// Engine picks from the installed engines the one for this root. Where none meets its required_version, the
// server's own gets to say so.
func (r *Root) Engine(installed *runner.Runner) (*runner.Runner, error) {
	if !r.From.RunsEngine(r.Form.Resource) {
		return nil, fmt.Errorf("%s %w", r.Dir, ErrAppliedElsewhere)
	}
	meetsBoth := func(command, version string) bool {
		return r.Pinned.Accepts(command, version) && r.Preferred.Accepts(command, version)
	}
	if engine := cmp.Or(installed.Find(meetsBoth), installed.Find(r.Pinned.Accepts)); engine != nil {
		return engine, nil
	}
	return nil, fmt.Errorf("%s is pinned to %s, which the server does not have; an admin can add it to SUTLER_MORE_ENGINES", r.Dir, r.Pinned)
}

// RunsEngine reports whether Sutler itself runs the engine on the resource's root. Only then can it check for drift, plan a
// merge request that was written by hand, or change the state.
func (s *Snapshot) RunsEngine(id request.ResourceID) bool { return s.Catalog.Applier(id) == nil }
