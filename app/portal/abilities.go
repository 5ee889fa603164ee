package portal

import (
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Abilities are the buttons that a person gets on a request.
type Abilities struct {
	Waive, Accept, Approve, Apply, RequestChanges, Reject, Amend, Cancel, Retry, Revert, Import, LetGo, Unlock, Comment bool
	// Refusal tells a reviewer why a request that is in review is not theirs to approve.
	Refusal string
	// StepUp says why a reviewer has to sign in again before they approve or apply.
	StepUp string
}

// Consent reports whether they can say yes to the plan in any way.
func (can Abilities) Consent() bool { return can.Waive || can.Accept || can.Approve || can.Apply }

// consents fills in only the ways to say yes.
func consents(a access.Actor, r *request.Request) Abilities {
	reviews := a.Can(access.Review, r.Resource)
	return Abilities{
		Waive:   a.Can(access.Waive, r.Resource) && r.CanWaive(a.Person) == nil,
		Accept:  reviews && r.AwaitsAcceptance() && r.CanAccept(a.Person) == nil,
		Approve: reviews && r.CanApprove(a.Person) == nil,
		Apply:   reviews && r.Phase() == request.Approved && r.CanOrderApply() == nil,
	}
}

func (p *Portal) abilities(a access.Actor, r *request.Request) Abilities {
	yes := consents(a, r)
	may := func(right access.Right, obstacle error) bool { return a.Can(right, r.Resource) && obstacle == nil }
	can := Abilities{
		Waive:          yes.Waive,
		Accept:         yes.Accept,
		Approve:        yes.Approve,
		Apply:          yes.Apply,
		RequestChanges: may(access.Review, r.CanRequestChanges(a.Person)),
		Comment:        may(access.Discuss, nil),
		Reject:         may(access.Review, r.CanReject()),
		Amend:          may(access.Ask, r.CanAmend()),
		Import:         may(access.Ask, r.CanImportInstead()),
		LetGo:          may(access.Withdraw, r.CanLetGo()),
		Unlock:         may(access.Unlock, r.CanUnlock()),
		Cancel:         may(access.Withdraw, r.CanCancel()),
		Retry:          may(access.Retry, r.CanRetry()),
		Revert:         may(access.Withdraw, r.CanRevert()),
	}
	if may(access.Review, nil) && !can.Approve && r.Phase() == request.InReview {
		can.Refusal = r.CanApprove(a.Person).Error()
	}
	if may(access.Review, nil) && !can.Accept && r.AwaitsAcceptance() {
		can.Refusal = r.CanAccept(a.Person).Error()
	}
	if err := a.CheckSignIn(r.Resource.Environment, p.Now()); err != nil && can.Consent() {
		can.StepUp = err.Error()
	}
	return can
}
