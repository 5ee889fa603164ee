package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Tray is a part of the review inbox.
type Tray string

// The trays.
const (
	// TrayYours holds what the reviewer can approve or apply now.
	TrayYours Tray = ""
	// TrayOthers holds what waits for another approver, or for a team to make changes.
	TrayOthers Tray = "others"
	// TrayStuck holds what a failure has stopped.
	TrayStuck Tray = "stuck"
)

// InboxQuery says what to show of the inbox.
type InboxQuery struct {
	listing.Search
	Tray Tray
	// ByAge leaves risk out of the order.
	ByAge bool
	Page  int

	// anyone lets in someone who has no inbox.
	anyone bool
}

// Inbox is a page of one tray.
type Inbox struct {
	listing.Paged[Review]
	Counts map[Tray]int
	// Overflows is true if more requests match than InboxLimit, of which the oldest were sorted.
	Overflows bool
	// LowRisk counts the requests in the tray that may be low-risk, going by each request alone.
	LowRisk int
}

// InboxLimit bounds the open requests that the inbox sorts through.
const InboxLimit = listing.ScanLimit

// Inbox sorts the open requests into trays by whose turn it is, and a tray by risk and then by how long each has waited.
func (s *Service) Inbox(ctx context.Context, a access.Actor, q InboxQuery) (Inbox, error) {
	inbox, tray, err := s.sortIntoTrays(ctx, a, q)
	if err != nil {
		return Inbox{}, err
	}
	for _, r := range tray {
		if seemsLowRisk(a, r) {
			inbox.LowRisk++
		}
	}
	shown := listing.Paginate(tray, q.Page)
	inbox.Paging = shown.Paging
	inbox.Items, err = s.withConcerns(ctx, store.Copies(shown.Items))
	return inbox, err
}

// ToApprove is the first page of what the actor can approve or apply now. It is also for someone who has no inbox, since any
// member of a team without leads can be asked to take over a resource.
func (s *Service) ToApprove(ctx context.Context, a access.Actor) (Inbox, error) {
	return s.Inbox(ctx, a, InboxQuery{anyone: true})
}

// NextInInbox returns the request that follows another in a tray, and its place there, counted from 1. It returns "" after
// the last. wasAt is the place that the other one had when it was opened, or 0.
func (s *Service) NextInInbox(ctx context.Context, a access.Actor, q InboxQuery, after request.ID, wasAt int) (request.ID, int, error) {
	_, tray, err := s.sortIntoTrays(ctx, a, q)
	if err != nil {
		return "", 0, err
	}
	// If it is still there, it may have another place now, as when it waits for Apply. So the old place counts, among the rest.
	rest := slices.DeleteFunc(slices.Clone(tray), func(r *request.Request) bool { return r.ID == after })
	place := max(wasAt, 1)
	if place > len(rest) {
		return "", 0, nil
	}
	next := rest[place-1]
	return next.ID, slices.Index(tray, next) + 1, nil
}

// sortIntoTrays returns an inbox that has only its counts, and the whole of one tray. Its requests must not be changed.
func (s *Service) sortIntoTrays(ctx context.Context, a access.Actor, q InboxQuery) (Inbox, []*request.Request, error) {
	if !a.HasInbox() && !q.anyone {
		return Inbox{}, nil, fault.Forbidden("The review inbox is for platform reviewers, team leads and other approvers. " +
			"Your team's requests are under Requests.")
	}
	search, err := listing.Clean(s.source, a, q.Search)
	if err != nil {
		return Inbox{}, nil, err
	}
	open, err := s.store.CachedRequests(ctx, store.RequestFilter{
		Scope:       store.Scope{All: a.Oversees(), Areas: a.Reviews, Roles: a.Roles()},
		Search:      search,
		Phases:      append([]request.Phase{request.InReview, request.Approved}, listing.StoppedPhases...),
		OnlyOpen:    true,
		OldestFirst: true,
		Limit:       InboxLimit + 1,
	})
	if err != nil {
		return Inbox{}, nil, fmt.Errorf("list the open requests: %w", err)
	}

	inbox := Inbox{Counts: map[Tray]int{}, Overflows: len(open) > InboxLimit}
	var inTray []*request.Request
	counted := map[inboxEntry]bool{}
	inReview := batchesInReview(open)
	for _, r := range open[:min(len(open), InboxLimit)] {
		if r.Turn() == request.SutlersTurn || awaitsOtherPlans(r) || applyComesLater(r, inReview) {
			continue
		}
		tray := trayOf(a, r)
		if !belongsInInbox(a, r, tray) {
			continue
		}
		if entry := (inboxEntry{tray, entryOf(r)}); !counted[entry] {
			counted[entry] = true
			inbox.Counts[tray]++
		}
		if tray == q.Tray {
			inTray = append(inTray, r)
		}
	}
	order := byRisk
	if q.ByAge || q.Tray == TrayStuck {
		order = byAge
	}
	slices.SortStableFunc(inTray, order)
	return inbox, firstOfEachEntry(inTray), nil
}

// inboxEntry is one row of a tray: a request, or all members of a batch that are in that tray.
type inboxEntry struct {
	tray Tray
	id   string
}

func entryOf(r *request.Request) string {
	if r.Membership().DecidedTogether() {
		return string(r.Part.Batch)
	}
	return string(r.ID)
}

// firstOfEachEntry lets the member of a batch that comes first in the order stand for all.
func firstOfEachEntry(tray []*request.Request) []*request.Request {
	listed := map[string]bool{}
	return slices.DeleteFunc(tray, func(r *request.Request) bool {
		again := listed[entryOf(r)]
		listed[entryOf(r)] = true
		return again
	})
}

// awaitsOtherPlans reports that nobody is asked to review the request yet, because its batch lacks another member's plan.
func awaitsOtherPlans(r *request.Request) bool {
	return r.Membership().DecidedTogether() && r.Phase() == request.InReview && r.Part.Wait.Cause == request.ForOtherPlans
}

// batchesInReview names the batches of which one of the requests is a member in review.
func batchesInReview(open []*request.Request) map[request.BatchID]bool {
	batches := map[request.BatchID]bool{}
	for _, r := range open {
		if r.Part != nil && r.Phase() == request.InReview {
			batches[r.Part.Batch] = true
		}
	}
	return batches
}

// applyComesLater reports that the request waits for Apply, which its batch's page offers only once the other members are approved.
func applyComesLater(r *request.Request, inReview map[request.BatchID]bool) bool {
	return r.Part != nil && (inReview[r.Part.Batch] || r.Part.Wait.Cause == request.ForOtherPlans) && r.Review().CanOrderApply() == nil
}

// belongsInInbox keeps out of an approver's inbox what no longer asks them, and the failures, which are the platform team's.
func belongsInInbox(a access.Actor, r *request.Request, tray Tray) bool {
	if tray == TrayYours || a.Oversees() || a.Can(access.Review, r.Resource) {
		return true
	}
	return tray == TrayOthers && r.Review().Asks(a.Roles())
}

func trayOf(a access.Actor, r *request.Request) Tray {
	switch {
	case consentAbilities(a, r).CanConsent():
		return TrayYours
	case r.Turn() == request.ReviewersTurn || r.HeldFor(request.HoldChangesRequested):
		return TrayOthers
	}
	return TrayStuck
}

func byAge(x, y *request.Request) int { return x.WaitingSince().Compare(y.WaitingSince()) }

// byRisk puts the riskiest plan first. Among plans of one risk, an environment that demands more approvals has more to lose.
func byRisk(x, y *request.Request) int {
	xp, yp := x.Current.Plan, y.Current.Plan
	if xp == nil || yp == nil {
		return byAge(x, y)
	}
	return cmp.Or(cmp.Compare(yp.Risk(), xp.Risk()), cmp.Compare(yp.Rules.Approvals, xp.Rules.Approvals), byAge(x, y))
}
