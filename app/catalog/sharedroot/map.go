// Package sharedroot is the kind of slot where a resource is one entry of a map in a hand-kept tfvars file, and shares its root
// and its state with the other entries.
//
// It has all that only such a map needs: its block in sutler.hcl, its var files, its engine and applier, the rules that an entry
// has to pass together with its neighbours, and which of the root's objects belong to an entry.
//
// The platform team reads this package's errors as they are.
package sharedroot

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Map is a shared map, whose entries are a kind's resources in one environment. Its paths are relative to the repo.
//
// Declare gives it its settings, Link ties it to the other maps, and Load reads its root. It does not change after that.
type Map struct {
	Kind, Environment string
	// Dir is the root's directory, and File is the var file that sets Variable to the map.
	Dir, File, Variable string
	// Output is the root's output that has each entry's own outputs under its key. It may be "".
	Output string
	// Workspace and BackendConfig pick the root's state. Each may be "".
	Workspace, BackendConfig string
	// VarFiles are those that sutler.hcl lists, and Include is what the root reads from elsewhere in the repo.
	VarFiles, Include []string
	// Engine is the one that the root is pinned to. RequiredEngine stands for its required_version.
	Engine, RequiredEngine Engine
	// Applier is nil where Sutler applies the root.
	Applier *request.Applier
	// Target is the target that the block names, or "".
	Target string

	// Siblings are the maps that have the same root, this one too.
	Siblings []*Map
	// Files are all the var files that the engine reads for the root, in order of rising precedence.
	Files []*tfvars.File
	// PassedVarFiles names those of them that it does not find by itself.
	PassedVarFiles []string
	// Entries is the map as File has it.
	Entries *tfvars.Map
	// Broken says why the map cannot be used. It is meant for the platform team.
	Broken error

	// twin is another environment with the same directory, workspace and backend config.
	twin string
	// module is the root, and entry has a variable for each attribute of an entry.
	module, entry *tfmodule.Module
	repo          fs.FS
	// hasValue is false if the variable is null or is not set at all.
	hasValue bool
	// values are what Files set together.
	values tfvars.Values
}

// Root identifies the root's state.
func (m *Map) Root() request.RootID {
	return request.RootID(strings.TrimRight(strings.Join([]string{m.Environment, m.Dir, m.Workspace, m.BackendConfig}, ":"), ":"))
}

// Slot returns the slot of the entry with that key.
func (m *Map) Slot(key string) request.Slot {
	slot := request.Slot{File: m.File, Variable: m.Variable, Key: key, Vacancy: m.Entries.Vacancy}
	if slot.Vacancy != "" && !m.hasValue {
		slot.Vacancy = "{}" // The root could not plan the entry's removal otherwise.
	}
	return slot
}

// OwnBackend reports whether the root says itself where its state is. Its error says why that state cannot be used.
func (m *Map) OwnBackend() (bool, error) {
	switch backend := m.module.Backend; {
	case backend == "" && (m.Workspace != "" || m.BackendConfig != ""):
		return false, fmt.Errorf("%s has no backend block, which a workspace and a backend config need", m.Dir)
	case backend == "local":
		return false, fmt.Errorf("%s keeps its state in a local file, which Sutler cannot reach; move it to a remote backend", m.Dir)
	case backend != "" && m.twin != "":
		return false, fmt.Errorf("%s would have one state for %s and %s; give each a workspace or a backend_config",
			m.Dir, m.Environment, m.twin)
	}
	return m.module.Backend != "", nil
}
