package portal

import (
	"context"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Baseline is the earlier plan that the current one is compared with.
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
	store.Sight
	// Differs names in words all that differs, or is "".
	Differs string
	// Rows are the values and terms that differ, or that did in a revision between the two, which may have been on
	// their screen without counting as a look.
	Rows []ValueRow
	// Differences is the first page of the objects that the plans treat differently.
	Differences Paged[plan.Difference]
}

func sight(revision int, p *request.Plan) store.Sight {
	return store.Sight{Revision: revision, Run: p.Run, Seal: p.Seal}
}

// look returns what the actor has seen, this look included. A later plan becomes the one that they have seen only
// on a page that shows how it differs, and that they have loaded: one that updates itself may be in a tab that nobody watches.
func (p *Portal) look(ctx context.Context, a access.Actor, r *request.Request, loaded bool) (store.Look, error) {
	last, err := p.Store.Look(ctx, a.ID, r.ID)
	now := last
	if plan := r.Current.Plan; plan != nil && (plan.Seal != last.Last.Seal || r.Current.Number != last.Last.Revision) &&
		(last.Last.Run == "" || r.Turn() == request.ReviewersTurn) {
		now.Last, now.Former = sight(r.Current.Number, plan), last.Last
	}
	if loaded {
		now.Version = r.Version
	}
	if err == nil && now != last && (loaded || last.Last.Run == "") {
		err = p.Store.SaveLook(ctx, a.ID, r.ID, now, loaded)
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
	for _, rev := range r.Past {
		if rev.Plan != nil {
			return &Comparison{Baseline: FirstPlan, Sight: sight(rev.Number, rev.Plan)}
		}
	}
	return nil
}

// compare fills c in.
func (p *Portal) compare(ctx context.Context, a access.Actor, c *Comparison, d Detail) error {
	if d.form != nil {
		c.Rows = valueHistory(d.form, d.Revisions()[c.Revision-1:])
	}
	then := d.TermsOf(c.Revision)
	c.Rows = append(c.Rows, termRows(then, d.Terms())...)
	parts := then.Differences(d.Terms())
	if inPlan := c.Seal.Differences(d.Current.Plan.Seal); inPlan != "" {
		parts = append([]string{inPlan}, parts...)
	}
	c.Differs = strings.Join(parts, "; ")
	earlier, err := p.findings(ctx, a, &d.Request, c.Run)
	c.Differences = paged(plan.Compare(slices.Concat(earlier.Changes, earlier.Also), slices.Concat(d.Changes, d.Also)), 1)
	return err
}

// valueHistory lists the fields that any of the revisions after the first has changed.
func valueHistory(form *catalog.Form, revisions []request.Revision) (rows []ValueRow) {
	texts := make([][]string, len(form.Fields))
	for _, rev := range revisions {
		rows = valueRows(form, request.Edit{Before: revisions[0].Values(), After: rev.Values()})
		for i, row := range rows {
			texts[i] = slices.Compact(append(texts[i], row.After))
		}
	}
	for i, all := range texts {
		if rows[i].Changed = len(all) > 1; rows[i].Changed {
			rows[i].Between = all[1 : len(all)-1]
		}
	}
	return slices.DeleteFunc(rows, func(row ValueRow) bool { return !row.Changed })
}
