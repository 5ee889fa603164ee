package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// atlantisFile is where Atlantis looks for a repo's projects.
const atlantisFile = "atlantis.yaml"

// Project is one that Atlantis applies.
type Project struct {
	Name      string `yaml:"name"`
	Dir       string `yaml:"dir"`
	Workspace string `yaml:"workspace"`
}

// ID is what Atlantis names the project's statuses after.
func (p Project) ID() string { return cmp.Or(p.Name, p.Dir+"/"+p.Workspace) }

func (p Project) names(environment string) bool {
	return strings.Contains("-"+strings.Join(words(p.Name+" "+p.Workspace), "-")+"-", "-"+environment+"-")
}

// readAtlantis leaves to Atlantis each map that is in one of its projects.
func (a *Adoption) readAtlantis(repo fs.FS) error {
	src, err := fs.ReadFile(repo, atlantisFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var file struct {
		Projects []Project `yaml:"projects"`
	}
	if err = cmp.Or(err, yaml.Unmarshal(src, &file)); err != nil {
		// Going on would have Sutler apply roots that Atlantis applies too.
		return fmt.Errorf("read %s: %w", atlantisFile, err)
	}
	for i, p := range file.Projects {
		file.Projects[i].Dir, file.Projects[i].Workspace = path.Clean("./"+p.Dir), cmp.Or(p.Workspace, "default")
	}
	for i := range a.Maps {
		m := &a.Maps[i]
		matches := slices.DeleteFunc(slices.Clone(file.Projects), func(p Project) bool { return p.Dir != m.Root })
		m.External = len(matches) > 0 || len(file.Projects) == 0 // With no list, Atlantis finds every root by itself.
		if len(matches) > 1 || slices.ContainsFunc(a.Maps, func(other Map) bool { return other.Root == m.Root && other.Environment != m.Environment }) {
			matches = slices.DeleteFunc(matches, func(p Project) bool { return !p.names(m.Environment) })
		}
		if len(matches) == 1 {
			m.Project, m.NeedsWorkspace = &matches[0], false
		}
	}
	for _, p := range file.Projects {
		if !slices.ContainsFunc(a.Maps, func(m Map) bool { return m.Project != nil && *m.Project == p }) {
			a.Skipped = append(a.Skipped, fmt.Sprintf("%s: found no map that is project %s's", atlantisFile, p.ID()))
		}
	}
	return nil
}

func (m Map) applier() string {
	switch {
	case !m.External:
		return ""
	case m.Project == nil:
		return "\n# Atlantis applies this root. Name its project's statuses in an external block.\napplier = \"external\"\n"
	}
	var workspace string
	if m.Project.Workspace != "default" {
		workspace = "workspace = " + quote(m.Project.Workspace) + "\n"
	}
	return fmt.Sprintf("%sapplier = \"external\"\n\nexternal {\naccount = \"atlantis\" # its login on the forge\nplan_status = %s\napply_status = %s\n}\n",
		workspace, quote("atlantis/plan: "+m.Project.ID()), quote("atlantis/apply: "+m.Project.ID()))
}
