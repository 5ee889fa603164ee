package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// sharedBlock's root and include are relative to the repo, and its other paths to the root.
type sharedBlock struct {
	Environment   string   `hcl:"environment,label"`
	Root          string   `hcl:"root"`
	File          string   `hcl:"file"`
	Variable      string   `hcl:"variable"`
	Output        string   `hcl:"output,optional"`
	Applier       string   `hcl:"applier,optional"`
	VarFiles      []string `hcl:"var_files,optional"`
	Workspace     string   `hcl:"workspace,optional"`
	BackendConfig string   `hcl:"backend_config,optional"`
	Engine        string   `hcl:"engine,optional"`
	Include       []string `hcl:"include,optional"`

	External *externalBlock `hcl:"external,block"`
}

func (k *Kind) addShared(blocks []sharedBlock, declared map[string]bool) error {
	k.Dir, k.Shared = "", map[string]*Shared{}
	for _, block := range blocks {
		shared, err := block.shared(k.Name)
		switch environment := shared.Environment; {
		case !declared[label("environment", environment)]:
			err = errors.New("there is no such environment")
		case k.Shared[environment] != nil:
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", label("shared", block.Environment), err)
		}
		k.Shared[shared.Environment] = shared
	}
	return nil
}

var workspaceName = regexp.MustCompile(`^[\w.-]*$`)

func (b sharedBlock) shared(kind string) (s *Shared, err error) {
	inRepo := func(dir, name string) string {
		joined := within(dir, name)
		if !fs.ValidPath(joined) || path.IsAbs(name) {
			err = fmt.Errorf("%q must be a path inside the repo", name)
		}
		return joined
	}
	dir := inRepo(".", b.Root)
	s = &Shared{
		Kind: kind, Environment: request.CleanName(b.Environment), Dir: dir, File: inRepo(dir, b.File),
		Variable: strings.TrimSpace(b.Variable), Output: strings.TrimSpace(b.Output), Workspace: strings.TrimSpace(b.Workspace),
	}
	for _, name := range b.VarFiles {
		s.VarFiles = append(s.VarFiles, inRepo(dir, name))
	}
	for _, name := range b.Include {
		s.Include = append(s.Include, inRepo(".", name))
	}
	if b.BackendConfig != "" {
		s.BackendConfig = inRepo(dir, b.BackendConfig)
	}
	var engineErr error
	s.Engine, engineErr = ParseEngine(b.Engine)
	if !workspaceName.MatchString(s.Workspace) {
		err = fmt.Errorf("workspace %q may have only letters, digits, points, hyphens and underscores", s.Workspace)
	}
	var applierErr error
	s.Applier, applierErr = b.applier()
	if s.Workspace == "default" {
		s.Workspace = ""
	}
	return s, cmp.Or(err, engineErr, applierErr)
}

// joinRoots lets the maps of one root know of each other. They are planned together, so they need the same settings.
func (c *Catalog) joinRoots() {
	all := c.SharedMaps()
	for _, s := range all {
		for _, other := range all {
			sameState := other.Dir == s.Dir && other.Workspace == s.Workspace && other.BackendConfig == s.BackendConfig
			switch {
			case other != s && other.File == s.File && other.Variable == s.Variable:
				s.Broken = fmt.Errorf("kind %q in %s edits the same map", other.Kind, other.Environment)
			case !sameState:
			case other.Environment != s.Environment:
				s.twin = other.Environment
			case !slices.Equal(other.VarFiles, s.VarFiles) || !slices.Equal(other.Include, s.Include) || other.Engine != s.Engine || !sameApplier(other.Applier, s.Applier):
				s.Broken = fmt.Errorf("kind %q has the same root, so var_files, include, engine and applier have to be the same for both", other.Kind)
			default:
				s.Broken, s.Siblings = cmp.Or(s.Broken, other.Broken), append(s.Siblings, other)
			}
		}
	}
}
