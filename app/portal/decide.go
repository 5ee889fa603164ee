package portal

import (
	"cmp"
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// Approve accepts the plan whose seal the reviewer saw.
func (p *Portal) Approve(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return p.consent(ctx, a, audit.Approve, id, c, (*request.Request).Approve)
}

// Accept lets the rest of a shared root's plan happen, which nobody asked for.
func (p *Portal) Accept(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return p.consent(ctx, a, audit.Accept, id, c, (*request.Request).Accept)
}

// Apply is the press on Apply, in an environment that asks for one.
func (p *Portal) Apply(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error) {
	return p.consent(ctx, a, audit.Order, id, c, (*request.Request).OrderApply)
}

// Waive sets aside what policy denies of the plan whose seal the actor saw. It needs a reason.
func (p *Portal) Waive(ctx context.Context, a access.Actor, id request.ID, seal, reason string) (request.Request, error) {
	return p.decide(ctx, a, attempt{access.Waive, audit.Waive, seal}, id, func(r request.Request) (request.Request, error) {
		if err := a.CheckSignIn(r.Resource.Environment, p.Now()); err != nil {
			return r, err
		}
		return p.Store.Update(ctx, id, p.because(a, reason, true, func(r *request.Request, act request.Act, reason string) error { return r.Waive(act, seal, reason) }))
	})
}

// Decision is what Reject, Cancel and the like have in common. Each is refused if the request is no longer as it was seen.
type Decision func(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error)

// Reject turns a request down. It needs a reason.
func (p *Portal) Reject(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.drop(ctx, a, access.Review, audit.Reject, id, p.because(a, reason, true, (*request.Request).Reject, seen...))
}

// RequestChanges hands a request back to its team. It needs a reason.
func (p *Portal) RequestChanges(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Review, action: audit.RequestChanges}, id, func(request.Request) (request.Request, error) {
		return p.Store.Update(ctx, id, p.because(a, reason, true, (*request.Request).RequestChanges, seen...))
	})
}

// Comment adds to a request's thread.
func (p *Portal) Comment(ctx context.Context, a access.Actor, id request.ID, text string) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Discuss, action: audit.Comment}, id, func(request.Request) (request.Request, error) {
		var problems []fault.Problem
		if text = readNote("text", text, false, &problems); text == "" {
			return request.Request{}, fault.InvalidField("text", "Write the comment first.")
		}
		if err := fault.Invalid(problems...); err != nil {
			return request.Request{}, err
		}
		return p.Store.Update(ctx, id, func(r *request.Request) error { return r.Comment(p.act(a), text) })
	})
}

// Cancel withdraws a request.
func (p *Portal) Cancel(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.drop(ctx, a, access.Withdraw, audit.Cancel, id, p.because(a, reason, false, (*request.Request).Cancel, seen...))
}

// Retry plans a stopped request again.
func (p *Portal) Retry(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Retry, action: audit.Retry}, id, func(request.Request) (request.Request, error) {
		return p.Store.Update(ctx, id, p.because(a, reason, false, (*request.Request).Retry, seen...))
	})
}

// Unlock has the lock released that the request's interrupted apply has left.
func (p *Portal) Unlock(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Unlock, action: audit.Unlock}, id, func(request.Request) (request.Request, error) {
		return p.Store.Update(ctx, id, p.because(a, reason, false, (*request.Request).AskUnlock, seen...))
	})
}

// ImportInstead turns a request to create what turns out to exist into one to import it.
func (p *Portal) ImportInstead(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Ask, action: audit.Amend}, id, func(r request.Request) (request.Request, error) {
		main, err := p.Source.Main()
		if err = cmp.Or(err, r.CanImportInstead()); err == nil {
			err = checkTarget(a, main.Catalog, request.Draft{Action: request.Import, Resource: r.Resource})
		}
		if err != nil {
			return r, err
		}
		return p.Store.Update(ctx, id, p.because(a, reason, false, (*request.Request).ImportInstead, seen...))
	})
}

// Revert asks to undo a request that was merged or applied in part. The revert is reviewed too.
func (p *Portal) Revert(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.backOut(ctx, a, audit.Revert, id, reason, (*request.Request).Revert, seen)
}

// LetGo turns a request that cannot be repaired into one to stop managing its resource. That is reviewed too.
func (p *Portal) LetGo(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.backOut(ctx, a, audit.Amend, id, reason, (*request.Request).LetGo, seen)
}

// backOut is decide for a transition that starts from what the request's slot holds on main now.
func (p *Portal) backOut(ctx context.Context, a access.Actor, action audit.Action, id request.ID, reason string,
	transition func(*request.Request, request.Act, request.Content, string) error, seen []request.Seen,
) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Withdraw, action: action}, id, func(r request.Request) (request.Request, error) {
		main, err := p.Source.Main()
		if err != nil {
			return r, err
		}
		slot, err := readSlot(main, r.Slot)
		if err != nil {
			return r, err
		}
		// The revision keeps the slot's text, so that must hold no secret.
		if form, err := main.Form(r.Resource, r.Slot); err == nil {
			if _, err := baseValues(form, r.Slot, slot); err != nil {
				return r, err
			}
		}
		return p.Store.Update(ctx, id, p.because(a, reason, false, func(r *request.Request, act request.Act, reason string) error {
			return transition(r, act, slot, reason)
		}, seen...))
	})
}

// attempt is a decision as the audit log has it if it is refused. seal is the one that was sent, if any.
type attempt struct {
	right  access.Right
	action audit.Action
	seal   string
}

// decide checks the right and then does what is asked. What is done reaches the audit log with the
// request's events, and what is refused reaches it from here.
func (p *Portal) decide(ctx context.Context, a access.Actor, try attempt, id request.ID,
	do func(request.Request) (request.Request, error),
) (request.Request, error) {
	found, err := p.find(ctx, id)
	if err != nil {
		return request.Request{}, err
	}
	var done request.Request
	if err = a.Check(try.right, found.Resource); err == nil {
		done, err = do(found)
	}
	if err != nil {
		return request.Request{}, p.refused(ctx, a, try.action, err, func(e audit.Entry) audit.Entry {
			if e = e.About(&found); request.LooksLikeSeal(try.seal) {
				e.Seal = try.seal
			}
			return e
		})
	}
	return done, nil
}

func (p *Portal) consent(ctx context.Context, a access.Actor, action audit.Action, id request.ID, c request.Consent,
	transition func(*request.Request, request.Act, request.Consent) error,
) (request.Request, error) {
	return p.decide(ctx, a, attempt{access.Review, action, c.Seal}, id, func(r request.Request) (request.Request, error) {
		if err := a.CheckSignIn(r.Resource.Environment, p.Now()); err != nil {
			return r, err
		}
		return p.Store.Update(ctx, id, func(r *request.Request) error { return transition(r, p.act(a), c) })
	})
}

// drop is decide for what closes a request. It asks the forge first, since a merge by hand that the
// sweep has not seen yet would leave the values on main with no request to answer for them.
func (p *Portal) drop(ctx context.Context, a access.Actor, right access.Right, action audit.Action, id request.ID,
	change func(*request.Request) error,
) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: right, action: action}, id, func(r request.Request) (request.Request, error) {
		if r.OpenMR() != nil && r.Phase() != request.Applying {
			// A forge that does not answer must not keep anyone from saying no.
			brief, cancel := context.WithTimeout(ctx, 3*time.Second)
			defer cancel()
			if mr, err := p.Forge.Find(brief, r.Branch().Name, r.OpenMR().Number); err == nil && mr.State == forge.Merged && !mr.Retargeted {
				return r, fault.Conflict("The merge request has just been merged on the forge. Reload in a moment to see the ways on.")
			}
		}
		return p.Store.Update(ctx, id, change)
	})
}

// because makes a change of a transition that takes a reason. It runs with the request's row locked, so what was seen is
// compared with the very state that is changed.
func (p *Portal) because(
	a access.Actor, reason string, required bool, transition func(*request.Request, request.Act, string) error, seen ...request.Seen,
) func(*request.Request) error {
	return func(r *request.Request) error {
		for _, state := range seen {
			if err := r.CheckSeen(state); err != nil {
				return err
			}
		}
		var problems []fault.Problem
		note := readNote("reason", reason, required, &problems)
		if err := fault.Invalid(problems...); err != nil {
			return err
		}
		return transition(r, p.act(a), note)
	}
}
