package requests

import (
	"context"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

// Decision is the signature that Reject, Cancel and the like share. Each is refused if the request is no longer as it was seen.
type Decision func(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error)

// Reject turns a request down. It needs a reason.
func (s *Service) Reject(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	reject := s.withReason(a, requiredReason(reason), seen, asReview(request.Review.Reject))
	return s.decide(ctx, a, id, attempt{right: access.Decide, action: audit.Reject}, s.unlessMerged(ctx, reject))
}

// Cancel withdraws a request.
func (s *Service) Cancel(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	cancel := s.withReason(a, optionalReason(reason), seen, asRework(request.Rework.Cancel))
	return s.decide(ctx, a, id, attempt{right: access.Withdraw, action: audit.Cancel}, s.unlessMerged(ctx, cancel))
}

// RequestChanges hands a request back to its team. It needs a reason.
func (s *Service) RequestChanges(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	handBack := s.withReason(a, requiredReason(reason), seen, asReview(request.Review.RequestChanges))
	return s.decide(ctx, a, id, attempt{right: access.Decide, action: audit.RequestChanges}, always(handBack))
}

// Retry plans a stopped request again.
func (s *Service) Retry(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	retry := s.withReason(a, optionalReason(reason), seen, asRework(request.Rework.Retry))
	return s.decide(ctx, a, id, attempt{right: access.Retry, action: audit.Retry}, always(retry))
}

// Unlock asks the worker to release the state lock that the request's interrupted apply has left.
func (s *Service) Unlock(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	unlock := s.withReason(a, optionalReason(reason), seen, asRework(request.Rework.AskUnlock))
	return s.decide(ctx, a, id, attempt{right: access.Unlock, action: audit.Unlock}, always(unlock))
}

// Comment adds to a request's thread.
func (s *Service) Comment(ctx context.Context, a access.Actor, id request.ID, text string) (request.Request, error) {
	return s.decide(ctx, a, id, attempt{right: access.Discuss, action: audit.Comment}, func(*request.Request) (change, error) {
		var problems input.Problems
		note := input.Note("text", text, &problems)
		if note == "" {
			return nil, fault.InvalidField("text", "Write the comment first.")
		}
		if err := problems.Err(); err != nil {
			return nil, err
		}
		return func(r *request.Request) error { return r.Comment(s.recorder.Act(a), note) }, nil
	})
}

// ImportInstead turns a request to create what turns out to exist into one to import it.
func (s *Service) ImportInstead(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return s.decide(ctx, a, id, attempt{right: access.Ask, action: audit.Amend}, func(r *request.Request) (change, error) {
		main, err := s.source.Main()
		if err != nil {
			return nil, err
		}
		if err := r.Rework().CanImportInstead(); err != nil {
			return nil, err
		}
		if err := checkAllowed(a, main.Catalog, request.Import, r.Resource); err != nil {
			return nil, err
		}
		return s.withReason(a, optionalReason(reason), seen, asRework(request.Rework.ImportInstead)), nil
	})
}

// Revert asks to undo a request that was merged or applied in part. The revert is reviewed too.
func (s *Service) Revert(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	revert := s.fromMain(a, reason, seen, request.Rework.Revert)
	return s.decide(ctx, a, id, attempt{right: access.Withdraw, action: audit.Revert}, revert)
}

// ForgetInstead turns a request that cannot be repaired into one to stop managing its resource. That is reviewed too.
func (s *Service) ForgetInstead(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	forget := func(r *request.Request) (change, error) {
		if err := a.Service.CheckAction(request.Forget); err != nil {
			return nil, err
		}
		return s.fromMain(a, reason, seen, request.Rework.ForgetInstead)(r)
	}
	return s.decide(ctx, a, id, attempt{right: access.Withdraw, action: audit.Amend}, forget)
}

// reasoned is a transition that takes a person's reason.
type reasoned = func(r *request.Request, act request.Act, reason string) error

func asReview(do func(request.Review, request.Act, string) error) reasoned {
	return func(r *request.Request, act request.Act, reason string) error { return do(r.Review(), act, reason) }
}

func asRework(do func(request.Rework, request.Act, string) error) reasoned {
	return func(r *request.Request, act request.Act, reason string) error { return do(r.Rework(), act, reason) }
}

// always is the preparation of a decision that has no checks of its own.
func always(do change) preparation {
	return func(*request.Request) (change, error) { return do, nil }
}

// forgeWait is short, because a forge that does not answer must not keep anyone from saying no.
const forgeWait = 3 * time.Second

// unlessMerged prepares a decision that closes a request. It asks the forge first, since a merge by hand that Sutler has
// not seen yet would leave the values on main with no request to answer for them.
func (s *Service) unlessMerged(ctx context.Context, do change) preparation {
	return func(r *request.Request) (change, error) {
		if r.OpenMR() == nil || r.Phase() == request.Applying {
			return do, nil
		}
		ctx, cancel := context.WithTimeout(ctx, forgeWait)
		defer cancel()
		mr, err := s.forge.Find(ctx, r.Branch().Name, r.OpenMR().Number)
		if err == nil && mr.State == forge.Merged && !mr.Retargeted {
			return nil, fault.Conflict("Someone has just merged the %s by hand. Reload this page in a moment to see what you can do now.",
				s.forge.Capabilities().Word)
		}
		return do, nil
	}
}

// fromMain prepares a transition that starts from what the request's slot holds on main now.
func (s *Service) fromMain(
	a access.Actor, reason string, seen []request.Seen, transition func(request.Rework, request.Act, request.Content, string) error,
) preparation {
	return func(r *request.Request) (change, error) {
		main, err := s.source.Main()
		if err != nil {
			return nil, err
		}
		inGit, err := unlessUnsafe(main.Held(r))
		if err != nil {
			return nil, err
		}
		// The new revision keeps the slot's text, so that must hold no secret.
		if form, err := main.Form(r.Resource, r.Slot); err == nil {
			if _, err := parseSlot(form, r.Slot, inGit); err != nil {
				return nil, err
			}
		}
		return s.withReason(a, optionalReason(reason), seen, func(r *request.Request, act request.Act, reason string) error {
			return transition(r.Rework(), act, inGit, reason)
		}), nil
	}
}

// checkedReason is a decision's reason, cleaned, and what is wrong with it.
type checkedReason struct {
	text     string
	problems input.Problems
}

func requiredReason(typed string) checkedReason {
	var reason checkedReason
	reason.text = input.RequiredNote("reason", typed, &reason.problems)
	return reason
}

func optionalReason(typed string) checkedReason {
	var reason checkedReason
	reason.text = input.Note("reason", typed, &reason.problems)
	return reason
}

// withReason makes a change of a transition that takes a reason. The change runs with the request's row locked, so what
// was seen is compared with the very state that is changed.
func (s *Service) withReason(
	a access.Actor, reason checkedReason, seen []request.Seen, transition reasoned,
) change {
	return func(r *request.Request) error {
		for _, state := range seen {
			if err := r.Review().CheckSeen(state); err != nil {
				return err
			}
		}
		if err := reason.problems.Err(); err != nil {
			return err
		}
		return transition(r, s.recorder.Act(a), reason.text)
	}
}

// unlessUnsafe turns a file that Sutler will not edit into a fault.
func unlessUnsafe(content request.Content, err error) (request.Content, error) {
	if _, unsafe := errors.AsType[*tfvars.Refusal](err); unsafe {
		return request.Content{}, errUnusable(err)
	}
	return content, err
}
