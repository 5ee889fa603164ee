package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// mayRemain reports that the plan leaves behind something that may exist and that the state lacks.
func (j *job) mayRemain(ctx context.Context, root *platform.Root, parsed plan.Parsed, run request.RunID) (bool, error) {
	if !j.r.Deletes() && len(j.r.Past) == 0 {
		return false, nil // Spare the usual request the work.
	}
	found := request.Inventory{
		Live:  j.own(root, parsed.Existing),
		Gone:  j.own(root, goneAddresses(parsed)),
		Plans: map[int]request.Turnover{j.r.Current.Number: turnover(parsed.Changes)},
	}
	for _, rev := range j.r.Past {
		if rev.Plan == nil || rev.Plan.Unread || rev.Apply == nil && !rev.MayHaveRun {
			continue
		}
		findings, err := j.Store.Findings(ctx, rev.Plan.Run)
		if err != nil {
			return false, fmt.Errorf("read the plan of revision %d: %w", rev.Number, err)
		}
		found.Plans[rev.Number] = turnover(findings.Changes)
	}
	var err error
	found.Expected, err = j.expectedObjects(ctx, parsed)
	if err != nil {
		return false, err
	}
	found.Restored, err = j.lastRestore(ctx)
	if err != nil {
		return false, err
	}
	remains := j.r.LeavesBehind(found)
	if !remains || !j.r.Deletes() || j.r.Slot.Shared() {
		return remains, nil
	}
	// A plan made with -destroy says nothing of the objects that its refresh found gone. Only the state does.
	state, err := j.plannedState(ctx, root, run)
	if err != nil {
		return false, fmt.Errorf("read the state: %w", err)
	}
	found.Gone = slices.DeleteFunc(addressesIn(state), func(address string) bool { return slices.Contains(found.Live, address) })
	return j.r.LeavesBehind(found), nil
}

// plannedState reads the state in the work directory in which that run has just made its plan.
func (j *job) plannedState(ctx context.Context, root *platform.Root, id request.RunID) (plan.State, error) {
	rn, err := j.newRun(ctx, id, root)
	if err != nil {
		return plan.State{}, err
	}
	if err := j.equip(ctx, rn, config.PlanPhase); err != nil {
		return plan.State{}, err
	}
	src, err := rn.workspace.ShowState(ctx, rn.env, io.Discard)
	if err != nil {
		return plan.State{}, err
	}
	return plan.ParseState(src, &rn.secrets)
}

// own picks the resource's objects from those of its root.
func (j *job) own(root *platform.Root, addresses []string) []string {
	if root.Form.Shared == nil {
		return addresses
	}
	entry := root.Form.Shared.Holding(j.r.Slot.Key, j.r.MadeVersions()...)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return !entry.Owns(address) })
}

func addressesIn(state plan.State) []string {
	var addresses []string
	for _, object := range state.Objects {
		addresses = append(addresses, object.Address)
	}
	return addresses
}

// goneAddresses lists the objects that the state has, and that the plan's refresh did not find.
func goneAddresses(parsed plan.Parsed) []string {
	var addresses []string
	for _, change := range parsed.Outside {
		if change.Verb == plan.Destroy {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

func turnover(changes []plan.Change) request.Turnover {
	var t request.Turnover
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
func (j *job) expectedObjects(ctx context.Context, parsed plan.Parsed) (int, error) {
	resource, err := j.Store.Resource(ctx, j.r.Resource)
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
	if slices.ContainsFunc(parsed.Also.Changes, func(c plan.Change) bool { return c.Verb != plan.Create }) {
		return 0, nil
	}
	return 1, nil
}

// recentVersions bounds the search for a restored state. Only the request's own applies have written to it since they began.
const recentVersions = 1000

// lastRestore is when an admin last restored a version of the root's state, or zero. Only the built-in backend has versions.
func (j *job) lastRestore(ctx context.Context) (time.Time, error) {
	versions, err := j.Store.StateVersions(ctx, j.r.Root, 0, recentVersions)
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
