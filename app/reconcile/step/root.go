package step

import (
	"context"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// RootAt gathers the request's root at a commit. A transfer is planned as the receiving team's resource, with that team's credentials.
func (j *Job) RootAt(at *platform.Snapshot) (*platform.Root, error) {
	r := j.Request
	root, err := j.plannedOn(at).Root(r.Destination(), r.DestinationSlot(), r.Root)
	if err != nil {
		return nil, err
	}
	root.Form.Existing = !r.Action.Begins()
	j.addGiver(at, root.Form)
	return root, nil
}

// FormAt returns the form of the root that RootAt would gather.
func (j *Job) FormAt(at *platform.Snapshot) (*catalog.Form, error) {
	form, err := j.plannedOn(at).Form(j.Request.Destination(), j.Request.DestinationSlot())
	if err != nil {
		return nil, err
	}
	j.addGiver(at, form)
	return form, nil
}

// addGiver tells a transfer's form of the giving team's, unless that cannot be read. A transfer does not need it to be planned.
func (j *Job) addGiver(at *platform.Snapshot, form *catalog.Form) {
	r := j.Request
	if !r.Transfers() {
		return
	}
	if giver, err := j.Source.WithFormerTeam(at, r.Resource.Team).Form(r.Resource, r.Slot); err == nil {
		form.AppliedWith = &giver.Form
	}
}

// plannedOn returns a commit with stand-ins for the team and the kind, if the request needs them and sutler.hcl has lost them.
func (j *Job) plannedOn(at *platform.Snapshot) *platform.Snapshot {
	at = j.Source.WithFormerTeam(at, j.Request.Destination().Team)
	if j.Request.Forgets() {
		return at.ForForgetting(j.Request.Resource)
	}
	return at
}

// RootOnMain gathers the request's root from the protected branch. Nothing is ever run from the request's own branch.
func (j *Job) RootOnMain() (*platform.Root, error) {
	main, err := j.Source.Main()
	if err != nil {
		return nil, err
	}
	if hold := j.TeamsHold(main); hold != nil {
		return nil, hold
	}
	root, err := j.RootAt(main)
	if err != nil {
		return nil, RepoFault(err)
	}
	return root, nil
}

// CheckSlot returns a Conflict unless the revision still makes sense at that commit.
func (j *Job) CheckSlot(at *platform.Snapshot) error {
	held, err := at.Held(j.Request)
	if err != nil {
		return err
	}
	if !j.Request.SlotFits(held) {
		return Conflict(j.Request.Slot)
	}
	return nil
}

// Values returns the revision's values, or the last ones of a resource that is to go.
func (j *Job) Values() (tfvars.Values, error) {
	values, err := tfvars.Parse(j.Request.Slot.File, []byte(j.Request.Current.Values().Text))
	if err != nil {
		return nil, Hold(request.HoldConflict, "The values cannot be read: "+err.Error())
	}
	return values, nil
}

// ResourcesOfKind selects the stored resources of a kind in the request's environment.
func (j *Job) ResourcesOfKind(kind string) store.ResourceFilter {
	return store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: j.Request.Resource.Environment, Kind: kind}}
}

// LeasesAfter returns the resource's leases once the revision is applied.
func (j *Job) LeasesAfter(ctx context.Context, form *catalog.Form) ([]request.Lease, error) {
	leases, err := j.Store.Leases(ctx, j.Request.Resource)
	if err != nil {
		return nil, err
	}
	return platform.LeasesAfter(form, leases, j.Request), nil
}
