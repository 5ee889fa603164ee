// Package ownerbranch keeps the branch of the platform repo that says which team has each entry of a shared map. It has a commit,
// which changes no file, for each change of owner that leaves none on main. Owners can then be recovered if the database is lost.
package ownerbranch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Mutex names the store's mutex that keeps the branch and the database in the same order, across nodes.
const Mutex = "claim"

// Branch reads and writes the branch of owners.
type Branch struct {
	Store  *store.Store
	Source *platform.Source
	Forge  forge.Forge
	Log    *slog.Logger
}

// branchSetting is the database's setting that names the branch of owners that was last written to.
const branchSetting = "owners_branch"

// Head returns the newest commit that records an owner, or "" if there is none yet. After a change of the branch prefix,
// that is on the branch of the earlier name.
func (b Branch) Head(ctx context.Context) (string, error) {
	last, err := b.Store.ReadSetting(ctx, branchSetting)
	if err != nil {
		return "", err
	}
	current := b.Source.Style.OwnersBranch()
	for _, branch := range slices.Compact([]string{cmp.Or(last, current), current, commitstyle.Style{}.OwnersBranch()}) {
		head, err := b.Forge.Head(ctx, branch)
		if err != nil {
			return "", b.forgeDown(ctx, err)
		}
		if head != "" {
			return head, nil
		}
	}
	return "", nil
}

// Record adds a commit with that verb. The caller holds Mutex. A fault of the kind conflict means that trying again is no use.
func (b Branch) Record(ctx context.Context, act request.Act, main *platform.Snapshot, verb string, id request.ResourceID) error {
	head, err := b.Head(ctx)
	if err != nil {
		return err
	}
	branch := b.Source.Style.OwnersBranch()
	commit, err := b.Source.CommitOwner(cmp.Or(head, main.Commit), verb, id, act)
	if unsigned, ok := errors.AsType[*gitrepo.SigningError](err); ok {
		return fault.Conflict("Owners are recorded in git, and Sutler could not sign the commit: %s. "+
			"Replace the key in SUTLER_SIGNING_KEY_FILE.", unsigned.Cause)
	}
	if err != nil {
		return fmt.Errorf("commit to %s: %w", branch, err)
	}
	over, err := b.replaceable(ctx, branch, head)
	if err != nil {
		return err
	}
	err = b.Forge.Push(ctx, branch, commit, over)
	if rejection, ok := errors.AsType[*gitrepo.Rejection](err); ok {
		return fault.Conflict("Owners are recorded on the branch %s, and the git server rejected Sutler's push to it. The server says: “%s”",
			branch, rejection.Words)
	}
	if err != nil {
		return b.forgeDown(ctx, err)
	}
	return b.Store.SetSetting(ctx, branchSetting, branch)
}

// replaceable returns the commits that the branch may be at when it gets a commit on top of head. It is behind head if the
// prefix has been changed back to an earlier one.
func (b Branch) replaceable(ctx context.Context, branch, head string) ([]string, error) {
	at, err := b.Forge.Head(ctx, branch)
	if err != nil {
		return nil, b.forgeDown(ctx, err)
	}
	if at != "" && at != head && b.Source.Contains(head, at) {
		return []string{at}, nil
	}
	return []string{head}, nil
}

// forgeDown logs the cause, and returns the fault that a person is shown.
func (b Branch) forgeDown(ctx context.Context, cause error) error {
	branch := b.Source.Style.OwnersBranch()
	b.Log.ErrorContext(ctx, "the owners of entries could not be read or written", "branch", branch, "error", cause)
	return fault.Unavailable(
		"Owners are recorded on the branch %s, which Sutler cannot reach right now. The server's log has the cause.", branch)
}
