package requests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// AccessEnd asks that another team's resource stops using one of the actor's team.
type AccessEnd struct {
	Resource, User request.ResourceID
	Reason, Ticket string
}

// EndAccess opens a request for the other team's resource. It empties the fields that use the resource or, if it cannot do without
// them, deletes it. The platform reviewers review that like any other, and the other team can neither edit nor cancel it.
func (s *Service) EndAccess(ctx context.Context, a access.Actor, end AccessEnd) (request.Request, error) {
	end.Resource, end.User = input.CleanResourceID(end.Resource), input.CleanResourceID(end.User)
	r, err := s.endAccess(ctx, a, end)
	return r, s.recorder.IfRefused(ctx, a, audit.Submit, err, auditlog.OnResource(end.Resource))
}

func (s *Service) endAccess(ctx context.Context, a access.Actor, end AccessEnd) (request.Request, error) {
	if _, err := lookup.Resource(ctx, s.store, a, end.Resource); err != nil {
		return request.Request{}, err
	}
	if err := a.Check(access.Give, end.Resource); err != nil && !a.Can(access.TakeOver, end.Resource) {
		return request.Request{}, err
	}
	fields, err := s.fieldsUsing(ctx, end)
	if err != nil {
		return request.Request{}, err
	}
	open, err := lookup.OpenRequest(ctx, s.store, end.User)
	if err != nil {
		return request.Request{}, err
	}
	if open != nil && open.Source.EndsAccess == end.Resource {
		return *open, nil
	}
	draft, err := s.draftAccessEnd(ctx, end, fields)
	if err != nil {
		return request.Request{}, err
	}
	if open != nil {
		if err := s.makeWayForOwner(ctx, a, open, end); err != nil {
			return request.Request{}, err
		}
	}
	return s.open(ctx, a, draft, store.Idempotency{})
}

// fieldsUsing names the fields of the other team's resource that have been applied with an output of this one.
func (s *Service) fieldsUsing(ctx context.Context, end AccessEnd) ([]string, error) {
	users, err := s.store.Users(ctx, end.Resource)
	if err != nil {
		return nil, err
	}
	var fields []string
	var asking request.ID
	for _, user := range users {
		switch {
		case user.ID != end.User:
		case user.Request != "":
			asking = user.Request
		default:
			fields = append(fields, user.Link.Field)
		}
	}
	switch {
	case len(fields) == 0 && asking == "":
		return nil, fault.InvalidField("user", "That resource does not use this one. The resource's page lists those that do.")
	case end.User.Team == end.Resource.Team:
		return nil, fault.InvalidField("user", "That is your own team's resource. Change or delete it on its own page.")
	case len(fields) == 0:
		return nil, s.whyOnlyAsked(ctx, asking)
	}
	return fields, nil
}

// whyOnlyAsked says what to do about an access that a request asks for, and that has not been applied in full.
func (s *Service) whyOnlyAsked(ctx context.Context, id request.ID) error {
	r, err := lookup.AnyRequest(ctx, s.store, id)
	switch {
	case err != nil:
		return err
	case r.NeedsRepair():
		return fault.Conflict("Request %s for that access has been merged or applied in part. Ask an admin to revert it.", id)
	}
	return fault.Conflict("That team has only asked for access so far. Reject request %s instead.", id)
}

// makeWayForOwner cancels the other team's open request. A resource has only one, so that team could otherwise keep its access
// by leaving a request open.
func (s *Service) makeWayForOwner(ctx context.Context, a access.Actor, open *request.Request, end AccessEnd) error {
	busy := fault.Conflict("%s has a request that is being applied, or that has stopped halfway. "+
		"Try again once that is closed, or ask the platform team.", end.User)
	switch {
	case open.EndsAccess():
		return fault.Conflict("%s has an open request that ends its use of another resource. Try again once that is closed.", end.User)
	case open.Deletes() && open.Review().MayLand():
		return fault.Conflict("The deletion of %s is approved already, and ends its access.", end.User)
	}
	cancel, err := s.unlessMerged(ctx, func(r *request.Request) error {
		if r.Rework().CanCancel() != nil {
			return busy
		}
		return r.Rework().Cancel(s.recorder.Act(a), "Team "+end.Resource.Team+" is ending the use of "+end.Resource.String()+".")
	})(open)
	if err != nil {
		return err
	}
	_, err = s.store.Update(ctx, open.ID, cancel)
	return err
}

// draftAccessEnd starts from what git holds, like any request.
func (s *Service) draftAccessEnd(ctx context.Context, end AccessEnd, fields []string) (request.Draft, error) {
	main, err := s.source.Main()
	if err != nil {
		return request.Draft{}, err
	}
	main = s.source.WithFormerTeam(main, end.User.Team)
	user, err := s.store.Resource(ctx, end.User)
	if err != nil {
		return request.Draft{}, lookup.NotFound(err)
	}
	user = main.Locate(user)
	var problems input.Problems
	d := request.Draft{
		Action: request.Update, Resource: user.ID, Slot: user.Slot, Root: user.Root, Applied: request.Holding(user.Applied),
		Reason: input.RequiredNote("reason", end.Reason, &problems), Ticket: input.Note("ticket", end.Ticket, &problems),
		Source: request.Source{EndsAccess: end.Resource},
	}
	d.Edit.Before, err = readSlot(main, user.Slot)
	if err != nil {
		return request.Draft{}, err
	}
	form, err := main.Form(user.ID, user.Slot)
	if err != nil {
		return request.Draft{}, errUnusable(err)
	}
	form.Existing, form.Cancel = true, ctx.Done()
	if err := withoutFields(form, &d, fields); err != nil {
		return request.Draft{}, err
	}
	if d.Action == request.Delete {
		if err := s.checkMayDelete(ctx, main.Catalog.Environment(user.ID.Environment).Deletion, d, &problems); err != nil {
			return request.Draft{}, err
		}
	}
	d.Demands = main.Catalog.Demands(form, d.Change())
	return d, errors.Join(ctx.Err(), problems.Err())
}

// withoutFields gives the draft the values without those fields, or makes it a deletion if the module's rules refuse that.
// A rule that the values break in any case is no reason to delete.
func withoutFields(form *catalog.Form, d *request.Draft, fields []string) error {
	base := cmp.Or(d.Edit.Before, d.Applied)
	values, err := parseSlot(form, d.Slot, base)
	if err != nil {
		return err
	}
	asItIs := form.Check(values, forms.JSON{})
	form.Start = maps.Clone(values)
	maps.DeleteFunc(form.Start, func(name string, _ cty.Value) bool { return slices.Contains(fields, name) })
	verdict := form.Check(values, forms.JSON{})
	d.Names = verdict.Names
	isNew := func(p fault.Problem) bool { return !slices.Contains(asItIs.Problems, p) }
	if slices.ContainsFunc(verdict.Problems, isNew) {
		d.Action, d.Removed, d.Names = request.Delete, base, asItIs.Names
		return nil
	}
	after, err := form.Render(base, verdict.Values)
	kept := slices.DeleteFunc(base.Links(), func(link request.Link) bool { return slices.Contains(fields, link.Field) })
	d.Edit.After = after.WithLinks(kept)
	return err
}

// checkMayDelete names no resource that uses the other team's, since those are no business of the actor's.
func (s *Service) checkMayDelete(ctx context.Context, rules settings.Deletion, d request.Draft, problems *input.Problems) error {
	const why = "%s cannot do without your resource, so ending its access deletes it. "
	if rules.Forbidden {
		return fault.Conflict(why+"The platform team allows no deletions in %s. Ask them to end it.", d.Resource, d.Resource.Environment)
	}
	if rules.NeedsTicket && d.Ticket == "" {
		problems.Add("ticket", fmt.Sprintf(why+"A deletion in %s needs a ticket. Enter its number or link.", d.Resource, d.Resource.Environment))
	}
	users, err := s.store.Users(ctx, d.Resource)
	if len(users) > 0 {
		return fault.Conflict(why+"But other resources use it. Ask team %s or the platform team to remove those first.",
			d.Resource, d.Resource.Team)
	}
	return err
}
