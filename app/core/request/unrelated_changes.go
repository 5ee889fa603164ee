package request

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// UnrelatedChanges is what a plan of a shared root does besides what was asked for.
type UnrelatedChanges struct {
	Objects int     `json:"objects"`
	Summary Summary `json:"summary"`
	// Without is the seal that the plan would have if none of it happened.
	Without Seal `json:"without"`
}

// Total counts all that the plan does, asked for or not.
func (p *Plan) Total() Summary {
	if p.Unrelated == nil {
		return p.Summary
	}
	a, b := p.Summary, p.Unrelated.Summary
	return Summary{
		Add: a.Add + b.Add, Change: a.Change + b.Change, Destroy: a.Destroy + b.Destroy,
		Import: a.Import + b.Import, Forget: a.Forget + b.Forget,
	}
}

func (p *Plan) String() string {
	if p.Unread {
		return "its changes were not reported"
	}
	if p.Unrelated == nil {
		return p.Summary.String()
	}
	return fmt.Sprintf("%s, and %d more that this request did not ask for", p.Summary, p.Unrelated.Objects)
}

// Covers reports whether an approval of p holds for final. It does where only the rest has gone, as when a neighbour has applied it.
func (p *Plan) Covers(final Plan) bool {
	return p.Seal == final.Seal || p.Unrelated != nil && p.Unrelated.Without == final.Seal
}

func (rev Revision) unaccepted() bool {
	return rev.Plan != nil && rev.Plan.Unrelated != nil && (rev.Accepted == nil || rev.Accepted.Seal != rev.Plan.Seal)
}

// AwaitsAcceptance reports that the request is held only because its plan does more than was asked for.
func (r Review) AwaitsAcceptance() bool { return r.Phase() == Held && r.Current.Hold == nil }

// CanAccept says why by cannot accept what else the plan does, or nil.
func (r Review) CanAccept(by Person) error {
	switch {
	case !r.AwaitsAcceptance():
		return fault.Conflict("There is nothing to accept. %s", r.Wording().WaitingFor())
	case slices.Contains(r.Authors(), by.ID):
		return fault.Forbidden("%s, so another reviewer has to accept the other changes in its plan.", r.authorship(by))
	}
	return nil
}

// Accept records that a reviewer has read what else the plan does, and lets it happen. It is no approval.
func (r Review) Accept(act Act, c Consent) error {
	if err := r.CanAccept(act.By); err != nil {
		return err
	}
	if err := r.checkConsent(c); err != nil {
		return err
	}
	r.Current.Accepted = &Approval{Act: act, Seal: r.Current.Plan.Seal}
	r.note(act, EventAccepted, "accepted the other changes in plan "+r.Seal().Short(), "")
	return nil
}
