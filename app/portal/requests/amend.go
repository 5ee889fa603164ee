package requests

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// NewAmendment returns a submission that amends a request's current revision, with its ticket and its lease as they are.
func (s *Service) NewAmendment(ctx context.Context, a access.Actor, id request.ID) Submission {
	r, _ := lookup.Request(ctx, s.store, a, access.See, id) // Preview and Submit say what is wrong.
	sub := Submission{Amends: id, Ticket: r.Ticket, Amended: request.Seen{Revision: r.Current.Number}}
	if lease := r.Current.Lease; lease != nil {
		sub.Until = input.DeadlineText(lease.Until)
	}
	return sub
}

// amendOnce adds a revision, unless the same form has added it already.
func (s *Service) amendOnce(ctx context.Context, a access.Actor, sub Submission) (request.Request, error) {
	var key string
	if sub.Key != "" {
		key = s.keys.Digest("amendment", a.ID, sub.Key)
	}
	r, refusal := s.amend(ctx, a, sub, key)
	if refusal == nil {
		return r, nil
	}
	if key != "" {
		// A form that is sent twice finds its own amendment in the way.
		current, err := lookup.Request(ctx, s.store, a, access.Ask, sub.Amends)
		if err == nil && current.Current.Submission == key {
			return current, nil
		}
	}
	return request.Request{}, explainTakenName(refusal)
}

func (s *Service) amend(ctx context.Context, a access.Actor, sub Submission, key string) (request.Request, error) {
	before, err := lookup.Request(ctx, s.store, a, access.Ask, sub.Amends)
	if err != nil {
		return request.Request{}, err
	}
	if err := before.Review().CheckSeen(sub.Amended); err != nil {
		return request.Request{}, err
	}
	v, err := s.validator.validate(ctx, a, sub)
	if err != nil {
		return request.Request{}, err
	}
	draft, err := buildDraft(sub, v)
	if err != nil {
		return request.Request{}, err
	}
	if err := s.keepSecrets(ctx, v); err != nil {
		return request.Request{}, err
	}
	draft.Submission = key
	admissions, err := s.capacityAdmissions(draft)
	if err != nil {
		return request.Request{}, err
	}
	return s.store.Update(ctx, sub.Amends, func(r *request.Request) error {
		// The answers were laid over that revision, so they would undo one that has come since.
		if err := r.Review().CheckSeen(request.Seen{Revision: before.Current.Number}); err != nil {
			return err
		}
		return r.Rework().Amend(s.recorder.Act(a), draft)
	}, admissions...)
}

// locateAmendment checks that the actor may amend the request, and starts the draft from it.
func (vr validator) locateAmendment(ctx context.Context, a access.Actor, sub Submission, v *Validation) error {
	r, err := lookup.Request(ctx, vr.store, a, access.Ask, sub.Amends)
	if err != nil {
		return err
	}
	if err := r.Rework().CanAmend(); err != nil {
		return err
	}
	if err := a.Service.CheckAmendment(&r); err != nil {
		return err
	}
	inGit, err := readSlot(v.main, r.Slot)
	if err != nil {
		return err
	}
	takenMeanwhile := r.Action.Begins() && !r.NeedsRepair() && inGit.Present
	if takenMeanwhile && !r.Slot.Traits().NamesTeam {
		return errNameTaken(r.Resource.Name) // Someone else's entry is not to be shown, let alone amended.
	}
	v.amended = &r
	v.Draft = request.Draft{
		Action: r.Action, Resource: r.Resource, Slot: r.Slot, Root: r.Root, Edit: request.Edit{Before: inGit}, Applied: r.Applied,
	}
	v.base, err = amendmentBase(&r, inGit)
	return err
}

// amendmentBase returns what an amendment's answers are laid over. If someone has changed the slot on main, it keeps
// both their change and the request's.
func amendmentBase(r *request.Request, inGit request.Content) (request.Content, error) {
	if !inGit.Present || r.SlotFits(inGit) {
		return r.Current.Values(), nil
	}
	if r.Current.Apply != nil {
		return inGit, nil // Their change was made on top of the request's.
	}
	text, err := tfvars.Rebase(r.Current.Edit.Before.Text, r.Current.Values().Text, inGit.Text)
	if err != nil {
		return request.Content{}, conflict.Unreadable(err)
	}
	own := request.Edit{Before: r.Current.Edit.Before, After: r.Current.Values()}
	return request.Holding(text).WithNotesOf(inGit).WithNoteChanges(own), nil
}

// valuesBefore returns what git held without this request. Once an amended request has been merged, main holds its own edit.
func (v *Validation) valuesBefore() request.Content {
	if v.amended != nil && v.amended.NeedsRepair() {
		return v.amended.Original
	}
	return v.Draft.Edit.Before
}
