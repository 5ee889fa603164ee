package sharedmap

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// root is the platform team's own root module, seen from one entry of its map.
type root struct {
	shared *sharedroot.Map
	at     request.Slot
	id     request.RootID
}

// Gather takes the root as the platform team runs it by hand.
func (r root) Gather(files fs.FS, code *tfmodule.Code, builtInState bool) (slot.Layout, error) {
	shared := r.shared
	l := slot.Layout{
		Pinned: shared.Engine, Preferred: shared.RequiredEngine,
		Block:      fmt.Sprintf("in the shared %q block of kind %q in sutler.hcl", shared.Environment, shared.Kind),
		BuiltInKey: []string{string(shared.Root())}, Sealed: r.withoutMaps(), SealedAlso: shared.PassedVarFiles,
	}
	l.Dir, l.VarFiles = shared.Dir, shared.PassedVarFiles
	if shared.Root() != r.id || shared.File != r.at.File || shared.Variable != r.at.Variable {
		return l, fmt.Errorf("sutler.hcl has moved the map of kind %q since this request was made; "+
			"move it back, or have the team make a new request", shared.Kind)
	}
	for _, dir := range code.Dirs {
		if err := l.AddTree(files, dir, func(name string, isDir bool) bool { return ofAnotherRoot(files, name, isDir) }); err != nil {
			return l, err
		}
	}
	if err := l.Include(files, shared.Kind, shared.Include); err != nil {
		return l, err
	}
	if !builtInState && shared.Applier == nil {
		if err := r.useOwnBackend(files, &l); err != nil {
			return l, err
		}
	}
	for _, file := range shared.Files {
		if err := l.AddTree(files, file.Name, nil); err != nil {
			return l, err
		}
	}
	return l, nil
}

// ofAnotherRoot picks out other roots and their var files, which often lie in this root's directory. They stay out of the
// work directory, or a change to any of them would void this root's approvals.
func ofAnotherRoot(files fs.FS, name string, isDir bool) bool {
	base := path.Base(name)
	if isDir {
		return strings.HasPrefix(base, ".") || tfmodule.IsModule(files, name)
	}
	isVarFile := strings.HasSuffix(strings.TrimSuffix(base, ".json"), ".tfvars")
	return name == layout.Settings || isVarFile || strings.Contains(base, ".tfstate")
}

// useOwnBackend keeps the state where the root's backend block says, if it has one.
func (r root) useOwnBackend(files fs.FS, l *slot.Layout) error {
	own, err := r.shared.OwnBackend()
	if err != nil || !own {
		return err
	}
	l.OwnBackend, l.Workspace, l.BackendConfig = true, r.shared.Workspace, r.shared.BackendConfig
	if l.BackendConfig != "" {
		if err := l.AddTree(files, l.BackendConfig, nil); err != nil {
			return err
		}
	}
	l.State = string(r.shared.Root()) + "\n" + string(l.Files[l.BackendConfig].Content)
	return nil
}

// withoutMaps gives, for each file that holds a shared map, its other values. So an approval outlasts a neighbour's landing.
func (r root) withoutMaps() map[string]string {
	texts := map[string]string{}
	for _, file := range r.shared.Files {
		others, holdsMap := maps.Clone(file.Values), false
		for _, sibling := range r.shared.Siblings {
			if sibling.File == file.Name {
				delete(others, sibling.Variable)
				holdsMap = true
			}
		}
		if holdsMap {
			texts[file.Name] = others.Text()
		}
	}
	return texts
}

// Deletion plans the root without the entry.
func (root) Deletion(request.Content) (request.Content, runner.Scope) {
	return request.Content{}, runner.Scope{}
}

// Misread finds nothing: the map is one variable, and its file wins over every other source.
func (root) Misread(tfvars.Values, []byte) ([]string, error) { return nil, nil }

// Classifier leaves out the objects of the passing requests. The plan may have seen the file from before one of them and the
// state from after, or the reverse. The final plan holds the lane, and so sees none.
func (r root) Classifier(own *request.Request, passing []request.Request) plan.Classifier {
	var passers []*sharedroot.Ownership
	for _, sibling := range r.shared.Siblings {
		for _, other := range passing {
			if other.Resource.Kind == sibling.Kind && sibling.Broken == nil {
				passers = append(passers, sibling.Ownership(other.Slot.Key, other.Versions()...))
			}
		}
	}
	asked := r.shared.Ownership(r.at.Key, own.Versions()...)
	made := r.shared.Ownership(r.at.Key, own.MadeVersions()...)
	return func(address string, exists bool) plan.Part {
		switch {
		case !exists && asked.Owns(address), exists && made.Owns(address): // New values never take over an object that is in the state.
			return plan.Requested
		case slices.ContainsFunc(passers, func(other *sharedroot.Ownership) bool { return other.Owns(address) }):
			return plan.Ignored
		}
		return plan.Unrelated
	}
}

// NothingMade goes by the request, since the state has the neighbours' objects.
func (root) NothingMade(r *request.Request, _ []string) bool { return r.NeverApplied() }

func (r root) Outputs(state plan.State, kind string, at request.Slot) plan.State {
	i := slices.IndexFunc(r.shared.Siblings, func(sibling *sharedroot.Map) bool { return sibling.Kind == kind })
	return state.Entry(r.shared.Siblings[i].Output, at.Key)
}

func (r root) Kinds() (kinds []string) {
	for _, sibling := range r.shared.Siblings {
		kinds = append(kinds, sibling.Kind)
	}
	return kinds
}

func (r root) SameNeighbours(other slot.Root) bool {
	o, sameKind := other.(root)
	if !sameKind || !tfvars.Equal(r.shared.Entries.Without(r.at.Key), o.shared.Entries.Without(r.at.Key)) {
		return false
	}
	return slices.EqualFunc(r.shared.Files, o.shared.Files, func(a, b *tfvars.File) bool {
		return a.Name == r.at.File || tfvars.Equal(a.Values, b.Values)
	})
}
