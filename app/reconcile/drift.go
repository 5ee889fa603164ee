package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// driftPatience is how long a check is put off while its root is being applied.
const driftPatience = 2 * time.Second

const driftWorkspace = "drift"

// CheckDrift checks the root that is due next, and reports whether there was one.
func (in Inspector) CheckDrift(ctx context.Context) (bool, error) {
	first, err := in.Store.DriftDue(ctx, in.Environments)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	began := in.Now()
	// This outlasts a check, so only one whose server has died is taken again.
	until := began.Add(4 * in.Runner.Limits().PlanLimit)
	unscheduled := first.DriftDue.IsZero() && first.Wanted.IsZero()
	if unscheduled {
		until = in.NextDrift(first.Root, began)
	}
	if err = in.Store.PutOffDrift(ctx, first, until); err == nil && !unscheduled {
		first.DriftDue = until
		if err = in.checkRoot(ctx, first, began); err != nil && ctx.Err() == nil {
			pause := time.Minute
			if errors.Is(err, errBlocked) {
				pause, err = driftPatience, nil
			}
			err = errors.Join(err, in.Store.PutOffDrift(ctx, first, in.Now().Add(pause)))
		}
	}
	if errors.Is(err, store.ErrNotFound) { // It has been taken, asked for again or deleted.
		err = nil
	}
	return true, err
}

// checkRoot plans main, and records for each resource of the root what has drifted.
func (in Inspector) checkRoot(ctx context.Context, first store.Checked, began time.Time) error {
	in.CatchUp(ctx)
	main, err := in.Source.Main()
	if err != nil {
		return err
	}
	placed := main.Placed(first.Resource)
	all, err := in.onRoot(ctx, main, first)
	if err == nil {
		err = in.checkQuiet(ctx, placed.Root, began)
	}
	if err != nil {
		return err
	}
	var parsed plan.Parsed
	var failure *plan.Diagnostic
	worthPlanning := slices.ContainsFunc(all, func(c store.Checked) bool {
		lag, _ := main.Lag(in.Keys, c.Resource)
		return lag.Comparable()
	})
	if worthPlanning && main.Catalog.Applier(first.ID) == nil {
		parsed, failure = in.planAt(ctx, main, placed, driftWorkspace)
	}
	if err := cmp.Or(ctx.Err(), in.checkQuiet(ctx, placed.Root, began)); err != nil {
		return err
	}
	for _, c := range all {
		found, notice := in.verdict(main, c, parsed, failure)
		if err := in.Store.SaveDrift(ctx, c, found, in.NextDrift(first.Root, in.Now()), notice); err != nil {
			return err
		}
	}
	return nil
}

// onRoot lists the resources that share first's root, placed.
func (in Inspector) onRoot(ctx context.Context, main *platform.Snapshot, first store.Checked) ([]store.Checked, error) {
	if !first.Slot.Shared() {
		return []store.Checked{first}, nil
	}
	root := main.Placed(first.Resource).Root
	all, err := in.Store.AllChecked(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: first.ID.Environment}})
	for i := range all {
		all[i].Resource = main.Placed(all[i].Resource)
	}
	return slices.DeleteFunc(all, func(c store.Checked) bool { return c.Root != root }), err
}

// checkQuiet returns errBlocked if a request is landing on the root, or has since then. A plan would see half of that.
func (in Inspector) checkQuiet(ctx context.Context, root request.RootID, since time.Time) error {
	landing, err := in.Store.Landing(ctx, &request.Request{Root: root}, since)
	if slices.ContainsFunc(landing, func(r request.Request) bool {
		return r.Lane || r.Closed != nil || r.Current.Apply != nil && r.WaitingSince().After(since)
	}) {
		return errBlocked
	}
	return err
}

func (in Inspector) verdict(main *platform.Snapshot, c store.Checked, parsed plan.Parsed, failure *plan.Diagnostic) (store.Drift, *request.Notice) {
	lag, inputs := main.Lag(in.Keys, c.Resource)
	if !lag.Comparable() {
		return c.Drift, nil
	}
	found := store.Drift{At: in.Now(), Inputs: inputs, Behind: lag != platform.None, Failure: failure, Told: c.Drift.Told}
	if failure != nil {
		return found, nil
	}
	found.Changes, found.Failure = driftOf(main, c.Resource, parsed, found.Behind)
	if found.Failure != nil {
		return found, nil
	}
	found.Told = len(found.Changes) > 0
	if !found.Told || c.Drift.Told {
		return found, nil
	}
	words := fmt.Sprintf("%s no longer as git says. Its page shows how, and offers to restore or to keep that.", english.Plural(len(found.Changes), "object is", "objects are"))
	return found, new(c.ID.Notice(request.TopicDrift, words, found.At))
}

// driftOf picks from a plan of main the changes that would undo the resource's drift, or says why it cannot.
// Unless the resource is behind git, those are all the changes to its objects.
func driftOf(main *platform.Snapshot, resource request.Resource, parsed plan.Parsed, behind bool) ([]plan.Change, *plan.Diagnostic) {
	changes, owns := parsed.Changes, func(string) bool { return true }
	if resource.Slot.Shared() && len(changes) > 0 {
		shared := main.Catalog.Kind(resource.ID.Kind).Shared[resource.ID.Environment]
		entry := shared.Holding(resource.Slot.Key, request.Holding(resource.Applied))
		owns = entry.Owns
		changes = slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool { return !owns(change.Address) })
		if len(changes) == 0 && !entry.OwnsAny(parsed.Existing) {
			return nil, &plan.Diagnostic{Summary: "Its root is not as git says, and Sutler cannot tell which objects are this entry's"}
		}
	}
	if !behind {
		return changes, nil
	}
	drift := undoingOutside(changes, parsed.Outside)
	creations := slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool { return change.Verb != plan.Create })
	if len(creations) > 0 && stateLacksSome(resource, parsed, owns) {
		// No refresh finds an object that is missing from the state itself.
		drift = slices.DeleteFunc(drift, func(change plan.Change) bool { return change.Verb == plan.Create })
		drift = append(drift, creations...)
	}
	return drift, nil
}

// stateLacksSome reports that the state has fewer of the resource's objects than its last apply left.
func stateLacksSome(resource request.Resource, parsed plan.Parsed, owns func(address string) bool) bool {
	recorded := slices.Concat(parsed.Existing, goneAddresses(parsed))
	recorded = slices.DeleteFunc(recorded, func(address string) bool { return !owns(address) })
	if resource.Objects == nil {
		return len(recorded) == 0
	}
	return len(recorded) < *resource.Objects
}

// planAt returns what applying a commit would change, or why that cannot be told.
func (in Inspector) planAt(ctx context.Context, at *platform.Snapshot, resource request.Resource, workspace string) (plan.Parsed, *plan.Diagnostic) {
	parsed, findings, err := in.planRoot(ctx, at, resource, workspace)
	switch {
	case err == nil:
		return parsed, nil
	case len(findings.Diagnostics) > 0:
		findings.Diagnostics[0].Restricted = resource.Slot.Shared()
		return parsed, &findings.Diagnostics[0]
	}
	return parsed, in.diagnostic(ctx, err, resource.ID)
}

func (in Inspector) diagnostic(ctx context.Context, err error, id request.ResourceID) *plan.Diagnostic {
	if hold, explained := errors.AsType[*holdError](err); explained {
		return &plan.Diagnostic{Summary: strings.TrimSuffix(hold.message, ".")}
	}
	if ctx.Err() == nil {
		in.Log.ErrorContext(ctx, "a plan outside any request could not be made", "resource", id, "error", err)
	}
	return &plan.Diagnostic{Summary: "The server could not run the plan", Detail: "An admin will find the cause in its log."}
}

func (in Inspector) planRoot(ctx context.Context, at *platform.Snapshot, resource request.Resource, workspace string) (parsed plan.Parsed, findings store.Findings, err error) {
	root, err := at.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil {
		return parsed, findings, needsMending(err)
	}
	if err := in.checkReach(root); err != nil {
		return parsed, findings, err
	}
	rn, err := in.runOn(root, workspace)
	if err != nil {
		return parsed, findings, err
	}
	defer func() { err = errors.Join(err, rn.workspace.Remove()) }()
	if root.BuiltInState() {
		var end func()
		rn.env, end = in.State.Lend(resource.Root)
		defer end()
		rn.secrets.Add(rn.env["TF_HTTP_PASSWORD"])
	}
	var planJSON []byte
	spec, err := root.AsCommitted()
	if err == nil {
		_, _, err = in.fetchCredentials(ctx, rn, config.PlanPhase)
	}
	if err == nil {
		err = rn.workspace.Prepare(spec)
	}
	if err == nil {
		err = rn.workspace.Init(ctx, rn.env, rn)
	}
	if err == nil {
		planJSON, err = rn.workspace.Plan(ctx, rn.env, runner.Scope{}, rn)
	}
	if err == nil {
		parsed, err = plan.Parse(planJSON, &rn.secrets, nil)
	} else if errors.Is(err, runner.ErrEngine) {
		findings, _ = rn.diagnose(ctx) // Without any, the server's log gets the error.
	}
	return parsed, findings, err
}
