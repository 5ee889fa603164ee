package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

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

// names reports whether the project's name or workspace has the environment in it.
func (p Project) names(environment string) bool { return mentions(p.Name+" "+p.Workspace, environment) }

// readAtlantis leaves to Atlantis each map that is in one of its projects.
func (a *Adoption) readAtlantis(repo fs.FS) error {
	projects, err := atlantisProjects(repo)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		// Going on would have Sutler apply roots that Atlantis applies too.
		return fmt.Errorf("read %s: %w", atlantisFile, err)
	}
	for i := range a.Maps {
		m := &a.Maps[i]
		matches := slices.DeleteFunc(slices.Clone(projects), func(p Project) bool { return p.Dir != m.Root })
		m.External = len(matches) > 0 || len(projects) == 0 // With no list, Atlantis finds every root by itself.
		severalEnvironments := slices.ContainsFunc(a.Maps, func(other Map) bool {
			return other.Root == m.Root && other.Environment != m.Environment
		})
		if len(matches) > 1 || severalEnvironments {
			matches = slices.DeleteFunc(matches, func(p Project) bool { return !p.names(m.Environment) })
		}
		if len(matches) == 1 {
			m.Project, m.NeedsWorkspace = &matches[0], false
		}
	}
	for _, p := range projects {
		if !slices.ContainsFunc(a.Maps, func(m Map) bool { return m.Project != nil && *m.Project == p }) {
			a.skip("%s: found no map variable that Sutler can edit in the project %s", atlantisFile, p.ID())
		}
	}
	return nil
}

// atlantisProjects reads the repo's projects, with Atlantis's defaults filled in.
func atlantisProjects(repo fs.FS) ([]Project, error) {
	src, err := fs.ReadFile(repo, atlantisFile)
	if err != nil {
		return nil, err
	}
	var file struct {
		Projects []Project `yaml:"projects"`
	}
	if err := yaml.Unmarshal(src, &file); err != nil {
		return nil, err
	}
	for i, p := range file.Projects {
		file.Projects[i].Dir = path.Clean("./" + p.Dir)
		file.Projects[i].Workspace = cmp.Or(p.Workspace, "default")
	}
	return file.Projects, nil
}

// applier writes the settings of a shared block that say who applies it.
func (m Map) applier() string {
	switch {
	case !m.External:
		return ""
	case m.Project == nil:
		return "\n# Atlantis applies this root module, but Sutler could not tell in which project.\n" +
			"# Add an external block with the names of that project's commit statuses.\napplier = \"external\"\n"
	}
	var workspace string
	if m.Project.Workspace != "default" {
		workspace = "workspace = " + quote(m.Project.Workspace) + "\n"
	}
	return fmt.Sprintf("%sapplier = \"external\"\n\nexternal {\naccount = \"atlantis\" # Atlantis's user name on the git server\n"+
		"plan_status = %s\napply_status = %s\n}\n",
		workspace, quote("atlantis/plan: "+m.Project.ID()), quote("atlantis/apply: "+m.Project.ID()))
}
