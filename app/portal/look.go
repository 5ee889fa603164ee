package portal

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// Baseline is the earlier plan that the current one is compared with.
type Baseline int

// The baselines.
const (
	// LastLook is the last other plan that this person had on their screen.
	LastLook Baseline = iota
	// ApprovedPlan is the approved one that the final plan differed from.
	ApprovedPlan
	// FormerRevision is for someone who has seen no other plan.
	FormerRevision
)

// Comparison is how the current plan differs from an earlier one.
type Comparison struct {
	Baseline
	store.Sight
	// Rows are the values that differ.
	Rows []ValueRow
	// Differences is the first page of the objects that the plans treat differently.
	Differences Paged[plan.Difference]
}

func sight(revision int, p *request.Plan) store.Sight {
	return store.Sight{Revision: revision, Run: p.Run, Seal: p.Seal}
}

// look returns what the actor has seen, this look included. Unless it is to be kept, as for a page
// that updates itself in a tab that nobody watches, it leaves no trace.
func (p *Portal) look(ctx context.Context, a access.Actor, r *request.Request, keep bool) (store.Look, error) {
	last, err := p.Store.Look(ctx, a.ID, r.ID)
	now := last
	now.Version = r.Version
	if plan := r.Current.Plan; plan != nil && plan.Seal != last.Last.Seal {
		now.Last, now.Former = sight(r.Current.Number, plan), last.Last
	}
	if err == nil && keep && now != last {
		err = p.Store.SaveLook(ctx, a.ID, r.ID, now)
	}
	return now, err
}

// baseline is nil unless a reviewer has a plan to decide on, and there was another before it.
func baseline(r *request.Request, look store.Look) *Comparison {
	switch rev := r.Current; {
	case r.Turn() != request.ReviewersTurn:
		return nil
	case look.Former.Run != "":
		return &Comparison{Baseline: LastLook, Sight: look.Former}
	case rev.Outdated != nil:
		return &Comparison{Baseline: ApprovedPlan, Sight: sight(rev.Number, rev.Outdated)}
	}
	for _, rev := range slices.Backward(r.Past) {
		if rev.Plan != nil && rev.Plan.Seal != r.Current.Plan.Seal {
			return &Comparison{Baseline: FormerRevision, Sight: sight(rev.Number, rev.Plan)}
		}
	}
	return nil
}

// compare fills c in. It takes a nil form where the kind is broken or gone.
func (p *Portal) compare(ctx context.Context, c *Comparison, r *request.Request, form *catalog.Form, changes []plan.Change) error {
	if form != nil {
		rows := valueRows(form, request.Edit{Before: r.Revisions()[c.Revision-1].Values(), After: r.Current.Values()})
		c.Rows = slices.DeleteFunc(rows, func(row ValueRow) bool { return !row.Changed })
	}
	earlier, err := p.Store.Findings(ctx, c.Run)
	c.Differences = paged(plan.Compare(earlier.Changes, changes), 1)
	return err
}
