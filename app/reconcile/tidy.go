package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Janitor removes what nobody needs any more.
type Janitor struct {
	*Worker
	// LogDays is how long a run's log is kept once its request has closed. 0 means for good.
	LogDays int
}

// Run tidies at once, and then every ten minutes until ctx ends.
func (t Janitor) Run(ctx context.Context) {
	tidy := func() {
		if err := t.Tidy(ctx); err != nil && ctx.Err() == nil {
			t.Log.WarnContext(ctx, "tidying up failed, and will be tried again", "error", err)
		}
	}
	tidy()
	every(ctx, 10*time.Minute, tidy)
}

// Tidy removes old logs, nodes that are long gone, and the work directories that a crash has left, whose plans hold secrets.
func (t Janitor) Tidy(ctx context.Context) error {
	names, err := t.Runner.Workspaces()
	for _, name := range names {
		err = errors.Join(err, t.tidyWorkspace(ctx, request.ID(name)))
	}
	line := fmt.Sprintf("This log was removed %s after the request closed.", english.Plural(t.LogDays, "day", ""))
	for more := t.LogDays > 0; more; {
		var failure error
		more, failure = t.Store.RemoveLogs(ctx, t.Now().AddDate(0, 0, -t.LogDays), line)
		more, err = more && failure == nil, errors.Join(err, failure)
	}
	return errors.Join(err, t.Store.ForgetNodes(ctx, t.Now().Add(-24*time.Hour-t.LostAfter)))
}

// tidyWorkspace leaves a request with a run to come, which replaces or needs its directory.
func (t Janitor) tidyWorkspace(ctx context.Context, id request.ID) error {
	if id == driftWorkspace || id == trialWorkspace {
		return nil
	}
	r, err := t.Store.Request(ctx, id)
	if !errors.Is(err, store.ErrNotFound) && (err != nil || r.Next() != request.Wait && r.Next() != request.Report) {
		return err
	}
	if _, taken := t.busy.LoadOrStore(id, true); taken {
		return nil
	}
	defer t.busy.Delete(id)
	return t.Runner.Workspace(string(id)).Remove()
}
