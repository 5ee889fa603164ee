// Package hosted is what GitHub, GitLab and Gitea have in common: a mirror, a careful HTTP client,
// and the rules for finding, reporting on and merging a merge request. Each vendor's package
// supplies an API.
package hosted

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
)

// Forge implements forge.Forge.
type Forge struct {
	API    API
	Remote *gitrepo.Remote
	// Pause is the first wait between two attempts at a merge. Each later one is that much longer.
	Pause time.Duration
	// Failures is that of its Clients.
	Failures *atomic.Uint64
	mirror   *gitrepo.Repo
	kind     string
}

// New calls nobody.
func New(s Settings, api API, clients Clients, mirror *gitrepo.Repo) (*Forge, error) {
	remote, err := gitrepo.NewRemote(mirror, gitrepo.RemoteConfig{URL: s.CloneURL(), Branch: s.Branch, Client: clients.Git, Login: api.GitLogin})
	return &Forge{API: api, Remote: remote, Pause: 250 * time.Millisecond, Failures: clients.Failures, mirror: mirror, kind: s.Kind}, err
}

// Capabilities implements forge.Forge.
func (f *Forge) Capabilities() forge.Capabilities {
	return forge.Capabilities{Approvals: true, Commands: true, ManualMRs: true, Remote: true}
}

// Reviews implements forge.Forge.
func (f *Forge) Reviews() forge.Reviews { return f }

// Fetch implements forge.Forge.
func (f *Forge) Fetch(ctx context.Context) error {
	_, err := f.Remote.Fetch(ctx)
	return err
}

// Head implements forge.Forge.
func (f *Forge) Head(ctx context.Context, branch string) (string, error) {
	branches, err := f.Remote.Fetch(ctx, branch)
	return branches.Heads[branch], err
}

// Push implements forge.Forge.
func (f *Forge) Push(ctx context.Context, branch, commit string, over []string) error {
	err := f.Remote.Push(ctx, branch, commit, over)
	switch {
	case errors.Is(err, gitrepo.ErrMoved):
		return forge.ErrHeadMoved
	case errors.Is(err, gitrepo.ErrRejected):
		return fmt.Errorf("%w: %w", forge.ErrRejected, err)
	}
	return err
}

// DeleteBranch implements forge.Forge. A branch that a rule protects stays.
func (f *Forge) DeleteBranch(ctx context.Context, branch string, over []string) error {
	if err := f.Remote.Push(ctx, branch, "", over); !errors.Is(err, gitrepo.ErrMoved) && !errors.Is(err, gitrepo.ErrRejected) {
		return err
	}
	return nil
}

// List implements forge.Forge.
func (f *Forge) List(ctx context.Context) (open []forge.MR, err error) {
	branches, err := f.Remote.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	pulls, err := f.API.OpenPulls(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the open merge requests: %w", err)
	}
	for _, pull := range pulls {
		if mr := pull.on(branches); mr.State == forge.Open {
			open = append(open, mr)
		}
	}
	return open, nil
}

// on corrects the API's view by git's, which never lags.
func (p Pull) on(branches gitrepo.Branches) forge.MR {
	mr := p.MR
	mr.Retargeted = p.Base != branches.Main
	switch head := branches.Heads[mr.Branch]; {
	case mr.State != forge.Open || mr.Branch == "":
	case head == "":
		mr.State = forge.Closed
	default:
		mr.Head = head
	}
	return mr
}

// Find implements forge.Forge.
func (f *Forge) Find(ctx context.Context, branch string, number int) (forge.MR, error) {
	mr, _, err := f.find(ctx, branch, number)
	return mr, err
}

// find asks git first. A branch that is gone by then went after its merge, which the API will tell of.
func (f *Forge) find(ctx context.Context, branch string, number int) (forge.MR, Pull, error) {
	branches, err := f.Remote.Fetch(ctx, branch)
	if err != nil {
		return forge.MR{}, Pull{}, err
	}
	pull, err := f.pull(ctx, branch, number, branches.Main)
	if err != nil {
		return forge.MR{}, Pull{}, fmt.Errorf("read the merge request of %s: %w", branch, err)
	}
	mr := pull.on(branches)
	switch {
	case mr.Retargeted:
	case mr.State == forge.Merged && !f.mirror.Has(mr.MergeCommit):
		if err = f.Fetch(ctx); err == nil && !f.mirror.Has(mr.MergeCommit) {
			err = fmt.Errorf("merge request %d is merged, but its commit %q is not on %s yet", mr.Number, mr.MergeCommit, branches.Main)
		}
	case mr.State != forge.Merged && f.mirror.Has(mr.Head):
		// A merge made with git itself, which a forge notices late or never.
		if mr.MergeCommit, err = f.mirror.MergedBy(branches.Heads[branches.Main], mr.Head); mr.MergeCommit != "" {
			mr.State = forge.Merged
		}
	}
	return mr, pull, err
}

func (f *Forge) pull(ctx context.Context, branch string, number int, base string) (Pull, error) {
	if number != 0 {
		pull, err := f.API.Pull(ctx, number)
		if _, gone := Answered(err, http.StatusNotFound); gone && f.deleted(ctx, number) {
			err = forge.ErrNoMR
		} else if err == nil && pull.Branch != branch {
			err = forge.ErrNoMR
		}
		return pull, err
	}
	pulls, err := f.API.PullsFrom(ctx, branch, base)
	if err != nil {
		return Pull{}, err
	}
	if pulls = slices.DeleteFunc(pulls, func(p Pull) bool { return p.Branch != branch }); len(pulls) == 0 {
		return Pull{}, forge.ErrNoMR
	}
	return slices.MinFunc(pulls, func(a, b Pull) int { return a.Number - b.Number }), nil
}

// deleted tells a merge request that is gone from one that the token can no longer see, or that the
// forge does not show yet. On GitHub nobody can delete one.
func (f *Forge) deleted(ctx context.Context, number int) bool {
	if f.kind == GitHub {
		return false
	}
	open, err := f.API.OpenPulls(ctx)
	return err == nil && !slices.ContainsFunc(open, func(p Pull) bool { return p.Number == number })
}

// Open implements forge.Forge.
func (f *Forge) Open(ctx context.Context, draft forge.Draft) (forge.MR, error) {
	branches, err := f.Remote.Fetch(ctx)
	if err != nil {
		return forge.MR{}, err
	}
	pull, err := f.API.Create(ctx, draft, branches.Main)
	if err != nil {
		return forge.MR{}, fmt.Errorf("open a merge request for %s: %w", draft.Branch, err)
	}
	return pull.on(branches), nil
}

// Close implements forge.Forge. It reads first, since Gitea refuses to close one twice.
func (f *Forge) Close(ctx context.Context, mr forge.MR) error {
	pull, err := f.API.Pull(ctx, mr.Number)
	if err == nil && pull.State == forge.Open {
		err = f.API.Close(ctx, mr.Number)
	}
	if err != nil {
		return fmt.Errorf("close merge request %d: %w", mr.Number, err)
	}
	return nil
}
