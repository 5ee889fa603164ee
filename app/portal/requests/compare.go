package requests

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Baseline says which earlier plan the current one is compared with.
type Baseline int

// The baselines.
const (
	// LastLook is the last other plan that this person had on their screen.
	LastLook Baseline = iota
	// ApprovedPlan is the approved one that the final plan differed from.
	ApprovedPlan
	// FirstPlan is for someone who is not known to have seen another.
	FirstPlan
)

// Comparison is how the current plan differs from an earlier one.
type Comparison struct {
	Baseline
	store.SeenPlan
	// Differs names in words all that differs, or is "".
	Differs string
	// Rows are the values and terms that differ, or that did in a revision between the two, which may have been on
	// the person's screen without counting as seen.
	Rows []valuediff.Row
	// Differences is the first page of the objects that the plans treat differently.
	Differences listing.Paged[plan.Difference]
}

func sightOf(revision int, p *request.Plan) store.SeenPlan {
	return store.SeenPlan{Revision: revision, Run: p.Run, Seal: p.Seal}
}

// recordLook notes which plan the actor has on their screen, and returns what they have seen, this time included.
//
// After their first, a plan counts as seen only on a page that shows how it differs, and that they have loaded themselves:
// one that updates itself may be in a tab that nobody watches.
func (s *Service) recordLook(ctx context.Context, a access.Actor, r *request.Request, loaded bool) (store.LastSeen, error) {
	stored, err := s.store.LastSeen(ctx, a.ID, r.ID)
	if err != nil {
		return store.LastSeen{}, fmt.Errorf("read what the actor has seen of %s: %w", r.ID, err)
	}
	look := stored
	first := stored.Last.Run == ""
	if current := r.Current.Plan; current != nil {
		unseen := current.Seal != stored.Last.Seal || r.Current.Number != stored.Last.Revision
		if unseen && (first || r.Turn() == request.ReviewersTurn) {
			look.Last, look.Former = sightOf(r.Current.Number, current), stored.Last
		}
	}
	if loaded {
		look.Version = r.Version
	}
	if look != stored && (loaded || first) {
		if err := s.store.SaveLastSeen(ctx, a.ID, r.ID, look, loaded); err != nil {
			return store.LastSeen{}, fmt.Errorf("note what the actor has seen of %s: %w", r.ID, err)
		}
	}
	return look, nil
}

// compare returns nil unless a reviewer has a plan to decide on, and there was another before it.
func (s *Service) compare(ctx context.Context, a access.Actor, d *Detail, look store.LastSeen) (*Comparison, error) {
	c := chooseBaseline(&d.Request, look)
	if c == nil {
		return nil, nil
	}
	if d.form != nil {
		c.Rows = valuediff.AcrossRevisions(d.form, d.Revisions()[c.Revision-1:])
	}
	then := d.TermsOf(c.Revision)
	c.Rows = append(c.Rows, valuediff.Terms(then, d.Terms())...)
	parts := then.Differences(d.Terms())
	if inPlan := c.Seal.Differences(d.Current.Plan.Seal); inPlan != "" {
		parts = append([]string{inPlan}, parts...)
	}
	c.Differs = strings.Join(parts, "; ")

	earlier, err := s.findings(ctx, a, &d.Request, c.Run)
	if err != nil {
		return nil, err
	}
	differences := plan.Compare(slices.Concat(earlier.Changes, earlier.UnrelatedChanges), slices.Concat(d.Changes, d.UnrelatedChanges))
	c.Differences = listing.Paginate(differences, 1)
	return c, nil
}

// chooseBaseline returns a comparison that has only its earlier plan, or nil.
func chooseBaseline(r *request.Request, look store.LastSeen) *Comparison {
	switch rev := r.Current; {
	case r.Turn() != request.ReviewersTurn, rev.Plan == nil:
		return nil
	case look.Former.Run != "":
		return &Comparison{Baseline: LastLook, SeenPlan: look.Former}
	case rev.Outdated != nil:
		return &Comparison{Baseline: ApprovedPlan, SeenPlan: sightOf(rev.Number, rev.Outdated)}
	}
	for _, rev := range r.Past {
		if rev.Plan != nil {
			return &Comparison{Baseline: FirstPlan, SeenPlan: sightOf(rev.Number, rev.Plan)}
		}
	}
	return nil
}
