package requests

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Approve records an approval of the plan whose seal they saw. That takes three steps:
//
//  1. decide checks that the request asks for the actor's approval, and records a refusal in the audit log.
//  2. consent checks that their sign-in is as recent and as strong as the environment demands.
//  3. With the request's row locked, request.Approve compares the seal and adds the approval. The same transaction writes
//     the audit entry and wakes the worker, which lands the request once it has enough approvals.
func (s *Service) Approve(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return s.consent(ctx, a, id, attempt{access.Decide, audit.Approve, c.Seal}, func(r *request.Request) error {
		return r.Review().Approve(s.recorder.Act(a), a.RolesOn(r.Resource), c)
	})
}

// Accept records that a reviewer accepts what the plan of a shared root does besides what was asked for.
func (s *Service) Accept(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return s.consent(ctx, a, id, attempt{access.Review, audit.Accept, c.Seal}, func(r *request.Request) error {
		if !a.SeesWholeRoot(r.Resource) {
			return errNotWholeRoot()
		}
		return r.Review().Accept(s.recorder.Act(a), c)
	})
}

// Apply lets an approved plan be applied, in an environment with manual applies.
func (s *Service) Apply(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return s.consent(ctx, a, id, attempt{access.Review, audit.OrderApply, c.Seal}, func(r *request.Request) error {
		return r.Review().OrderApply(s.recorder.Act(a), c)
	})
}

// Waive sets aside what policy denies of the plan whose seal the actor saw. It needs a reason.
func (s *Service) Waive(ctx context.Context, a access.Actor, id request.ID, seal, reason string) (request.Request, error) {
	waive := func(r *request.Request, act request.Act, reason string) error {
		return r.Review().Waive(act, seal, reason)
	}
	return s.consent(ctx, a, id, attempt{access.Waive, audit.Waive, seal}, s.withReason(a, requiredReason(reason), nil, waive))
}

// change is a transition of a request. The store runs it with the request's row locked, and saves the result unless it fails.
type change func(*request.Request) error

// attempt is a decision that someone tries to make: the right that it needs, and how the audit log names it.
type attempt struct {
	right  access.Right
	action audit.Action
	// seal is the one that was sent, if any.
	seal string
}

// consent is decide for the ways to say yes to a plan, which an environment's sign_in rule applies to.
func (s *Service) consent(ctx context.Context, a access.Actor, id request.ID, try attempt, do change) (request.Request, error) {
	return s.decide(ctx, a, id, try, func(r *request.Request) (change, error) {
		return do, a.CheckSignIn(r.Resource.Environment, s.now())
	})
}

// preparation makes a decision's own checks on the request as it was read, with no lock held, and returns the change to make.
type preparation func(*request.Request) (change, error)

// decide is the way of every decision on a request. What succeeds reaches the audit log with the request's events, and
// what is refused reaches it from here.
func (s *Service) decide(ctx context.Context, a access.Actor, id request.ID, try attempt, prepare preparation) (request.Request, error) {
	found, err := lookup.AnyRequest(ctx, s.store, id)
	if err != nil {
		return request.Request{}, err
	}
	refuse := func(cause error) (request.Request, error) {
		return request.Request{}, s.recorder.IfRefused(ctx, a, try.action, cause, auditlog.OnRequest(&found), try.addSeal)
	}
	if err := a.CheckOn(try.right, &found); err != nil {
		return refuse(err)
	}
	do, err := prepare(&found)
	if err != nil {
		return refuse(err)
	}
	changed, err := s.store.Update(ctx, id, do)
	if err != nil {
		return refuse(err)
	}
	return changed, nil
}

// addSeal puts the seal that was sent into an audit entry, unless it is some other text.
func (try attempt) addSeal(e audit.Entry) audit.Entry {
	if request.LooksLikeSeal(try.seal) {
		e.Seal = try.seal
	}
	return e
}

func errNotWholeRoot() error {
	return fault.Forbidden("The other changes may be to other teams' resources, so a reviewer of all teams has to accept them.")
}
