package cli

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Editing is what the commands share that request new values for a resource that exists.
type Editing struct {
	Target     `embed:""`
	Answers    `embed:""`
	Ending     `embed:""`
	Submitting `embed:""`
}

func (cmd Editing) edit(ctx context.Context, t Terminal, s api.Submission) error {
	s.ExpiresAt = cmd.Until
	return cmd.submit(ctx, t, cmd.Resource, cmd.Answers, s)
}

// Change is `sutler change`.
type Change struct {
	Editing `embed:""`
}

// Run requests an update of the fields that are given.
func (cmd Change) Run(ctx context.Context, t Terminal) error {
	return cmd.edit(ctx, t, api.Submission{Action: string(request.Update)})
}

// KeepDrift is `sutler keep-drift`.
type KeepDrift struct {
	Editing `embed:""`
}

// Run requests an update to the values that the last check found.
func (cmd KeepDrift) Run(ctx context.Context, t Terminal) error {
	return cmd.edit(ctx, t, api.Submission{Action: string(request.Update), KeepDrift: true})
}

// RollBack is `sutler roll-back`.
type RollBack struct {
	To      string `required:"" placeholder:"REQUEST" help:"The earlier request whose values you want back. sutler history lists the requests."`
	Editing `embed:""`
}

// Run requests an update to the values of an earlier request.
func (cmd RollBack) Run(ctx context.Context, t Terminal) error {
	id, err := Ref{Request: cmd.To}.id()
	if err != nil {
		return err
	}
	return cmd.edit(ctx, t, api.Submission{Action: string(request.Update), RollBackTo: id})
}

// Promote is `sutler promote`.
type Promote struct {
	Placing `embed:""`
	Editing `embed:""`
}

// Run requests the resource's values in the next environment, as a create or an update.
func (cmd Promote) Run(ctx context.Context, t Terminal) error {
	id, err := parseResource(cmd.Resource)
	if err != nil {
		return err
	}
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	next, err := fetch[api.Promotion](ctx, c, call{path: path + "/promotion"})
	if err != nil {
		return err
	}
	s := api.Submission{Action: next.Action, PromoteFrom: id.Environment, Target: cmd.InTarget}
	id.Environment = next.Environment
	cmd.Resource = id.String()
	return cmd.edit(ctx, t, s)
}

// Import is `sutler import`.
type Import struct {
	Resource   string `arg:"" predictor:"place" help:"The address that the resource gets, ENV/TEAM/KIND/NAME."`
	Answers    `embed:""`
	Ending     `embed:""`
	Placing    `embed:""`
	Submitting `embed:""`
}

// Run requests that Sutler manage something that exists.
func (cmd Import) Run(ctx context.Context, t Terminal) error {
	s := api.Submission{Action: string(request.Import), Target: cmd.InTarget, ExpiresAt: cmd.Until}
	return cmd.submit(ctx, t, cmd.Resource, cmd.Answers, s)
}

// Sync is `sutler sync`.
type Sync struct {
	Target     `embed:""`
	Submitting `embed:""`
}

// Run requests that the configuration in the repository be applied.
func (cmd Sync) Run(ctx context.Context, t Terminal) error {
	cmd.Reason = cmp.Or(cmd.Reason, request.SyncReason)
	return cmd.submit(ctx, t, cmd.Resource, Answers{}, api.Submission{Action: string(request.Sync)})
}

// Removal is what `sutler delete` and `sutler forget` share.
type Removal struct {
	Target     `embed:""`
	Confirm    string `required:"" placeholder:"NAME" help:"Repeat the resource's name, to confirm that you mean this one."`
	Submitting `embed:""`
}

func (cmd Removal) remove(ctx context.Context, t Terminal, action request.Action) error {
	return cmd.submit(ctx, t, cmd.Resource, Answers{}, api.Submission{Action: string(action), Confirm: cmd.Confirm})
}

// Delete is `sutler delete`.
type Delete struct {
	Removal `embed:""`
}

// Run requests the resource's deletion.
func (cmd Delete) Run(ctx context.Context, t Terminal) error {
	return cmd.remove(ctx, t, request.Delete)
}

// Forget is `sutler forget`.
type Forget struct {
	Removal `embed:""`
}

// Run requests that Sutler stop managing the resource.
func (cmd Forget) Run(ctx context.Context, t Terminal) error {
	return cmd.remove(ctx, t, request.Forget)
}

// Extend is `sutler extend`.
type Extend struct {
	Target `embed:""`
	Until  string `placeholder:"END" help:"The new end date, such as Friday or 2030-01-31. The default adds the length of time that was first requested."`
	Lease  string `placeholder:"ID" help:"Which end date to move, if the resource has several. sutler status lists their IDs."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run requests a later end of a lease.
func (cmd Extend) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	lease := strings.TrimSpace(cmd.Lease)
	if lease == "" {
		resource, err := fetch[api.Resource](ctx, c, call{path: path})
		if err != nil {
			return err
		}
		lease, err = onlyLease(resource.Leases)
		if err != nil {
			return err
		}
	}
	return cmd.post(ctx, c, t, path+"/leases/"+url.PathEscape(lease)+"/extend", api.Extension{ExpiresAt: cmd.Until})
}

// onlyLease returns the ID of a resource's lease, if there is no doubt which is meant.
func onlyLease(leases []api.Lease) (string, error) {
	switch len(leases) {
	case 0:
		return "", fail(ExitConflict, "Nothing about this resource is temporary, so there is no end date to extend.")
	case 1:
		return leases[0].ID, nil
	}
	var choices []string
	for _, lease := range leases {
		choices = append(choices, "--lease "+lease.ID+" for "+leaseText(lease))
	}
	return "", fail(ExitInvalid, "This resource has several end dates. Choose one:%s", nextLine+plain(strings.Join(choices, nextLine)))
}
