package bundles

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Removal is what a person fills in to delete a bundle, or to undo a request for one.
type Removal struct {
	Reason, Ticket string
	// Confirm is the bundle's name, as typed.
	Confirm string
}

func (r Removal) problems(b bundle.Bundle) input.Problems {
	var problems input.Problems
	input.RequiredNote("reason", r.Reason, &problems)
	if request.CleanName(r.Confirm) != b.ID.Name {
		problems.Add("confirm", "Type "+b.ID.Name+" to confirm that you want to delete its parts, with any data in them.")
	}
	return problems
}

// Delete asks to delete every part of the bundle that a request is for, in the reverse order. It returns the new request.
func (s *Service) Delete(ctx context.Context, a access.Actor, id request.BatchID, r Removal) (*bundle.Request, error) {
	q, err := s.delete(ctx, a, id, r)
	return q, s.recorder.IfRefused(ctx, a, audit.Submit, err)
}

func (s *Service) delete(ctx context.Context, a access.Actor, id request.BatchID, removal Removal) (*bundle.Request, error) {
	standing, err := s.standing(ctx, a, id)
	if err != nil {
		return nil, err
	}
	d, err := s.newDraft(a, bundle.Details{Action: bundle.Delete, Bundle: standing.Bundle})
	if err != nil {
		return nil, err
	}
	wrong := refusals{problems: removal.problems(standing.Bundle)}
	for _, part := range slices.Backward(standing.Existing()) {
		if err := s.addDeletion(ctx, a, d, part, removal); err != nil && wrong.add(part, err) != nil {
			return nil, err
		}
	}
	if err := wrong.err(); err != nil {
		return nil, err
	}
	return s.open(ctx, d)
}

// addDeletion adds the deletion of a part. The parts that come after it go first, so they do not keep it in use.
func (s *Service) addDeletion(ctx context.Context, a access.Actor, d *draft, part bundle.Part, removal Removal) error {
	sub := requests.Submission{
		Action: request.Delete, Resource: part.Resource, Answers: forms.Typed{},
		Reason: removal.Reason, Ticket: removal.Ticket, Confirm: part.Resource.Name,
	}
	for _, other := range d.Bundle.Parts {
		if d.Bundle.ComesAfter(other.Name, part.Name) {
			sub.LeavingWith = append(sub.LeavingWith, other.Resource)
		}
	}
	prepared, err := s.requests.Prepare(ctx, a, sub)
	if err != nil {
		return err
	}
	d.add(part, prepared)
	return nil
}

// Undo gives up a request that cannot be finished. It cancels the members that have not landed. It returns a new request, which
// reverts those that have stopped halfway, and deletes the parts that were created, in the reverse order.
func (s *Service) Undo(ctx context.Context, a access.Actor, id request.BatchID, r Removal) (*bundle.Request, error) {
	q, err := s.undo(ctx, a, id, r)
	return q, s.recorder.IfRefused(ctx, a, audit.Revert, err)
}

func (s *Service) undo(ctx context.Context, a access.Actor, id request.BatchID, removal Removal) (*bundle.Request, error) {
	q, err := s.Get(ctx, a, id)
	if err != nil {
		return nil, err
	}
	standing, err := s.store.StandingBundle(ctx, q.Bundle)
	if err != nil {
		return nil, err
	}
	if err := checkUndo(a, q, standing); err != nil {
		return nil, err
	}
	if err := s.checkNotMerged(ctx, q); err != nil {
		return nil, err
	}
	d, err := s.newDraft(a, bundle.Details{Action: bundle.Undo, Bundle: q.Bundle, From: id})
	if err != nil {
		return nil, err
	}
	d.Reason = input.Note("reason", removal.Reason, new(input.Problems)) // A member that is reverted has the reason that it was made with.
	u := undoing{by: d.ID, act: d.Asked, seen: map[request.ID]progress{}, reverts: map[request.ID]transition{}}
	wrong := refusals{problems: removal.problems(q.Bundle)}
	for i, r := range slices.Backward(q.Members) {
		part := *q.Bundle.Part(q.Places[i].Name)
		u.seen[r.ID] = progressOf(r)
		var err error
		switch {
		case r.NeedsRepair():
			u.reverts[r.ID], err = s.addRevert(a, d, part, *r, removal.Reason)
		case standing.CreatedBy(r):
			err = s.addDeletion(ctx, a, d, part, removal)
		}
		if err != nil && wrong.add(part, err) != nil {
			return nil, err
		}
	}
	if err := wrong.err(); err != nil {
		return nil, err
	}
	d.Ends, d.End = id, u.end
	return s.open(ctx, d)
}

// checkUndo says why the actor cannot undo the request now, or nil.
func checkUndo(a access.Actor, q *bundle.Request, standing bundle.Standing) error {
	for _, r := range q.Members {
		if err := a.CheckOn(access.Withdraw, r); err != nil {
			return err
		}
	}
	if q.Action != bundle.Create && q.Action != bundle.Promote {
		return fault.Conflict("Only a request that creates or promotes a bundle can be undone. Retry it, or go on from each part's own page.")
	}
	if err := q.CanUndo(); err != nil {
		return err
	}
	if !slices.ContainsFunc(q.Members, func(r *request.Request) bool { return r.NeedsRepair() || standing.CreatedBy(r) }) {
		return fault.Conflict("Nothing that this request has created is left, so there is nothing to undo.")
	}
	return nil
}

// addRevert adds a member that has stopped halfway to the draft. It returns the change that reverts it, and moves it there.
func (s *Service) addRevert(a access.Actor, d *draft, part bundle.Part, r request.Request, reason string) (transition, error) {
	revert, err := s.requests.RevertOf(a, &r, reason)
	if err != nil {
		return nil, err
	}
	if err := revert(&r); err != nil {
		return nil, err
	}
	d.AddPart(part, &r, d.reviewersOf(r.Resource))
	return func(stored *request.Request) error {
		stored.Membership().Join(*r.Part)
		return revert(stored)
	}, nil
}

// progress is as much of a member as decides how it is undone.
type progress struct {
	closed, needsRepair bool
	revision            int
}

func progressOf(r *request.Request) progress {
	return progress{closed: r.Closed != nil, needsRepair: r.NeedsRepair(), revision: r.Current.Number}
}

// undoing ends the batch that is undone, in the transaction that stores the batch which undoes it.
type undoing struct {
	by      request.BatchID
	act     request.Act
	seen    map[request.ID]progress
	reverts map[request.ID]transition
}

func (u undoing) end(g *batch.Group) error {
	if err := g.CanUndo(); err != nil {
		return err
	}
	if slices.ContainsFunc(g.Members, func(r *request.Request) bool { return progressOf(r) != u.seen[r.ID] }) {
		return fault.Conflict("A part has moved on just now. Look at the parts again, and then repeat this.")
	}
	g.UndoneBy = u.by
	for _, r := range g.Open() {
		end := u.reverts[r.ID]
		if end == nil {
			end = func(r *request.Request) error { return r.Rework().Cancel(u.act, "The whole bundle is being undone.") }
		}
		if err := end(r); err != nil {
			return err
		}
	}
	return nil
}
