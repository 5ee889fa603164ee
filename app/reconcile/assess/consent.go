package assess

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Freshness says how current the approvers' groups have to be.
type Freshness bool

const (
	// LastKnown takes them as Sutler has them, and asks nobody.
	LastKnown Freshness = false
	// Confirmed asks the identity provider for those that are old, and fails if it does not answer. It is for the way to an apply.
	Confirmed Freshness = true
)

// RecheckConsent compares a request's requirements with sutler.hcl on main, and its approvals with the roles that their givers
// have now. It records what has changed, and returns Continue if nothing has.
func RecheckConsent(ctx context.Context, j *step.Job, freshness Freshness) (step.Result, error) {
	r := j.Request
	if !r.Review().TakesRecheck() {
		return step.Continue, nil
	}
	main, err := j.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	now := request.Recheck{Revision: r.Current.Number, Roles: map[string][]string{}}
	if form, err := j.FormAt(main); err == nil { // Otherwise nothing can be planned either, which the landing reports.
		now.Demands = new(main.Catalog.Demands(form, r.Change()))
	}
	if e := main.Catalog.Environment(r.Resource.Environment); e != nil && !r.Current.RunsEngine() {
		now.Terms = &request.ReviewTerms{Approvals: e.Rules.Approvals, RuleReplaces: e.ReplacedBy(r.Current.Plan.Rule, r.Resource, r.Action)}
	}
	for _, approval := range r.Review().Consents() {
		if approval.Rule != "" {
			continue
		}
		now.Roles[approval.By.ID], err = j.Directory.RolesOf(ctx, approval, r, bool(freshness))
		if err != nil {
			return step.Continue, fmt.Errorf("confirm the roles of an approver: %w", err)
		}
	}
	if !r.Review().Outdates(now) {
		return step.Continue, nil
	}
	return step.Saved(j.Save(ctx, sameStage, func(r *request.Request) { r.Review().Rechecked(now, j.Now()) }))
}

// StillApproved is RecheckConsent for a step that has written the request since the job read it.
func StillApproved(ctx context.Context, j *step.Job) (step.Result, error) {
	now, err := j.Store.Request(ctx, j.Request.ID)
	if err != nil {
		return step.Continue, err
	}
	return RecheckConsent(ctx, j.With(now), Confirmed)
}

// sameStage keeps a look at a waiting request from calling back one that a worker has cleared since, and is merging.
func sameStage(seen, now *request.Request) error {
	if now.Current.Cleared != seen.Current.Cleared || now.Proposal().InMergeQueue() != seen.Proposal().InMergeQueue() {
		return step.ErrStale
	}
	return nil
}
