package requests

import (
	"cmp"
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

	// Refusal tells an approver why a request that is in review is not theirs to approve.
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
		Waive:   a.CanOn(access.Waive, r) && r.Review().CanWaive(a.Person) == nil,
		Accept:  reviews && a.SeesWholeRoot(r.Resource) && r.Review().AwaitsAcceptance() && r.Review().CanAccept(a.Person) == nil,
		Approve: a.CanOn(access.Decide, r) && r.Review().CanApprove(a.Person, a.RolesOn(r.Resource)) == nil,
		Apply:   reviews && r.Phase() == request.Approved && r.Review().CanOrderApply() == nil,
	}
}

func abilitiesOf(a access.Actor, r *request.Request, kind *catalog.Kind, now time.Time) Abilities {
	may := func(right access.Right, obstacle error) bool { return a.CanOn(right, r) && obstacle == nil }
	can := consentAbilities(a, r)
	can.RequestChanges = may(access.Decide, r.Review().CanRequestChanges(a.Person))
	can.Reject = may(access.Decide, r.Review().CanReject())
	can.Amend = may(access.Ask, r.Rework().CanAmend()) && a.Service.CheckAmendment(r) == nil
	can.Cancel = may(access.Withdraw, r.Rework().CanCancel())
	can.Comment = a.CanOn(access.Discuss, r)
	can.Retry = may(access.Retry, r.Rework().CanRetry())
	can.Revert = may(access.Withdraw, r.Rework().CanRevert())
	can.Import = may(access.Ask, cmp.Or(a.Service.CheckAction(request.Import), r.Rework().CanImportInstead())) &&
		kind.Importable() && r.Current.RunsEngine()
	can.Forget = may(access.Withdraw, cmp.Or(a.Service.CheckAction(request.Forget), r.Rework().CanForgetInstead()))
	can.Unlock = may(access.Unlock, r.Rework().CanUnlock())

	if a.CanOn(access.Decide, r) && !can.Approve && r.Phase() == request.InReview {
		can.Refusal = r.Review().CanApprove(a.Person, a.RolesOn(r.Resource)).Error()
	}
	if a.Can(access.Review, r.Resource) && !can.Accept && r.Review().AwaitsAcceptance() {
		can.Refusal = cmp.Or(r.Review().CanAccept(a.Person), errNotWholeRoot()).Error()
	}
	if err := a.CheckSignIn(r.Resource.Environment, now); err != nil && can.CanConsent() {
		can.StepUp = err.Error()
	}
	return can
}
