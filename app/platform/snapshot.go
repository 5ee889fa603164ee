// Package platform reads the protected branch of the platform repo: its catalog, what a slot
// holds, and the files that drive a root.
package platform

import (
	"fmt"
	"io/fs"
	"maps"
	"sync"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
)

// Source hands out snapshots of a repository.
type Source struct {
	// Style is how Sutler's commits and branches look in this repo. It is set before the Source is used.
	Style commitstyle.Style

	repo *gitrepo.Repo
	// builtInState makes every root ignore its environment's backend.hcl.
	builtInState bool

	mu     sync.Mutex
	latest *Snapshot

	catalog  memo[*catalog.Catalog]
	policies memo[*policy.Set]
	targets  targetHistory
	teams    teamHistory
}

// NewSource reads from repo. With builtInState, no backend that the repo configures is ever used,
// which is what makes it safe to try Sutler on a copy of a live repo.
func NewSource(repo *gitrepo.Repo, builtInState bool) *Source {
	return &Source{repo: repo, builtInState: builtInState}
}

// Snapshot is the repo at one commit.
type Snapshot struct {
	Commit string
	Files  fs.FS
	// Catalog is the last good one if Broken is set, so that people can still sign in and look.
	Catalog *catalog.Catalog
	// Broken says what is wrong with sutler.hcl at this commit. Nothing is planned on such a commit.
	Broken error
	// Policies compiles the repo's policies the first time. It gives nil where there are none, and is nil if Broken is set.
	Policies func() (*policy.Set, error)

	builtInState bool
	// inputs remembers what Inputs and WithFormerTeam have worked out.
	inputs *sync.Map
	// source is nil for files that have no history.
	source *Source
}

// Main returns the protected branch as it is now.
func (s *Source) Main() (*Snapshot, error) {
	commit, err := s.repo.Head(gitrepo.Main)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil && s.latest.Commit == commit {
		return s.latest, nil
	}
	snap, err := s.At(commit)
	if err != nil {
		return nil, err
	}
	if snap.Broken != nil {
		snap.Catalog = s.lastGood(commit)
		if snap.Catalog == nil {
			return nil, snap.Broken
		}
	}
	s.latest = snap
	return snap, nil
}

// maxBroken bounds the search for a good catalog, in commits.
const maxBroken = 500

// lastGood looks back along main, so that it finds the same catalog after a restart. It is nil if there is none.
func (s *Source) lastGood(commit string) *catalog.Catalog {
	for range maxBroken {
		commit, _ = s.repo.Parent(commit) // The first commit has none, which fails At.
		if s.latest != nil && s.latest.Commit == commit {
			return s.latest.Catalog
		}
		switch snap, err := s.At(commit); {
		case err != nil:
			return nil
		case snap.Broken == nil:
			return snap.Catalog
		}
	}
	return nil
}

// At returns the repo at a commit. Its Catalog is nil if it is Broken.
func (s *Source) At(commit string) (*Snapshot, error) {
	files, err := s.repo.Tree(commit)
	if err != nil {
		return nil, err
	}
	snap := read(files, &s.catalog, &s.policies)
	snap.Commit, snap.builtInState = commit, s.builtInState
	snap.source = s
	return snap, nil
}

// Read takes files for a platform repo. The snapshot has no Commit, and no Catalog if it is Broken.
func Read(files fs.FS) *Snapshot { return read(files, nil, nil) }

func read(files fs.FS, catalogs *memo[*catalog.Catalog], policies *memo[*policy.Set]) *Snapshot {
	snap := &Snapshot{Files: files, inputs: new(sync.Map)}
	c, err := catalogs.get(files, "", catalog.Load, whole)
	if err != nil {
		snap.Broken = err
		return snap
	}
	snap.Catalog = c
	snap.Policies = sync.OnceValues(func() (*policy.Set, error) {
		if c.NoPolicies {
			return nil, nil //nolint:nilnil // As for a repo that has none.
		}
		load := func(files fs.FS) (*policy.Set, error) { return policy.Load(files, c.Policy) }
		return policies.get(files, fmt.Sprintf("%#v", c.Policy), load, func(*policy.Set) bool { return true })
	})
	return snap
}

// whole reports whether a catalog can be kept for later commits.
// It cannot with a shared map, which reads its root as it is used, or with a fault, which may be a passing one.
func whole(c *catalog.Catalog) bool { return len(c.SharedMaps()) == 0 && len(c.Faults()) == 0 }

// WithoutBackends returns the snapshot as if no environment had a backend.hcl.
func (s *Snapshot) WithoutBackends() *Snapshot {
	plain := *s
	plain.builtInState, plain.inputs = true, new(sync.Map)
	return &plain
}

// Form returns the form for a resource. Its error is for the platform team to fix.
func (s *Snapshot) Form(id request.ResourceID, slot request.Slot) (*catalog.Form, error) {
	if s.Broken != nil {
		return nil, s.Broken
	}
	kind := s.Catalog.Kind(id.Kind)
	switch {
	case kind == nil:
		return nil, fmt.Errorf("kind %q is not in sutler.hcl", id.Kind)
	case s.Catalog.Environment(id.Environment) == nil:
		return nil, fmt.Errorf("environment %q is not in sutler.hcl", id.Environment)
	case kind.Fault(id.Environment) == nil && kindOf(slot) != s.kindFor(id):
		return nil, fmt.Errorf("the values are in %s, and sutler.hcl no longer keeps kind %q that way", slot, id.Kind)
	}
	return kind.Form(s.Files, id, slot)
}

// SameGuardrails reports whether two commits judge a plan alike, as far as its root's own files do not decide that.
func (s *Snapshot) SameGuardrails(other *Snapshot) bool {
	return s.Commit == other.Commit || maps.Equal(s.guardrails(), other.guardrails())
}

func (s *Snapshot) guardrails() map[string]string {
	texts := map[string]string{}
	for _, top := range []string{layout.Settings, policy.Dir} {
		_ = fs.WalkDir(s.Files, top, func(name string, _ fs.DirEntry, _ error) error { // What cannot be read counts as empty.
			text, _ := fs.ReadFile(s.Files, name)
			texts[name] = string(text)
			return nil
		})
	}
	return texts
}
