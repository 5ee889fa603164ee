package sharedroot

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Block is a shared block of sutler.hcl as it is written. Root and Include are relative to the repo, and its other paths to Root.
type Block struct {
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
	Target        string   `hcl:"target,optional"`

	External *externalBlock `hcl:"external,block"`
}

// Declare turns a kind's shared blocks into its maps, by environment. They are not linked or loaded yet.
func Declare(kind string, blocks []Block, hasEnvironment func(name string) bool) (map[string]*Map, error) {
	declared := map[string]*Map{}
	for _, block := range blocks {
		m := &Map{Kind: kind, Environment: request.CleanName(block.Environment)}
		var err error
		switch {
		case !hasEnvironment(m.Environment):
			err = errors.New("there is no such environment")
		case declared[m.Environment] != nil:
			err = errors.New("it is declared twice")
		default:
			err = m.configure(block)
		}
		if err != nil {
			return nil, fmt.Errorf("shared %q: %w", block.Environment, err)
		}
		declared[m.Environment] = m
	}
	return declared, nil
}

var workspaceName = regexp.MustCompile(`^[\w.-]*$`)

func (m *Map) configure(b Block) error {
	m.Variable = strings.TrimSpace(b.Variable)
	m.Output = strings.TrimSpace(b.Output)
	m.Target = request.CleanName(b.Target)
	if workspace := strings.TrimSpace(b.Workspace); workspace != "default" {
		m.Workspace = workspace
	}
	if !workspaceName.MatchString(m.Workspace) {
		return fmt.Errorf("workspace %q may have only letters, digits, points, hyphens and underscores", m.Workspace)
	}
	err := m.resolvePaths(b)
	if err != nil {
		return err
	}
	m.Engine, err = parseEngine(b.Engine)
	if err != nil {
		return err
	}
	m.Applier, err = b.applier()
	return err
}

// resolvePaths makes the block's paths relative to the repo. Of several that lead out of it, the error names the last.
func (m *Map) resolvePaths(b Block) error {
	var outside error
	resolve := func(dir, name string) string {
		joined, err := repofile.Resolve(dir, name)
		if err != nil {
			outside = err
		}
		return joined
	}
	m.Dir = resolve(".", b.Root)
	m.File = resolve(m.Dir, b.File)
	for _, name := range b.VarFiles {
		m.VarFiles = append(m.VarFiles, resolve(m.Dir, name))
	}
	for _, name := range b.Include {
		m.Include = append(m.Include, resolve(".", name))
	}
	if b.BackendConfig != "" {
		m.BackendConfig = resolve(m.Dir, b.BackendConfig)
	}
	return outside
}

// Link lets the maps of one root know of each other, and marks those that conflict as broken. The maps of one root are planned
// together, so they need the same settings.
func Link(all []*Map) {
	for _, m := range all {
		for _, other := range all {
			m.link(other)
		}
	}
}

func (m *Map) link(other *Map) {
	if other != m && other.File == m.File && other.Variable == m.Variable {
		m.Broken = fmt.Errorf("kind %q in %s edits the same map", other.Kind, other.Environment)
		return
	}
	sameState := other.Dir == m.Dir && other.Workspace == m.Workspace && other.BackendConfig == m.BackendConfig
	if !sameState {
		return
	}
	sameFiles := slices.Equal(other.VarFiles, m.VarFiles) && slices.Equal(other.Include, m.Include)
	switch {
	case other.Environment != m.Environment:
		m.twin = other.Environment
	case !sameFiles || other.Engine != m.Engine || !sameApplier(other.Applier, m.Applier):
		m.Broken = fmt.Errorf("kind %q has the same root, so var_files, include, engine and applier have to be the same for both", other.Kind)
	default:
		m.Siblings = append(m.Siblings, other)
		if m.Broken == nil {
			m.Broken = other.Broken
		}
	}
}
