package portal

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Desk reads what an external applier sends about a commit of its root.
type Desk interface {
	Plan(ctx context.Context, root request.RootID, commit string, planJSON []byte) (request.Request, error)
	Gate(ctx context.Context, root request.RootID, commit string, planJSON []byte, by request.Act) (request.Request, error)
	Result(ctx context.Context, root request.RootID, commit string, succeeded bool, by request.Act) (request.Request, error)
	Outputs(ctx context.Context, root request.RootID, commit string, stateJSON []byte) (request.Request, error)
}

// asApplier hands do the commit in its usual form. The root is the token's, and never the caller's to say.
func (p *Portal) asApplier(a access.Actor, commit string, do func(commit string, by request.Act) (request.Request, error)) (request.Request, error) {
	if err := a.CheckApplier(); err != nil {
		return request.Request{}, err
	}
	main, err := p.Source.Main()
	switch commit = request.CleanName(commit); {
	case err != nil:
		return request.Request{}, err
	case !slices.Contains(main.Catalog.ExternalRoots(), a.Applies):
		return request.Request{}, fault.Forbidden("This token is for root %s, for which sutler.hcl no longer names an external applier.", a.Applies)
	case !request.WholeCommit(commit):
		return request.Request{}, fault.InvalidField("commit", "Send the commit's whole ID, of 40 characters.")
	}
	return do(commit, request.Act{By: request.TheApplier, At: p.Now().UTC(), Origin: a.Origin})
}

// ReportPlan takes an external applier's plan for review.
func (p *Portal) ReportPlan(ctx context.Context, a access.Actor, commit string, planJSON []byte) (request.Request, error) {
	return p.asApplier(a, commit, func(commit string, _ request.Act) (request.Request, error) {
		return p.Desk.Plan(ctx, a.Applies, commit, planJSON)
	})
}

// ReportResult takes the end of its apply.
func (p *Portal) ReportResult(ctx context.Context, a access.Actor, commit string, succeeded bool) (request.Request, error) {
	return p.asApplier(a, commit, func(commit string, by request.Act) (request.Request, error) {
		return p.Desk.Result(ctx, a.Applies, commit, succeeded, by)
	})
}

// ReportOutputs takes the state that its apply has left.
func (p *Portal) ReportOutputs(ctx context.Context, a access.Actor, commit string, stateJSON []byte) (request.Request, error) {
	return p.asApplier(a, commit, func(commit string, _ request.Act) (request.Request, error) {
		return p.Desk.Outputs(ctx, a.Applies, commit, stateJSON)
	})
}

// Gate returns nil only if the plan is the approved one, and may be applied now.
func (p *Portal) Gate(ctx context.Context, a access.Actor, commit string, planJSON []byte) (request.Request, error) {
	return p.asApplier(a, commit, func(commit string, by request.Act) (request.Request, error) {
		r, err := p.Desk.Gate(ctx, a.Applies, commit, planJSON, by)
		return r, p.refused(ctx, a, audit.Gate, err, func(e audit.Entry) audit.Entry {
			if r.ID != "" {
				return e.About(&r)
			}
			return e
		})
	})
}
