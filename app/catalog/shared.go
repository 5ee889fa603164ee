package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Shared is a map in a hand-kept file, whose entries are a kind's resources in one environment. Its paths are
// relative to the repo.
type Shared struct {
	Kind, Environment   string
	Dir, File, Variable string
	Output, Workspace   string
	BackendConfig       string
	VarFiles, Include   []string
	// Engine is the one that the root is pinned to. Preferred stands for its required_version.
	Engine, Preferred Engine
	// Applier is nil where Sutler applies the root.
	Applier *request.Applier
	// Siblings are the maps that have the same root, this one too.
	Siblings []*Shared
	// Files are all the var files that the engine reads for the root, in order of rising precedence.
	Files []*tfvars.File
	// Passed names those of them that it does not find by itself.
	Passed []string
	Map    *tfvars.Map
	// Broken says why the map cannot be used. It is meant for the platform team.
	Broken error

	// twin is another environment with the same directory, workspace and backend config.
	twin string
	// module is the root, and entry has a variable for each attribute of an entry.
	module, entry *module
	repo          fs.FS
	// usable is false if the variable is null or has no value.
	usable bool
	// values are what Files set together.
	values tfvars.Values
}

// Root identifies the root's state.
func (s *Shared) Root() request.RootID {
	return request.RootID(strings.TrimRight(strings.Join([]string{s.Environment, s.Dir, s.Workspace, s.BackendConfig}, ":"), ":"))
}

// Slot returns the slot of the entry with that key.
func (s *Shared) Slot(key string) request.Slot {
	slot := request.Slot{File: s.File, Variable: s.Variable, Key: key, Vacancy: s.Map.Vacancy}
	if slot.Vacancy != "" && !s.usable {
		slot.Vacancy = "{}" // The root could not plan the entry's removal otherwise.
	}
	return slot
}

// OwnBackend reports whether the root says itself where its state is. Its error says why that state cannot be used.
func (s *Shared) OwnBackend() (bool, error) {
	switch backend := s.module.backend; {
	case backend == "" && s.Workspace+s.BackendConfig != "":
		return false, fmt.Errorf("%s has no backend block, which a workspace and a backend config need", s.Dir)
	case backend == "local":
		return false, fmt.Errorf("%s keeps its state in a local file, which Sutler cannot reach; move it to a remote backend", s.Dir)
	case backend != "" && s.twin != "":
		return false, fmt.Errorf("%s would have one state for %s and %s; give each a workspace or a backend_config", s.Dir, s.Environment, s.twin)
	}
	return s.module.backend != "", nil
}

func (s *Shared) load(repo fs.FS) (err error) {
	if s.module, err = loadModule(repo, s.Dir); err != nil {
		return err
	}
	s.repo = repo
	s.Engine, s.Preferred = cmp.Or(s.Engine, pinnedEngine(repo, s.Dir)), Engine{Version: strings.Join(s.module.versions, ", ")}
	v := s.module.variable(s.Variable)
	switch _, hasOutput := s.module.outputs[s.Output]; {
	case v == nil:
		return fmt.Errorf("%s has no variable %q", s.Dir, s.Variable)
	case !holdsEntries(v):
		return fmt.Errorf("variable %q in %s has to be a map(object({ ... })) that is not sensitive or ephemeral", s.Variable, s.Dir)
	case s.Output != "" && !hasOutput:
		return fmt.Errorf("%s has no output %q", s.Dir, s.Output)
	}
	s.entry = &module{variables: v.element().attributes()}
	if err := s.readFiles(repo); err != nil {
		return err
	}
	return s.findMap(v)
}

func holdsEntries(v *variable) bool {
	return v.typ.IsMapType() && v.typ.ElementType().IsObjectType() && !v.secret
}

func (s *Shared) readFiles(repo fs.FS) error {
	names, err := autoLoaded(repo, s.Dir)
	if err != nil {
		return err
	}
	s.Passed = s.VarFiles
	for _, sibling := range s.Siblings {
		if s.VarFiles == nil && !slices.Contains(names, sibling.File) && !slices.Contains(s.Passed, sibling.File) {
			s.Passed = append(s.Passed, sibling.File)
		}
	}
	if names = append(names, s.Passed...); !slices.Contains(names, s.File) {
		return fmt.Errorf("var_files has to list %s, or the engine would not read it", s.File)
	}
	s.values = tfvars.Values{}
	for _, name := range names {
		file, err := readVarFile(repo, name)
		if err != nil {
			return err
		}
		s.Files = append(s.Files, file)
		maps.Copy(s.values, file.Values)
	}
	links, hasLinks := repo.(interface{ ReadLink(string) (string, error) })
	for name := s.File; hasLinks && name != "."; name = path.Dir(name) {
		if _, err := links.ReadLink(name); err == nil {
			return fmt.Errorf("%s is a symbolic link; name what it points to", name)
		}
	}
	return nil
}

func readVarFile(repo fs.FS, name string) (*tfvars.File, error) {
	src, err := fs.ReadFile(repo, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s; commit it, even if it is empty", name)
	}
	if err != nil {
		return nil, err
	}
	return tfvars.Read(name, string(src))
}

// findMap makes sure that the file is what decides the variable. Var files replace a map, and never merge two.
func (s *Shared) findMap(v *variable) (err error) {
	var own, last *tfvars.File
	for _, file := range s.Files {
		if file.Name == s.File {
			own = file
		}
		if file.Line(s.Variable) > 0 {
			last = file
		}
	}
	if s.Map, err = own.Map(s.Variable); err != nil {
		return err
	}
	inEffect := v.orDefault(s.values[s.Variable])
	switch s.usable = !inEffect.IsNull(); {
	case last != nil && slices.Index(s.Files, last) > slices.Index(s.Files, own):
		return &tfvars.Refusal{File: last.Name, Line: last.Line(s.Variable), Reason: fmt.Sprintf("this sets %s after %s and so overrides it; keep the map in one file", s.Variable, s.File)}
	case len(s.Map.Keys) > 0 || inEffect.IsNull() || !inEffect.CanIterateElements() || inEffect.LengthInt() == 0:
		return nil
	case last != nil && last != own:
		return &tfvars.Refusal{File: last.Name, Line: last.Line(s.Variable), Reason: fmt.Sprintf("a map in %s would replace these entries of %s; move them there", s.File, s.Variable)}
	}
	return &tfvars.Refusal{File: v.written.Range().Filename, Line: v.written.Range().Start.Line, Reason: fmt.Sprintf("a map in %s would replace the entries in the default of %s; copy them there", s.File, s.Variable)}
}

// scope is the root's, with the entry at key holding entry, or gone for cty.NilVal, and with or without the other entries.
func (s *Shared) scope(key string, entry cty.Value, others bool) *scope {
	entries, vars := map[string]cty.Value{}, map[string]cty.Value{}
	if others {
		maps.Copy(entries, s.Map.Without(key)[s.Variable].AsValueMap())
	}
	if entry != cty.NilVal {
		entries[key] = entry
	}
	for _, v := range s.module.variables {
		switch {
		case v.secret || v.name == s.Variable && entry != cty.NilVal && !entry.IsKnown():
			vars[v.name] = cty.DynamicVal
		case v.name == s.Variable:
			vars[v.name] = v.resolve(cty.ObjectVal(entries))
		default:
			vars[v.name] = v.resolve(s.values[v.name])
		}
	}
	return newScope(s.module, vars)
}

// discreet is the root's scope for what a requester will read. It has no entry of any shared map but this one.
func (s *Shared) discreet(key string, entry cty.Value) *scope {
	alone := s.scope(key, entry, false)
	for _, sibling := range s.Siblings {
		if sibling.Variable != s.Variable {
			alone.vars[sibling.Variable] = cty.DynamicVal
		}
	}
	return alone
}
