package cli

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Inspecting is what `sutler status` and `sutler refresh` share.
type Inspecting struct {
	Target     `embed:""`
	Output     `embed:""`
	Connection `embed:""`
}

// Status is `sutler status`.
type Status struct {
	Refresh    bool `help:"First check whether the resource was changed outside Sutler, and wait for the result."`
	Inspecting `embed:""`
}

// Run prints whether a resource is in sync, its last operation and its health, and any drift.
func (cmd Status) Run(ctx context.Context, t Terminal) error { return cmd.inspect(ctx, t, cmd.Refresh) }

// Refresh is `sutler refresh`.
type Refresh struct {
	Inspecting `embed:""`
}

// Run checks a resource for drift, and prints its status.
func (cmd Refresh) Run(ctx context.Context, t Terminal) error { return cmd.inspect(ctx, t, true) }

func (cmd Inspecting) inspect(ctx context.Context, t Terminal, refresh bool) error {
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	r, err := readResource(ctx, c, path, refresh)
	if err != nil {
		return err
	}
	return cmd.show(t, r, func(s *sheet) { s.resource(r) })
}

func (s *sheet) resource(r api.Resource) {
	id := request.ResourceID{Environment: r.Environment, Team: r.Team, Kind: r.Kind, Name: r.Name}.String()
	s.line(id)
	s.note("Target", r.Target)
	s.line("  Status", withValue(r.Sync))
	s.note("", r.SyncDetail)
	if r.GoneDetail != r.SyncDetail {
		s.note("", r.GoneDetail)
	}
	s.note("Transferred from", r.FormerAddresses...)
	if failure := r.CheckFailure; failure != nil {
		s.line("", failure.Summary)
	}
	if last := r.LastOperation; last != nil {
		s.line("  Last request", last.Action+" "+last.ID+": "+withValue(last.Phase))
	}
	for _, lease := range r.Leases {
		s.line("  Temporary", leaseText(lease)+" ("+lease.ID+")")
	}
	s.references(id, r.References)
	s.line("  Health", withValue(r.Health))
	s.note("", r.HealthDetail)
	if len(r.Drift) > 0 {
		s.heading("What differs (the real value → the configured value)")
		s.changes(r.Drift)
		s.heading("What you can do")
		s.line("  Undo the outside change", "sutler sync "+id)
		s.line("  Keep it", "sutler keep-drift "+id+" --reason TEXT")
	}
}

// readResource gets a resource. With refresh, it asks for a check first and waits for its end.
func readResource(ctx context.Context, c client, path string, refresh bool) (api.Resource, error) {
	if !refresh {
		return fetch[api.Resource](ctx, c, call{path: path})
	}
	next := call{path: path + "/refresh", body: noBody}
	for {
		r, err := fetch[api.Resource](ctx, c, next)
		if err != nil || !r.Checking {
			return r, err
		}
		pause(ctx, 500*time.Millisecond) // If ctx has ended, the next call says so.
		next = call{path: path}
	}
}
