package requests

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// NewPromotion returns a submission that gives the next environment what a resource has. With an error, it still names the
// resource, for the audit log.
func (s *Service) NewPromotion(ctx context.Context, a access.Actor, id request.ResourceID) (Submission, error) {
	id = input.CleanResourceID(id)
	sub := Submission{Action: request.Update, Resource: id, Source: request.Source{Environment: id.Environment}}
	main, err := s.source.Main()
	if err != nil {
		return sub, err
	}
	if _, err := lookup.Resource(ctx, s.store, a, id); err != nil {
		return sub, err
	}
	if !a.InTeam(id.Team) {
		if err := a.Check(access.Ask, id); err != nil {
			return sub, err
		}
	}
	sub.Resource.Environment = offers.NextEnvironment(a, main.Catalog, id)
	if sub.Resource.Environment == "" {
		return sub, fault.Conflict("There is nowhere to promote this to. No environment after %s offers this type of resource to team %s.",
			id.Environment, id.Team)
	}
	_, err = s.store.Resource(ctx, sub.Resource)
	if errors.Is(err, store.ErrNotFound) {
		sub.Action = request.Create
		return sub, nil
	}
	return sub, err
}

// prefill gives the form the values that a promotion, a roll back or the keeping of a drift starts from.
func (vr validator) prefill(ctx context.Context, a access.Actor, v *Validation) error {
	switch source := v.Draft.Source; source {
	case request.Source{}:
		return nil
	case request.Source{Environment: source.Environment}:
		return vr.prefillPromotion(ctx, a, v)
	case request.Source{Request: source.Request}:
		return vr.prefillRollBack(ctx, a, v)
	case request.Source{Drift: true}:
		return vr.prefillDrift(ctx, a, v)
	}
	return fault.InvalidField("", "A request can promote or roll back, but not both.")
}

// prefillPromotion starts from what was applied in the other environment, and so was tried there, less what is leased.
func (vr validator) prefillPromotion(ctx context.Context, a access.Actor, v *Validation) error {
	from := v.Draft.Resource
	from.Environment = v.Draft.Source.Environment
	if from == v.Draft.Resource || !v.Draft.Action.Traits().Routine {
		return fault.InvalidField("promote_from",
			"A promotion copies the values of another environment. Name another one, and use the action create or update.")
	}
	resource, err := lookup.Resource(ctx, vr.store, a, from)
	if fault.Is(err, fault.KindNotFound) {
		return fault.InvalidField("promote_from", "Team %s has no %s of that name in %.40s.", from.Team, from.Kind, from.Environment)
	}
	if err != nil {
		return err
	}
	if err := v.checkPromotionOrder(from); err != nil {
		return err
	}
	leases, err := leasesOf(ctx, vr.store, from)
	if err != nil {
		return err
	}
	origin := v.Form
	if len(leases) > 0 { // Only the other environment's own form can read its amounts.
		origin, err = v.main.Form(from, resource.Slot)
		if err != nil {
			return errUnusable(err)
		}
	}
	return v.startFrom(origin, resource.Applied, leases)
}

// prefillRollBack starts from the values that an earlier request left, less what was leased at that time.
func (vr validator) prefillRollBack(ctx context.Context, a access.Actor, v *Validation) error {
	target, err := lookup.Request(ctx, vr.store, a, access.See, v.Draft.Source.Request)
	if err != nil {
		return err
	}
	if target.Address() != v.Draft.Resource || !resources.IsRollBackTarget(&target) || v.Draft.Action != request.Update {
		return fault.InvalidField("roll_back_to",
			"You can roll back only to a finished request for the same resource, and only with the action update.")
	}
	earlier, err := vr.store.Requests(ctx, store.RequestFilter{
		Scope: store.Scope{All: true}, Resource: target.Address(), After: target.ID, Limit: math.MaxInt32,
	})
	if err != nil {
		return fmt.Errorf("list the requests before %s: %w", target.ID, err)
	}
	slices.Reverse(earlier)
	leases := platform.ReplayLeases(v.Form, append(earlier, target))
	// A lease of the whole resource goes on, whatever its values are.
	return v.startFrom(v.Form, target.Current.Edit.After.Text, slices.DeleteFunc(leases, request.Lease.Whole))
}

// prefillDrift starts from the values that the real thing had at its last drift check.
func (vr validator) prefillDrift(ctx context.Context, a access.Actor, v *Validation) error {
	checked, err := lookup.Checked(ctx, vr.store, a, v.main, v.Draft.Resource)
	if err != nil {
		return err
	}
	v.Drift = resources.StatusOf(a, v.main, vr.keys, checked, nil).Drift.Changes
	if len(v.Drift) == 0 {
		return fault.Conflict("There is nothing to keep. The last check found no change that was made outside Sutler.")
	}
	v.Form.Start = v.Form.ValuesKeepingDrift(v.baseValues, v.Drift)
	return nil
}

// startFrom fills the form with values that were written for the form origin, less what the leases had added to them.
func (v *Validation) startFrom(origin *catalog.Form, text string, leases []request.Lease) error {
	values, err := tfvars.Parse("", []byte(text))
	if err != nil {
		return fmt.Errorf("parse the values to start from: %w", err)
	}
	v.startLinks = request.Holding(text).Links()
	v.Form.Start, v.OmittedLeases = platform.WithoutLeases(origin, values, leases)
	return nil
}
