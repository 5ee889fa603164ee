package platform

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// gatherShared takes the root as the platform team runs it by hand. Other roots and their var files often lie in its
// directory. They stay out, or a change to any of them would void this root's approvals.
func (r *Root) gatherShared(id request.RootID, builtInState bool) (err error) {
	shared := r.Form.Shared
	if shared.Root() != id || shared.File != r.slot.File || shared.Variable != r.slot.Variable {
		return fmt.Errorf("sutler.hcl has moved the map of kind %q since this request was made; move it back, or have the team ask again", shared.Kind)
	}
	foreign := func(name string, isDir bool) bool {
		base := path.Base(name)
		if isDir {
			return strings.HasPrefix(base, ".") || catalog.IsModule(r.repo, name)
		}
		return name == layout.Settings || strings.HasSuffix(strings.TrimSuffix(base, ".json"), ".tfvars") || strings.Contains(base, ".tfstate")
	}
	for _, dir := range r.Code.Dirs {
		if err := r.addTree(dir, foreign); err != nil {
			return err
		}
	}
	if err := r.include(shared.Include); err != nil {
		return err
	}
	var named []string
	for _, file := range shared.Files {
		named = append(named, file.Name)
	}
	if r.VarFiles = shared.Passed; !builtInState && shared.Applier == nil {
		if r.OwnBackend, err = shared.OwnBackend(); err != nil {
			return err
		}
		if r.Workspace, r.BackendConfig = shared.Workspace, shared.BackendConfig; r.BackendConfig != "" {
			named = append(named, r.BackendConfig)
		}
	}
	for _, name := range named {
		if err := r.addTree(name, nil); err != nil {
			return err
		}
	}
	return nil
}

// withoutMaps gives, for each file that holds a shared map, its other values.
func (r *Root) withoutMaps() map[string]string {
	texts := map[string]string{}
	if r.Form.Shared == nil {
		return texts
	}
	for _, file := range r.Form.Shared.Files {
		values := maps.Clone(file.Values)
		for _, sibling := range r.Form.Shared.Siblings {
			if sibling.File == file.Name {
				delete(values, sibling.Variable)
				texts[file.Name] = values.Text()
			}
		}
	}
	return texts
}

// SameNeighbours reports whether two gatherings of one root agree on every entry but the resource's own.
func (r *Root) SameNeighbours(other *Root) bool {
	if r.Form.Shared == nil {
		return true
	}
	ours, theirs := r.Form.Shared, other.Form.Shared
	return tfvars.Equal(ours.Map.Without(r.slot.Key), theirs.Map.Without(r.slot.Key)) &&
		slices.EqualFunc(ours.Files, theirs.Files, func(a, b *tfvars.File) bool { return a.Name == r.slot.File || tfvars.Equal(a.Values, b.Values) })
}

// Engine picks from the installed engines the one for this root. Where none meets its required_version, the
// server's own gets to say so.
func (r *Root) Engine(installed *runner.Runner) (*runner.Runner, error) {
	shared := r.Form.Shared
	if shared == nil {
		return installed, nil
	}
	if shared.Applier != nil {
		return nil, fmt.Errorf("%s has an external applier, so Sutler runs no engine on it", shared.Dir)
	}
	if both := installed.Find(func(command, version string) bool {
		return shared.Engine.Accepts(command, version) && shared.Preferred.Accepts(command, version)
	}); both != nil {
		return both, nil
	}
	if pinned := installed.Find(shared.Engine.Accepts); pinned != nil {
		return pinned, nil
	}
	return nil, fmt.Errorf("%s is pinned to %s, which the server does not have; an admin can add it to SUTLER_MORE_ENGINES", shared.Dir, shared.Engine)
}
