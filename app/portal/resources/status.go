package resources

import (
	"cmp"
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Sync says whether the real thing is what git holds.
type Sync string

// The values of Sync.
const (
	Synced      Sync = "synced"
	OutOfSync   Sync = "out_of_sync"
	Drifted     Sync = "drifted"
	SyncUnknown Sync = "unknown"
)

// Health says whether the real thing works.
type Health string

// The values of Health.
const (
	Healthy       Health = "healthy"
	Unhealthy     Health = "unhealthy"
	HealthUnknown Health = "unknown"
)

// Status says whether a resource is as git says, and whether it works, each with a sentence that explains it.
type Status struct {
	Sync    Sync
	SyncWhy string
	Lag     platform.Lag
	// UsesStale is true if an output of another resource has changed since this one took it.
	UsesStale bool
	// Drift is as much of the last check as still holds, and as the actor may read.
	Drift store.Drift
	// Checking is true from when someone asks for a check until it is made.
	Checking bool

	Health    Health
	HealthWhy string
	ProbedAt  time.Time

	// Gone says what of its address sutler.hcl has lost, and GoneWhy what follows from that.
	Gone    Gone
	GoneWhy string
}

// Behind reports that git is ahead of the last apply. The resource may have drifted as well.
func (s Status) Behind() bool { return s.Lag != platform.NoLag && s.Lag != platform.Unreadable }

var lagReasons = map[platform.Lag]string{
	platform.ValuesChanged: "The configuration was changed in the repository and has not been applied yet.",
	platform.Removed:       "Its configuration was removed from the repository, but the resource has not been deleted.",
	platform.Added:         "Its file was added to the repository by hand, and has never been applied.",
	platform.CodeChanged:   "The platform team changed its code or its settings, and that change has not been applied yet.",
	platform.Unfinished:    "It was imported. Some of its parts and outputs have not been created yet.",
}

const usesStale = "An output of a resource that it uses has changed, and it still has the old value."

// StatusOf works out the status of a resource that the actor may see, from its last checks and from main. The resource has
// the slot and the root that main gives it. open is its open request, or nil.
func StatusOf(a access.Actor, main *platform.Snapshot, ring *keys.Ring, c store.Checked, open *request.Request) Status {
	s := Status{
		UsesStale: c.UsesStale,
		Checking:  !c.RequestedAt.IsZero(),
		Health:    healthOf(c),
		HealthWhy: cmp.Or(c.Health.Detail, "It has not been checked yet."),
		ProbedAt:  c.Health.At,
	}
	var inputs string
	s.Lag, inputs = main.Lag(ring, c.Resource)
	s.Gone = goneFrom(main.Catalog, c.ID)
	s.GoneWhy = s.Gone.explain(c.Resource)
	lacksTeamValues := s.Gone == Gone{Team: true} && (s.Lag == platform.CodeChanged || s.Lag == platform.Unreadable)
	fileHasMoved := s.Lag == platform.Removed && open != nil && open.MovesFile() && open.NeedsRepair()
	if lacksTeamValues || fileHasMoved {
		s.Lag = platform.NoLag
	}

	var whyUnchecked string
	switch {
	case open != nil && open.NeedsRepair():
		whyUnchecked = "Its open request has not been applied in full, so Sutler cannot compare it with its configuration."
	case s.Gone.Team:
		whyUnchecked = "Its team is gone, so Sutler does not check it for changes."
	case !main.RunsEngine(c.ID):
		whyUnchecked = "The platform team's pipeline applies it, so Sutler does not check it for changes."
	default:
		s.Drift = stillHolds(c.Drift, s.Lag, inputs)
	}
	if failure := s.Drift.Failure; failure != nil && failure.Restricted && !a.SeesWholeRoot(c.ID) {
		s.Drift.Failure = &plan.Diagnostic{
			Summary: "The check failed with an error that may concern other teams",
			Detail:  "The platform reviewers can read it on this page.",
		}
	}
	s.Sync, s.SyncWhy = s.judgeSync(whyUnchecked, c.Inputs != "")
	if s.Lag == platform.Unreadable && (s.Gone.Kind || s.Gone.Environment) {
		s.SyncWhy = s.GoneWhy
	} else if s.Lag == platform.Unreadable {
		s.SyncWhy = cmp.Or(whyTargetIsInDoubt(main, c.Resource), s.SyncWhy)
	}
	return s
}

// whyTargetIsInDoubt is "" unless a resource cannot be planned because of its target.
func whyTargetIsInDoubt(main *platform.Snapshot, resource request.Resource) string {
	if err := main.CheckTarget(resource.ID, resource.Slot); err != nil {
		return "Sutler can neither check nor change it until the platform team fixes this: " + err.Error() + "."
	}
	return ""
}

func healthOf(c store.Checked) Health {
	switch {
	case !c.Health.Known:
		return HealthUnknown
	case c.Health.Failures > 0:
		return Unhealthy
	}
	return Healthy
}

// judgeSync weighs Lag and Drift. whyUnchecked says why no drift check counts for the resource, or is "".
func (s Status) judgeSync(whyUnchecked string, appliedBySutler bool) (sync Sync, why string) {
	drifted := len(s.Drift.Changes) > 0
	checked := !s.Drift.At.IsZero()
	failed := s.Drift.Failure != nil
	switch {
	case s.Lag == platform.Unreadable:
		return SyncUnknown, "Sutler cannot read its configuration or its code in the repository. The platform team has to fix that."
	case s.Behind() && drifted:
		return Drifted, "It was changed outside Sutler. " + lagReasons[s.Lag]
	case s.Behind() && checked && !failed:
		return OutOfSync, lagReasons[s.Lag] + " The last check found no change made outside Sutler."
	case s.Behind():
		return OutOfSync, lagReasons[s.Lag]
	case s.UsesStale && drifted:
		return Drifted, "It was changed outside Sutler. " + usesStale
	case s.UsesStale:
		return OutOfSync, usesStale
	case whyUnchecked != "":
		return SyncUnknown, whyUnchecked
	case failed:
		return SyncUnknown, "The last check failed."
	case drifted:
		return Drifted, "It was changed outside Sutler, so its real settings differ from those that Sutler last applied. " +
			"Sutler changes nothing until someone requests to undo or keep that."
	case checked:
		return Synced, "The last check found that it matches its configuration."
	case !appliedBySutler:
		return SyncUnknown, "Sutler has neither applied nor checked it yet."
	}
	return Synced, "Its latest configuration has been applied."
}

// stillHolds returns a drift check unless git has made it out of date. inputs is the digest of the root's inputs now.
func stillHolds(check store.Drift, lag platform.Lag, inputs string) store.Drift {
	sameInputs := check.Inputs == inputs || check.Inputs == ""
	behindNow := lag != platform.NoLag
	switch {
	case !lag.Comparable():
		return store.Drift{}
	case len(check.Changes) > 0 && (check.Behind || behindNow):
		return check // No commit undoes a change to the real thing.
	case sameInputs && (behindNow || !check.Behind):
		return check
	}
	return store.Drift{}
}

// Refresh asks for a resource to be checked, for drift and for health.
func (s *Service) Refresh(ctx context.Context, a access.Actor, id request.ResourceID) error {
	resource, err := lookup.Resource(ctx, s.store, a, id)
	if err != nil {
		return err
	}
	if err := a.Check(access.Maintain, resource.ID); err != nil {
		return err
	}
	return s.store.RequestChecks(ctx, resource.ID)
}
