package bundles

import (
	"context"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

// decision is something that a person does to every member of a batch that they can do it to.
type decision struct {
	action audit.Action
	right  access.Right
	// phase is that of the members which it is usually for.
	phase request.Phase
	// check says why a member is not one of them, or nil.
	check func(access.Actor, *request.Request) error
}

var (
	approving = decision{audit.Approve, access.Decide, request.InReview, func(a access.Actor, r *request.Request) error {
		return r.Review().CanApprove(a.Person, a.RolesOn(r.Resource))
	}}
	applying = decision{audit.OrderApply, access.Review, request.Approved, func(_ access.Actor, r *request.Request) error {
		return r.Review().CanOrderApply()
	}}
	rejecting = decision{audit.Reject, access.Decide, request.InReview, func(_ access.Actor, r *request.Request) error {
		return r.Review().CanReject()
	}}
	cancelling = decision{audit.Cancel, access.Withdraw, request.InReview, func(_ access.Actor, r *request.Request) error {
		return r.Rework().CanCancel()
	}}
	retrying = decision{audit.Retry, access.Retry, request.Held, func(_ access.Actor, r *request.Request) error {
		return r.Rework().CanRetry()
	}}
)

// members lists those that the actor can make the decision on, or says why there is none.
func (d decision) members(a access.Actor, g *batch.Group) ([]*request.Request, error) {
	if err := d.checkRight(a, g); err != nil {
		return nil, err
	}
	return g.Eligible(d.phase, func(r *request.Request) error {
		if err := a.CheckOn(d.right, r); err != nil {
			return err
		}
		return d.check(a, r)
	})
}

// checkRight refuses someone who has the decision's right over none of the members.
func (d decision) checkRight(a access.Actor, g *batch.Group) error {
	refusal := access.ErrNotFound()
	for _, r := range g.Members {
		err := a.CheckOn(d.right, r)
		if err == nil {
			return nil
		}
		if !fault.Is(err, fault.KindNotFound) {
			refusal = err
		}
	}
	return refusal
}

// Approve records an ordinary approval of each member that the actor can approve, all or none. The seal is the batch's, and the
// name to confirm a loss of data with is the bundle's.
func (s *Service) Approve(ctx context.Context, a access.Actor, id request.BatchID, c request.Consent) (*bundle.Request, error) {
	return s.consent(ctx, a, id, approving, c, func(r *request.Request, act request.Act, own request.Consent) error {
		return r.Review().Approve(act, a.RolesOn(r.Resource), own)
	})
}

// Apply lets the approved members be applied, in an environment with manual applies.
func (s *Service) Apply(ctx context.Context, a access.Actor, id request.BatchID, c request.Consent) (*bundle.Request, error) {
	return s.consent(ctx, a, id, applying, c, func(r *request.Request, act request.Act, own request.Consent) error {
		return r.Review().OrderApply(act, own)
	})
}

func (s *Service) consent(
	ctx context.Context, a access.Actor, id request.BatchID, d decision, c request.Consent,
	give func(*request.Request, request.Act, request.Consent) error,
) (*bundle.Request, error) {
	return s.decide(ctx, a, id, d, func(q *bundle.Request) (change, error) {
		name := q.Bundle.ID.Name
		return func(g *batch.Group) error {
			if err := g.CheckSeal(c.Seal); err != nil {
				return err
			}
			members, err := d.members(a, g)
			if err != nil {
				return err
			}
			act := s.recorder.Act(a)
			for _, r := range members {
				if p := r.Current.Plan; p != nil && p.LosesData() && request.CleanName(c.Confirm) != name {
					return fault.InvalidField("confirm", `Part "%s": %s Type %s to confirm.`, r.Part.Label, p.Warning(), name)
				}
				if err := give(r, act, request.Consent{Seal: r.Seal().String(), Confirm: r.Resource.Name}); err != nil {
					return err
				}
			}
			return nil
		}, a.CheckSignIn(q.Bundle.ID.Environment, s.now())
	})
}

// Decision is the signature that Reject, Cancel and Retry share. seal may be "". Otherwise it has to be the current one.
type Decision func(ctx context.Context, a access.Actor, id request.BatchID, reason, seal string) (*bundle.Request, error)

// Reject turns the whole down. It needs a reason.
func (s *Service) Reject(ctx context.Context, a access.Actor, id request.BatchID, reason, seal string) (*bundle.Request, error) {
	var problems input.Problems
	reason = input.RequiredNote("reason", reason, &problems)
	return s.recall(ctx, a, id, rejecting, seal, problems, func(r *request.Request) error {
		return r.Review().Reject(s.recorder.Act(a), reason)
	})
}

// Cancel withdraws the whole. The parts that are done stay.
func (s *Service) Cancel(ctx context.Context, a access.Actor, id request.BatchID, reason, seal string) (*bundle.Request, error) {
	var problems input.Problems
	reason = input.Note("reason", reason, &problems)
	return s.recall(ctx, a, id, cancelling, seal, problems, func(r *request.Request) error {
		return r.Rework().Cancel(s.recorder.Act(a), reason)
	})
}

// recall closes the members that the actor can close. The store then closes the others.
func (s *Service) recall(
	ctx context.Context, a access.Actor, id request.BatchID, d decision, seal string, problems input.Problems, do transition,
) (*bundle.Request, error) {
	return s.decide(ctx, a, id, d, func(q *bundle.Request) (change, error) {
		return func(g *batch.Group) error {
			if err := g.CanRecall(); err != nil {
				return err
			}
			return d.onEach(a, seal, problems, do)(g)
		}, s.checkNotMerged(ctx, q)
	})
}

// Retry plans the members again that have stopped. They are reviewed again, and those after them go on once they are done.
func (s *Service) Retry(ctx context.Context, a access.Actor, id request.BatchID, reason, seal string) (*bundle.Request, error) {
	var problems input.Problems
	reason = input.Note("reason", reason, &problems)
	return s.decide(ctx, a, id, retrying, func(*bundle.Request) (change, error) {
		return retrying.onEach(a, seal, problems, func(r *request.Request) error { return r.Rework().Retry(s.recorder.Act(a), reason) }), nil
	})
}

// onEach makes the decision on each member that the actor can make it on, unless the batch is no longer as they saw it.
func (d decision) onEach(a access.Actor, seal string, problems input.Problems, do transition) change {
	return func(g *batch.Group) error {
		if strings.TrimSpace(seal) != "" {
			if err := g.CheckSeal(seal); err != nil {
				return err
			}
		}
		members, err := d.members(a, g)
		if err != nil {
			return err
		}
		if err := problems.Err(); err != nil {
			return err
		}
		for _, r := range members {
			if err := do(r); err != nil {
				return err
			}
		}
		return nil
	}
}

// forgeWait is for all members together. A forge that does not answer must not keep anyone from saying no.
const forgeWait = 5 * time.Second

func (s *Service) checkNotMerged(ctx context.Context, q *bundle.Request) error {
	ctx, cancel := context.WithTimeout(ctx, forgeWait)
	defer cancel()
	for _, r := range q.Open() {
		if err := s.requests.CheckNotMerged(ctx, r); err != nil {
			return inPart(*q.Bundle.Part(r.Part.Name), err)
		}
	}
	return nil
}

// transition is a change to one member.
type transition = func(*request.Request) error

// change is a transition of a batch's members. The store runs it with the batch locked, and saves the result unless it fails.
type change func(*batch.Group) error

// decide is the way of every decision. What succeeds reaches the audit log with the members' events, and what is refused from here.
func (s *Service) decide(
	ctx context.Context, a access.Actor, id request.BatchID, d decision, prepare func(*bundle.Request) (change, error),
) (*bundle.Request, error) {
	q, err := s.Get(ctx, a, id)
	if err != nil {
		return nil, s.recorder.IfRefused(ctx, a, d.action, err)
	}
	refuse := func(cause error) (*bundle.Request, error) {
		return nil, s.recorder.IfRefused(ctx, a, d.action, cause, auditlog.OnRequest(q.Members[0]))
	}
	if err := d.checkRight(a, &q.Group); err != nil {
		return refuse(err)
	}
	do, err := prepare(q)
	if err != nil {
		return refuse(err)
	}
	if err := s.store.UpdateBatch(ctx, id, do); err != nil {
		return refuse(err)
	}
	return s.store.BundleRequest(ctx, id)
}
