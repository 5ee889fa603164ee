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

// Run prints whether a resource is in sync, its last operation and its health, and any drift.
func (cmd Status) Run(ctx context.Context, t Terminal) error {
	id, err := parseResource(cmd.Resource)
	if err != nil {
		return err
	}
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	r, err := cmd.read(ctx, c, id)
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
	s.line("  Health", r.Health+". "+r.HealthDetail)
	if len(r.Drift) > 0 {
		s.heading("To bring it back to git")
		s.changes(r.Drift)
	}
	return s.print(t.Out)
}

// read gets the resource. With --refresh, it asks for a check first and waits for its end.
func (cmd Status) read(ctx context.Context, c client, id request.ResourceID) (api.Resource, error) {
	path := (&url.URL{Path: "/resources/" + id.String()}).EscapedPath()
	if !cmd.Refresh {
		return fetch[api.Resource](ctx, c, call{path: path})
	}
	next := call{path: path + "/refresh", body: struct{}{}}
	for {
		r, err := fetch[api.Resource](ctx, c, next)
		if err != nil || !r.Checking {
			return r, err
		}
		pause(ctx, 500*time.Millisecond) // If ctx has ended, the next call says so.
		next = call{path: path}
	}
}
