package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/request"
)

// Approve accepts the plan whose seal the reviewer saw.
func (p *Portal) Approve(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return p.decide(ctx, a, access.Review, id, func(r *request.Request) error { return r.Approve(p.act(a), c) })
}

// Apply is the press on Apply, in an environment that asks for one.
func (p *Portal) Apply(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return p.decide(ctx, a, access.Review, id, func(r *request.Request) error { return r.OrderApply(p.act(a), c) })
}

// Reject turns a request down. It needs a reason.
func (p *Portal) Reject(ctx context.Context, a access.Actor, id request.ID, reason string) (request.Request, error) {
	return p.drop(ctx, a, access.Review, id, p.because(a, reason, true, (*request.Request).Reject))
}

// Cancel withdraws a request.
func (p *Portal) Cancel(ctx context.Context, a access.Actor, id request.ID, reason string) (request.Request, error) {
	return p.drop(ctx, a, access.Withdraw, id, p.because(a, reason, false, (*request.Request).Cancel))
}

// Retry plans a stopped request again.
func (p *Portal) Retry(ctx context.Context, a access.Actor, id request.ID, reason string) (request.Request, error) {
	return p.decide(ctx, a, access.Retry, id, p.because(a, reason, false, (*request.Request).Retry))
}

// Revert asks to undo a request that was merged or applied in part. The revert is reviewed too.
func (p *Portal) Revert(ctx context.Context, a access.Actor, id request.ID, reason string) (request.Request, error) {
	r, err := p.load(ctx, a, access.Withdraw, id)
	if err != nil {
		return r, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return request.Request{}, err
	}
	slot, err := main.Slot(r.Slot)
	if err != nil {
		return request.Request{}, err
	}
	if form, err := main.Form(r.Resource); err == nil {
		if _, err := baseValues(form, r.Slot, slot); err != nil {
			return request.Request{}, err
		}
	}
	return p.Store.Update(ctx, id, p.because(a, reason, false, func(r *request.Request, act request.Act, reason string) error {
		return r.Revert(act, slot, reason)
	}))
}

func (p *Portal) decide(ctx context.Context, a access.Actor, right access.Right, id request.ID, change func(*request.Request) error) (request.Request, error) {
	if _, err := p.load(ctx, a, right, id); err != nil {
		return request.Request{}, err
	}
	return p.Store.Update(ctx, id, change)
}

// drop is decide for what closes a request. It asks the forge first, since a merge by hand that the
// sweep has not seen yet would leave the values on main with no request to answer for them.
func (p *Portal) drop(ctx context.Context, a access.Actor, right access.Right, id request.ID, change func(*request.Request) error) (request.Request, error) {
	r, err := p.load(ctx, a, right, id)
	if err != nil {
		return r, err
	}
	if r.OpenMR() != nil && r.Phase() != request.Applying {
		// A forge that does not answer must not keep anyone from saying no.
		if mr, err := p.Forge.FindByBranch(ctx, r.Branch().Name); err == nil && mr.State == forge.Merged {
			return request.Request{}, fault.Conflict("The merge request has just been merged on the forge. Reload in a moment to see the ways on.")
		}
	}
	return p.Store.Update(ctx, id, change)
}

func (p *Portal) because(a access.Actor, reason string, required bool, transition func(*request.Request, request.Act, string) error) func(*request.Request) error {
	return func(r *request.Request) error {
		var problems []fault.Problem
		note := readNote("reason", reason, required, &problems)
		if err := fault.Invalid(problems...); err != nil {
			return err
		}
		return transition(r, p.act(a), note)
	}
}

// Abilities are the buttons that a person gets on a request.
type Abilities struct {
	Approve, Apply, Reject, Amend, Cancel, Retry, Revert bool
	// Refusal tells a reviewer why a request that is in review is not theirs to approve.
	Refusal string
}

func abilities(a access.Actor, r *request.Request) Abilities {
	may := func(right access.Right, obstacle error) bool { return a.Can(right, r.Resource.Team) && obstacle == nil }
	can := Abilities{
		Approve: may(access.Review, r.CanApprove(a.Person)),
		Apply:   may(access.Review, r.CanOrderApply()),
		Reject:  may(access.Review, r.CanReject()),
		Amend:   may(access.Ask, r.CanAmend()),
		Cancel:  may(access.Withdraw, r.CanCancel()),
		Retry:   may(access.Retry, r.CanRetry()),
		Revert:  may(access.Withdraw, r.CanRevert()),
	}
	if may(access.Review, nil) && !can.Approve && r.Phase() == request.InReview {
		can.Refusal = r.CanApprove(a.Person).Error()
	}
	return can
}
