package cli

import (
	"context"
	"net/url"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Status is `sutler status`.
type Status struct {
	Resource string `arg:"" predictor:"resource" help:"ENV/TEAM/KIND/NAME"`
	Refresh  bool   `help:"Check it for drift first, and wait for that."`
	JSON     bool   `help:"Print JSON."`

	Connection `embed:""`
}

// Run prints a resource's three answers, and any drift.
func (cmd Status) Run(ctx context.Context, t Terminal) error {
	id, err := parseResource(cmd.Resource)
	if err != nil {
		return err
	}
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	read := call{path: (&url.URL{Path: "/resources/" + id.String()}).EscapedPath()}
	first := read
	if cmd.Refresh {
		first = call{path: read.path + "/refresh", body: struct{}{}}
	}
	r, err := fetch[api.Resource](ctx, c, first)
	for ; err == nil && cmd.Refresh && r.Checking; r, err = fetch[api.Resource](ctx, c, read) {
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(t.Out, r)
	}
	var s sheet
	s.line(id.String())
	s.line("  Sync", r.Sync+". "+r.SyncDetail)
	if failure := r.CheckFailure; failure != nil {
		s.line("", failure.Summary)
	}
	if last := r.LastOperation; last != nil {
		s.line("  Last operation", last.Action+" "+last.ID+": "+last.Phase)
	}
	for _, lease := range r.Leases {
		s.line("  Lease", lease.ID+" until "+request.Moment(lease.ExpiresAt))
	}
	if s.line("  Health", r.Health+". "+r.HealthDetail); len(r.Drift) > 0 {
		s.heading("To bring it back to git")
		s.changes(r.Drift)
	}
	return s.print(t.Out)
}
