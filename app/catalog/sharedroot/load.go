package sharedroot

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Load reads the map's root and its var files. Its error says why the map cannot be used.
func (m *Map) Load(repo fs.FS) error {
	module, err := tfmodule.Load(repo, m.Dir)
	if err != nil {
		return err
	}
	m.module, m.repo = module, repo
	m.Engine = cmp.Or(m.Engine, pinnedEngine(repo, m.Dir))
	m.RequiredEngine = Engine{Version: strings.Join(module.RequiredVersions, ", ")}

	v := module.Variable(m.Variable)
	switch _, hasOutput := module.Outputs[m.Output]; {
	case v == nil:
		return fmt.Errorf("%s has no variable %q", m.Dir, m.Variable)
	case !holdsEntries(v):
		return fmt.Errorf("variable %q in %s has to be a map(object({ ... })) that is not sensitive or ephemeral", m.Variable, m.Dir)
	case m.Output != "" && !hasOutput:
		return fmt.Errorf("%s has no output %q", m.Dir, m.Output)
	}
	m.entry = &tfmodule.Module{Variables: v.Element().Attributes()}

	if err := m.readVarFiles(); err != nil {
		return err
	}
	if err := refuseLinks(repo, m.File); err != nil {
		return err
	}
	return m.findMap(v)
}

// holdsEntries reports whether a variable could be a shared map.
func holdsEntries(v *tfmodule.Variable) bool {
	return v.Type.IsMapType() && v.Type.ElementType().IsObjectType() && !v.Secret
}

// readVarFiles reads those that the engine finds by itself, and those that it is passed. Unless sutler.hcl lists the latter,
// they are the files of the root's maps.
func (m *Map) readVarFiles() error {
	names, err := tfmodule.AutoLoadedFiles(m.repo, m.Dir)
	if err != nil {
		return err
	}
	m.PassedVarFiles = m.VarFiles
	if m.VarFiles == nil {
		for _, sibling := range m.Siblings {
			if !slices.Contains(names, sibling.File) && !slices.Contains(m.PassedVarFiles, sibling.File) {
				m.PassedVarFiles = append(m.PassedVarFiles, sibling.File)
			}
		}
	}
	names = append(names, m.PassedVarFiles...)
	if !slices.Contains(names, m.File) {
		return fmt.Errorf("var_files has to list %s, or the engine would not read it", m.File)
	}
	m.Files, m.values, err = tfmodule.ReadVarFiles(m.repo, names)
	return err
}

// refuseLinks refuses a file that is a symbolic link, or that lies under one.
func refuseLinks(repo fs.FS, file string) error {
	links, hasLinks := repo.(interface{ ReadLink(string) (string, error) })
	if !hasLinks {
		return nil
	}
	for name := file; name != "."; name = path.Dir(name) {
		if _, err := links.ReadLink(name); err == nil {
			return fmt.Errorf("%s is a symbolic link; name what it points to", name)
		}
	}
	return nil
}

// findMap finds the map in its file, and makes sure that this file is what decides the variable. Var files replace a map,
// and never merge two.
func (m *Map) findMap(v *tfmodule.Variable) error {
	var own, last *tfvars.File // last is the last one that sets the variable.
	for _, file := range m.Files {
		if file.Name == m.File {
			own = file
		}
		if file.Line(m.Variable) > 0 {
			last = file
		}
	}
	var err error
	m.Entries, err = own.Map(m.Variable)
	if err != nil {
		return err
	}
	inEffect := v.OrDefault(m.values[m.Variable])
	m.hasValue = !inEffect.IsNull()

	if last != nil && slices.Index(m.Files, last) > slices.Index(m.Files, own) {
		reason := fmt.Sprintf("this sets %s after %s and so overrides it; keep the map in one file", m.Variable, m.File)
		return &tfvars.Refusal{File: last.Name, Line: last.Line(m.Variable), Reason: reason}
	}
	hasEntries := m.hasValue && inEffect.CanIterateElements() && inEffect.LengthInt() > 0
	if len(m.Entries.Keys) > 0 || !hasEntries {
		return nil
	}
	// The entries come from elsewhere, so the first one in the map's own file would destroy them.
	if last != nil && last != own {
		reason := fmt.Sprintf("a map in %s would replace these entries of %s; move them there", m.File, m.Variable)
		return &tfvars.Refusal{File: last.Name, Line: last.Line(m.Variable), Reason: reason}
	}
	reason := fmt.Sprintf("a map in %s would replace the entries in the default of %s; copy them there", m.File, m.Variable)
	return &tfvars.Refusal{File: v.TypeRange().Filename, Line: v.TypeRange().Start.Line, Reason: reason}
}
