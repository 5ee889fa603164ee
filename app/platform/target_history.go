package platform

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
)

// offering is a kind in an environment.
type offering struct{ environment, kind string }

// home is where the resources of an offering that record no target have counted as being: at first, and by now.
// Once last names a target, only earlier_resources_from changes it.
type home struct{ first, last string }

// homes does not change once it is made.
type homes map[offering]home

// after returns the homes once sutler.hcl has that text. A text with a fault changes nothing, since nothing is planned with it.
func (before homes) after(src []byte) homes {
	parsed, kinds, err := settings.Parse(src)
	if err != nil {
		return before
	}
	next := homes{}
	maps.Copy(next, before)
	for _, environment := range parsed.Environments {
		for _, kind := range kinds {
			if kind.Shared != nil && kind.Shared[environment.Name] == nil {
				continue // It has no resources there.
			}
			key := offering{environment.Name, kind.Name}
			last := cmp.Or(before[key].last, environment.ImpliedTarget(kind.Name))
			if stated := environment.Target(environment.StatedTarget(kind.Name)); stated != nil && stated.EarlierResourcesFrom == last {
				last = stated.Name
			}
			if environment.ImpliedTarget(kind.Name) == "" && environment.EarlierResourcesFrom == last {
				last = ""
			}
			next[key] = home{first: cmp.Or(before[key].first, last), last: last}
		}
	}
	return next
}

// targetHistory reads homes from the history of sutler.hcl. So they need no table, and every replica and restored backup finds the same.
type targetHistory struct {
	mu sync.Mutex
	// known has the commits that were asked about, so that the walk from a later one ends there.
	known map[string]homes
}

// homes is nil for files that have no history.
func (s *Snapshot) homes() (homes, error) {
	if s.source == nil {
		return nil, nil //nolint:nilnil // A nil map has no homes.
	}
	all, err := s.source.targets.at(s.source.repo, s.Commit)
	if err != nil {
		return nil, fmt.Errorf("read the history of %s: %w", layout.Settings, err)
	}
	return all, nil
}

// ReadHistory reads what Ledgers needs of earlier commits, so that a transaction which calls Ledgers does not wait for it.
func (s *Snapshot) ReadHistory() error {
	_, err := s.homes()
	return err
}

// at returns the homes at a commit.
func (h *targetHistory) at(repo *gitrepo.Repo, commit string) (homes, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var versions []fs.FS
	var newer string
	next := commit
	for next != "" && h.known[next] == nil {
		files, err := repo.Tree(next)
		if err != nil {
			return nil, err
		}
		version := settingsVersion(files)
		if version == "" { // The history from before Sutler, which may be very long, has no targets.
			next = ""
			break
		}
		if version != newer {
			versions, newer = append(versions, files), version
		}
		next, err = firstParent(repo, next)
		if err != nil {
			return nil, err
		}
	}
	found := homes{}
	if next != "" {
		found = h.known[next]
	}
	for _, files := range slices.Backward(versions) {
		src, _ := fs.ReadFile(files, layout.Settings) // What cannot be read has no environment.
		found = found.after(src)
	}
	if h.known == nil {
		h.known = map[string]homes{}
	}
	h.known[commit] = found
	return found, nil
}

func settingsVersion(files fs.FS) string {
	if commit, ok := files.(versioned); ok {
		return commit.Version(layout.Settings)
	}
	return ""
}

// firstParent is "" for the first commit.
func firstParent(repo *gitrepo.Repo, commit string) (string, error) {
	description, err := repo.Describe(commit)
	if err != nil || len(description.Parents) == 0 {
		return "", err
	}
	return description.Parents[0], nil
}
