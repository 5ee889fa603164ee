package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// mayRemain reports that the plan leaves behind something that may exist and that the state lacks.
func (a assessor) mayRemain(ctx context.Context) (bool, error) {
	if !a.Request.Deletes() && len(a.Request.Past) == 0 {
		return false, nil // Spare the usual request the work.
	}
	found := request.Inventory{
		Live:  slot.OwnAddresses(a.made, a.parsed.Existing),
		Gone:  slot.OwnAddresses(a.made, GoneAddresses(a.parsed)),
		Plans: map[int]request.ObjectChanges{a.Request.Current.Number: turnover(a.parsed.Changes)},
	}
	for _, rev := range a.Request.Past {
		if rev.Plan == nil || rev.Plan.Unread || rev.Apply == nil && !rev.MayHaveRun {
			continue
		}
		findings, err := a.Store.Findings(ctx, rev.Plan.Run)
		if err != nil {
			return false, fmt.Errorf("read the plan of revision %d: %w", rev.Number, err)
		}
		found.Plans[rev.Number] = turnover(findings.Changes)
	}
	var err error
	found.Expected, err = a.expectedObjects(ctx)
	if err != nil {
		return false, err
	}
	found.Restored, err = a.lastRestore(ctx)
	if err != nil {
		return false, err
	}
	remains := a.Request.Work().LeavesBehind(found)
	if !remains || a.in.StateOfDestroy == nil {
		return remains, nil
	}
	state, err := a.in.StateOfDestroy(ctx)
	if err != nil {
		return false, fmt.Errorf("read the state: %w", err)
	}
	found.Gone = slices.DeleteFunc(Addresses(state), func(address string) bool { return slices.Contains(found.Live, address) })
	return a.Request.Work().LeavesBehind(found), nil
}

// Addresses lists the objects in a state.
func Addresses(state plan.State) []string {
	var addresses []string
	for _, object := range state.Objects {
		addresses = append(addresses, object.Address)
	}
	return addresses
}

// GoneAddresses lists the objects that the state has, and that the plan's refresh did not find.
func GoneAddresses(parsed plan.Parsed) []string {
	var addresses []string
	for _, change := range parsed.Drift {
		if change.Verb == plan.Destroy {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

func turnover(changes []plan.Change) request.ObjectChanges {
	var t request.ObjectChanges
	for _, change := range changes {
		if change.Verb == plan.Create || change.Verb == plan.Replace || change.Imported != "" {
			t.Adds = append(t.Adds, change.Address)
		}
		if change.Verb == plan.Destroy || change.Verb == plan.Replace {
			t.Destroys = append(t.Destroys, change.Address)
		}
	}
	return t
}

// expectedObjects is how many objects of the resource the state should have.
func (a assessor) expectedObjects(ctx context.Context) (int, error) {
	resource, err := a.Store.Resource(ctx, a.Request.Resource)
	if errors.Is(err, store.ErrNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	if resource.Objects != nil {
		return *resource.Objects, nil
	}
	// Nobody has counted. A resource has an object, unless it is an entry that only feeds objects which all entries share.
	if slices.ContainsFunc(a.parsed.Unrelated.Changes, func(c plan.Change) bool { return c.Verb != plan.Create }) {
		return 0, nil
	}
	return 1, nil
}

// recentVersions bounds the search for a restored state. Only the request's own applies have written to it since they began.
const recentVersions = 1000

// lastRestore is when an admin last restored a version of the root's state, or zero. Only the built-in backend has versions.
func (a assessor) lastRestore(ctx context.Context) (time.Time, error) {
	versions, err := a.Store.StateVersions(ctx, a.Request.Root, 0, recentVersions)
	if err != nil {
		return time.Time{}, err
	}
	for _, version := range versions {
		if version.RestoredFrom > 0 {
			return version.Saved, nil
		}
	}
	return time.Time{}, nil
}
