package portal

import (
	"cmp"
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Sync says whether the real thing is what git holds.
type Sync string

// The answers.
const (
	Synced      Sync = "synced"
	OutOfSync   Sync = "out_of_sync"
	Drifted     Sync = "drifted"
	SyncUnknown Sync = "unknown"
)

// Health says whether it works.
type Health string

// The answers.
const (
	Healthy       Health = "healthy"
	Unhealthy     Health = "unhealthy"
	HealthUnknown Health = "unknown"
)

// Status holds two of a resource's three answers, each with a sentence. The third is its last request.
type Status struct {
	Sync    Sync
	SyncWhy string
	Lag     platform.Lag
	// Drift is as much of the last check as still holds, and as the actor may read.
	Drift store.Drift
	// Checking is true from when someone asks for a check until it is made.
	Checking bool

	Health    Health
	HealthWhy string
	ProbedAt  time.Time
}

// Behind reports that git is ahead of the last apply. The resource may have drifted as well.
func (s Status) Behind() bool { return s.Lag != platform.None && s.Lag != platform.Unreadable }

var lagReasons = map[platform.Lag]string{
	platform.ValuesChanged: "Its values in git are not the ones that were last applied.",
	platform.Removed:       "Its values were removed from git, and it has not been destroyed.",
	platform.Added:         "Its file was added to git by hand, and has never been applied.",
	platform.CodeChanged:   "Its module, or the platform team's values for it, changed in git after its last apply.",
	platform.Unfinished:    "It was imported. The rest of its module, and some of its outputs, have yet to be applied.",
}

// status takes a resource that has been Placed, and its open request if it has one.
func (p *Portal) status(a access.Actor, main *platform.Snapshot, c store.Checked, open *request.Request) Status {
	s := Status{Sync: SyncUnknown, Checking: !c.Wanted.IsZero(), Health: HealthUnknown, HealthWhy: cmp.Or(c.Health.Detail, "It has not been checked yet."), ProbedAt: c.Health.At}
	if c.Health.Known {
		s.Health = map[bool]Health{true: Healthy, false: Unhealthy}[c.Health.Failures == 0]
	}
	var inputs string
	s.Lag, inputs = main.Lag(p.Keys, c.Resource)
	s.Drift = stillHolds(c.Drift, s.Lag, inputs)
	if open != nil && open.NeedsRepair() || main.Catalog.Applier(c.ID) != nil {
		s.Drift = store.Drift{}
	}
	if failure := s.Drift.Failure; failure != nil && failure.Restricted && !a.SeesWholeRoot(c.ID) {
		s.Drift.Failure = &plan.Diagnostic{Summary: "The engine reported an error that may concern other teams", Detail: "The platform reviewers can read it on this page."}
	}
	switch {
	case s.Lag == platform.Unreadable:
		s.SyncWhy = "Its file or its module cannot be read just now."
	case s.Behind() && len(s.Drift.Changes) > 0:
		s.Sync, s.SyncWhy = Drifted, "It was changed outside Sutler, and it is behind git too. "+lagReasons[s.Lag]
	case s.Behind() && !s.Drift.At.IsZero() && s.Drift.Failure == nil:
		s.Sync, s.SyncWhy = OutOfSync, lagReasons[s.Lag]+" The last check found no change made outside Sutler."
	case s.Behind():
		s.Sync, s.SyncWhy = OutOfSync, lagReasons[s.Lag]
	case open != nil && open.NeedsRepair():
		s.SyncWhy = "Its open request has not been applied in full."
	case main.Catalog.Applier(c.ID) != nil:
		s.SyncWhy = "Its root is applied outside Sutler, which does not check it for drift."
	case s.Drift.Failure != nil:
		s.SyncWhy = "The last check did not get through."
	case len(s.Drift.Changes) > 0:
		s.Sync, s.SyncWhy = Drifted, "It was changed outside Sutler."
	case !s.Drift.At.IsZero():
		s.Sync, s.SyncWhy = Synced, "The last check found it as git says."
	case c.Inputs == "":
		s.SyncWhy = "Sutler has neither applied nor checked it yet."
	default:
		s.Sync, s.SyncWhy = Synced, "What git holds has been applied."
	}
	return s
}

// stillHolds is as much of a check as git has not made out of date. inputs are those of the resource's root now.
func stillHolds(check store.Drift, lag platform.Lag, inputs string) store.Drift {
	sameRoot := check.Inputs == inputs || check.Inputs == ""
	switch {
	case !lag.Comparable():
		return store.Drift{}
	case len(check.Changes) > 0 && (check.Behind || lag != platform.None):
		return check // No commit undoes a change to the real thing.
	case sameRoot && (lag != platform.None || !check.Behind):
		return check
	}
	return store.Drift{}
}

func (p *Portal) withStatus(ctx context.Context, a access.Actor, main *platform.Snapshot, filter store.ResourceFilter) (list []Resource, err error) {
	stored, err := p.Store.AllChecked(ctx, filter)
	if err != nil {
		return nil, err
	}
	queued, err := p.Store.Queued(ctx, InboxLimit)
	open := map[request.ResourceID]*request.Request{}
	for i, r := range queued {
		open[r.Resource] = &queued[i]
	}
	for _, c := range stored {
		c.Resource = main.Placed(c.Resource)
		list = append(list, Resource{Resource: c.Resource, Kind: kindOf(main, c.ID), Status: p.status(a, main, c, open[c.ID])})
	}
	return list, err
}

// Refresh asks for a resource to be checked, for drift and for health.
func (p *Portal) Refresh(ctx context.Context, a access.Actor, id request.ResourceID) error {
	resource, err := p.resource(ctx, a, id)
	if err = cmp.Or(err, a.Check(access.Maintain, resource.ID)); err != nil {
		return err
	}
	return p.Store.WantChecks(ctx, resource.ID)
}
