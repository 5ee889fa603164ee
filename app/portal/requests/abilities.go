package requests

import (
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Abilities are the buttons that a person gets on a request.
type Abilities struct {
	// These four are the ways to say yes to a plan.
	Waive, Accept, Approve, Apply bool

	RequestChanges, Reject, Amend, Cancel, Comment bool
	Retry, Revert, Import, Forget, Unlock          bool

	// Refusal tells a reviewer why a request that is in review is not theirs to approve.
	Refusal string
	// StepUp says why a reviewer has to sign in again before they approve or apply.
	StepUp string
}

// CanConsent reports whether they can say yes to the plan in any way.
func (can Abilities) CanConsent() bool { return can.Waive || can.Accept || can.Approve || can.Apply }

// consentAbilities fills in only the ways to say yes, which is all that the inbox needs.
func consentAbilities(a access.Actor, r *request.Request) Abilities {
	reviews := a.Can(access.Review, r.Resource)
	return Abilities{
		Waive:   a.Can(access.Waive, r.Resource) && r.Review().CanWaive(a.Person) == nil,
		Accept:  reviews && r.Review().AwaitsAcceptance() && r.Review().CanAccept(a.Person) == nil,
		Approve: reviews && r.Review().CanApprove(a.Person) == nil,
		Apply:   reviews && r.Phase() == request.Approved && r.Review().CanOrderApply() == nil,
	}
}

func abilitiesOf(a access.Actor, r *request.Request, kind *catalog.Kind, now time.Time) Abilities {
	may := func(right access.Right, obstacle error) bool { return a.Can(right, r.Resource) && obstacle == nil }
	can := consentAbilities(a, r)
	can.RequestChanges = may(access.Review, r.Review().CanRequestChanges(a.Person))
	can.Reject = may(access.Review, r.Review().CanReject())
	can.Amend = may(access.Ask, r.Rework().CanAmend())
	can.Cancel = may(access.Withdraw, r.Rework().CanCancel())
	can.Comment = a.Can(access.Discuss, r.Resource)
	can.Retry = may(access.Retry, r.Rework().CanRetry())
	can.Revert = may(access.Withdraw, r.Rework().CanRevert())
	can.Import = may(access.Ask, r.Rework().CanImportInstead()) && kind.Importable() && r.Current.RunsEngine()
	can.Forget = may(access.Withdraw, r.Rework().CanForgetInstead())
	can.Unlock = may(access.Unlock, r.Rework().CanUnlock())

	reviews := a.Can(access.Review, r.Resource)
	if reviews && !can.Approve && r.Phase() == request.InReview {
		can.Refusal = r.Review().CanApprove(a.Person).Error()
	}
	if reviews && !can.Accept && r.Review().AwaitsAcceptance() {
		can.Refusal = r.Review().CanAccept(a.Person).Error()
	}
	if err := a.CheckSignIn(r.Resource.Environment, now); err != nil && can.CanConsent() {
		can.StepUp = err.Error()
	}
	return can
}
