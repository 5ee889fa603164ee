package platform

import (
	"cmp"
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
// A new default target does not change last. Only a setting that says where those resources are does.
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
			key := offering{environment.Name, kind.Name}
			last := cmp.Or(environment.StatedTarget(kind.Name), before[key].last, environment.ImpliedTarget(kind.Name))
			next[key] = home{first: cmp.Or(before[key].first, last), last: last}
			if len(environment.Targets) == 0 {
				delete(next, key)
			}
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
		if version := settingsVersion(files); version != newer {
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
		src, _ := fs.ReadFile(files, layout.Settings) // A commit from before Sutler has no such file, and so no environment.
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
