// Package cleanup removes what nobody needs any more: old logs, nodes that are long gone, secrets that are not in use, and the
// work directories that a crash has left, whose plans hold secrets.
package cleanup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Cleaner cleans up on one node.
type Cleaner struct {
	Store  *store.Store
	Runner *runner.Runner
	// Reserve keeps the worker out of a request's work directory until free is called. ok is false if the worker is in it.
	Reserve func(request.ID) (free func(), ok bool)
	// Spared names the work directories that belong to no request.
	Spared []string
	// LogDays is how long a run's log is kept once its request has closed. 0 means for good.
	LogDays int
	// LostAfter is how long a node may be silent before its applies count as interrupted. It is remembered for a day longer.
	LostAfter time.Duration
	Now       func() time.Time
}

// Clean does each of its parts whatever becomes of the others. It never has more to do.
func (c Cleaner) Clean(ctx context.Context) (more bool, err error) {
	return false, errors.Join(
		c.removeWorkspaces(ctx),
		c.removeLogs(ctx),
		c.Store.ForgetNodes(ctx, c.Now().Add(-24*time.Hour-c.LostAfter)),
		c.Store.RemoveUnusedSecrets(ctx, c.Now().Add(-time.Hour)), // A newer one may be waiting for its request to be stored.
	)
}

func (c Cleaner) removeLogs(ctx context.Context) error {
	if c.LogDays == 0 {
		return nil
	}
	line := fmt.Sprintf("This log was removed %s after the request closed.", english.Plural(c.LogDays, "day", ""))
	for {
		more, err := c.Store.RemoveLogs(ctx, c.Now().AddDate(0, 0, -c.LogDays), line)
		if !more || err != nil {
			return err
		}
	}
}

func (c Cleaner) removeWorkspaces(ctx context.Context) error {
	names, err := c.Runner.Workspaces()
	for _, name := range names {
		if !slices.Contains(c.Spared, name) {
			err = errors.Join(err, c.removeWorkspace(ctx, request.ID(name)))
		}
	}
	return err
}

// removeWorkspace leaves that of a request with a run to come, which replaces or needs its directory.
func (c Cleaner) removeWorkspace(ctx context.Context, id request.ID) error {
	r, err := c.Store.Request(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err == nil && r.Next() != request.Wait && r.Next() != request.Report {
		return nil
	}
	free, ok := c.Reserve(id)
	if !ok {
		return nil
	}
	defer free()
	return c.Runner.Workspace(string(id)).Remove()
}
