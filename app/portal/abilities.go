package portal

import (
	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
)

// Abilities are the buttons that a person gets on a request.
type Abilities struct {
	Waive, Accept, Approve, Apply, RequestChanges, Reject, Amend, Cancel, Retry, Revert, Import, Unlock, Comment bool
	// Refusal tells a reviewer why a request that is in review is not theirs to approve.
	Refusal string
	// StepUp says why a reviewer has to sign in again before they approve or apply.
	StepUp string
}

// Consent reports whether they can say yes to the plan in any way.
func (can Abilities) Consent() bool { return can.Waive || can.Accept || can.Approve || can.Apply }

func (p *Portal) abilities(a access.Actor, r *request.Request) Abilities {
	may := func(right access.Right, obstacle error) bool { return a.Can(right, r.Resource) && obstacle == nil }
	can := Abilities{
		Waive:          may(access.Waive, r.CanWaive(a.Person)),
		Accept:         may(access.Review, r.CanAccept(a.Person)),
		Approve:        may(access.Review, r.CanApprove(a.Person)),
		Apply:          may(access.Review, r.CanOrderApply()),
		RequestChanges: may(access.Review, r.CanRequestChanges(a.Person)),
		Comment:        may(access.Discuss, nil),
		Reject:         may(access.Review, r.CanReject()),
		Amend:          may(access.Ask, r.CanAmend()),
		Import:         may(access.Ask, r.CanImportInstead()),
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
