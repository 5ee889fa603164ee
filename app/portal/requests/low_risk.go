package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// MaxAtOnce is the most requests that are shown, and approved, together.
const MaxAtOnce = 20

// LowRisk is the requests in a reviewer's inbox that they can approve together.
type LowRisk struct {
	Requests []Detail
	// Others counts the rest of what waits for this reviewer.
	Others int
}

// seemsLowRisk is as much of the rule as the request alone can tell.
func seemsLowRisk(a access.Actor, r *request.Request) bool {
	return consentAbilities(a, r).Approve && r.Review().WhyNotLowRisk() == ""
}

// LowRisk returns the first low-risk requests that wait for the actor, each with its values and its plan.
func (s *Service) LowRisk(ctx context.Context, a access.Actor, q InboxQuery) (LowRisk, error) {
	q.Tray, q.anyone = TrayYours, slices.ContainsFunc(a.Teams, a.SpeaksFor)
	_, tray, err := s.sortIntoTrays(ctx, a, q)
	if err != nil {
		return LowRisk{}, err
	}
	var list LowRisk
	capacity := s.newCapacityCheck()
	for _, r := range tray {
		if len(list.Requests) == MaxAtOnce {
			break
		}
		if !seemsLowRisk(a, r) {
			continue
		}
		d, err := s.Detail(ctx, a, r.ID)
		if err != nil {
			return LowRisk{}, err
		}
		why, err := s.whyNotLowRisk(ctx, &d.Request, capacity)
		if err != nil {
			return LowRisk{}, err
		}
		if why != "" || !d.Can.Approve {
			continue
		}
		if _, err := s.recordLook(ctx, a, &d.Request, true); err != nil {
			return LowRisk{}, err
		}
		list.Requests = append(list.Requests, d)
	}
	list.Others = len(tray) - len(list.Requests)
	return list, nil
}

// whyNotLowRisk adds to the request's own answer what depends on its leases and on other requests.
func (s *Service) whyNotLowRisk(ctx context.Context, r *request.Request, capacity *capacityCheck) (string, error) {
	if why := r.Review().WhyNotLowRisk(); why != "" {
		return why, nil
	}
	leases, err := leasesOf(ctx, s.store, r.Resource)
	if err != nil {
		return "", err
	}
	overdrawn, err := capacity.overdrawn(ctx, r)
	switch {
	case err != nil:
		return "", err
	case len(overdrawn) > 0:
		return "it asks for more capacity than is free", nil
	case r.LeaseEnded(s.now()):
		return "its lease has ended", nil
	case len(r.Wording().MadePermanent(leases)) > 0:
		return "it makes a lease permanent", nil
	}
	return "", nil
}

// Pick is a request that a reviewer has selected, with the seal of the plan that was shown for it.
type Pick struct {
	ID   request.ID
	Seal string
}

// Skipped is a pick that was not approved.
type Skipped struct {
	ID     request.ID
	Reason string
}

// ApproveLowRisk gives each pick an ordinary approval of its own, unless its plan has changed or it is not low-risk.
// One that is skipped does not stop the others. One that the actor has approved already is left as it is.
func (s *Service) ApproveLowRisk(ctx context.Context, a access.Actor, picks []Pick) ([]Skipped, error) {
	switch {
	case len(picks) == 0:
		return nil, fault.InvalidField("", "Select the requests that you want to approve first.")
	case len(picks) > MaxAtOnce:
		return nil, fault.InvalidField("", "You can approve at most %d requests at once.", MaxAtOnce)
	}
	if err := s.checkAskedForAny(ctx, a, picks); err != nil {
		return nil, err
	}
	var skipped []Skipped
	capacity := s.newCapacityCheck()
	for _, pick := range picks {
		err := s.approvePick(ctx, a, pick, capacity)
		if fault.Is(err, fault.KindInternal) {
			return nil, fmt.Errorf("approve %s: %w", pick.ID, err)
		}
		if err != nil {
			skipped = append(skipped, Skipped{ID: pick.ID, Reason: err.Error()})
		}
	}
	return skipped, nil
}

// checkAskedForAny refuses someone without an inbox, unless one of the picks asks for their approval.
func (s *Service) checkAskedForAny(ctx context.Context, a access.Actor, picks []Pick) error {
	if a.HasInbox() {
		return nil
	}
	for _, pick := range picks {
		_, err := lookup.Request(ctx, s.store, a, access.Decide, pick.ID)
		if err == nil || fault.Is(err, fault.KindInternal) {
			return err
		}
	}
	return s.recorder.IfRefused(ctx, a, audit.Approve, fault.Forbidden("None of these requests asks for your approval."))
}

func (s *Service) approvePick(ctx context.Context, a access.Actor, pick Pick, capacity *capacityCheck) error {
	notLowRisk := func(why string) error {
		return fault.Conflict("It has to be reviewed on its own page, because %s.", why)
	}
	_, err := s.decide(ctx, a, pick.ID, attempt{access.Decide, audit.Approve, pick.Seal}, func(found *request.Request) (change, error) {
		if err := a.CheckSignIn(found.Resource.Environment, s.now()); err != nil {
			return nil, err
		}
		whyNot, err := s.whyNotLowRisk(ctx, found, capacity)
		if err != nil {
			return nil, err
		}
		return func(r *request.Request) error {
			if r.Review().ApprovedBy(a.ID) && r.Seal().String() == pick.Seal {
				return nil // The form was sent twice.
			}
			if err := r.Review().CanApprove(a.Person, a.RolesOn(r.Resource)); err != nil {
				return err
			}
			if err := r.Review().CheckSeen(request.Seen{Seal: pick.Seal}); err != nil {
				return err
			}
			// A comment may have come since the request was read.
			if why := cmp.Or(r.Review().WhyNotLowRisk(), whyNot); why != "" {
				return notLowRisk(why)
			}
			return r.Review().Approve(s.recorder.Act(a), a.RolesOn(r.Resource), request.Consent{Seal: pick.Seal})
		}, nil
	})
	return err
}

// ApprovedAmong returns those of these requests whose current plan the actor has approved.
func (s *Service) ApprovedAmong(ctx context.Context, a access.Actor, ids []request.ID) ([]request.Request, error) {
	var approved []request.Request
	for _, id := range slices.Compact(ids[:min(len(ids), MaxAtOnce)]) {
		r, err := s.Get(ctx, a, id)
		if fault.Is(err, fault.KindNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if r.Review().ApprovedBy(a.ID) {
			approved = append(approved, r)
		}
	}
	return approved, nil
}
