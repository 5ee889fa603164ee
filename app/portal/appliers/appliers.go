// Package appliers takes the calls of external appliers, such as Atlantis or a CI job. It checks the applier's token and
// the commit, and hands the report on. The root is always the token's, and never the caller's to name.
package appliers

import (
	"context"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
)

// Reports records what an external applier sends about a commit of its root. Package reconcile implements it.
type Reports interface {
	Plan(ctx context.Context, root request.RootID, commit string, planJSON []byte) (request.Request, error)
	Gate(ctx context.Context, root request.RootID, commit string, planJSON []byte, by request.Act) (request.Request, error)
	Result(ctx context.Context, root request.RootID, commit string, succeeded bool, by request.Act) (request.Request, error)
	Outputs(ctx context.Context, root request.RootID, commit string, stateJSON []byte) (request.Request, error)
}

// Service authorizes an applier's calls.
type Service struct {
	source   *platform.Source
	reports  Reports
	now      func() time.Time
	recorder auditlog.Recorder
}

// New returns the service.
func New(db *store.Store, source *platform.Source, reports Reports, now func() time.Time) *Service {
	return &Service{source: source, reports: reports, now: now, recorder: auditlog.Recorder{Store: db, Now: now}}
}

// ReportPlan takes an applier's plan for review.
func (s *Service) ReportPlan(ctx context.Context, a access.Actor, commit string, planJSON []byte) (request.Request, error) {
	commit, err := s.authorize(a, commit)
	if err != nil {
		return request.Request{}, err
	}
	return s.reports.Plan(ctx, a.ApplierRoot, commit, planJSON)
}

// Gate returns no error only if the plan is the approved one, and may be applied now.
func (s *Service) Gate(ctx context.Context, a access.Actor, commit string, planJSON []byte) (request.Request, error) {
	commit, err := s.authorize(a, commit)
	if err != nil {
		return request.Request{}, err
	}
	r, err := s.reports.Gate(ctx, a.ApplierRoot, commit, planJSON, s.act(a))
	if r.ID == "" {
		return r, s.recorder.IfRefused(ctx, a, audit.Gate, err)
	}
	return r, s.recorder.IfRefused(ctx, a, audit.Gate, err, auditlog.OnRequest(&r))
}

// ReportResult takes the outcome of an applier's apply.
func (s *Service) ReportResult(ctx context.Context, a access.Actor, commit string, succeeded bool) (request.Request, error) {
	commit, err := s.authorize(a, commit)
	if err != nil {
		return request.Request{}, err
	}
	return s.reports.Result(ctx, a.ApplierRoot, commit, succeeded, s.act(a))
}

// ReportOutputs takes the state that an applier's apply has left, for its outputs.
func (s *Service) ReportOutputs(ctx context.Context, a access.Actor, commit string, stateJSON []byte) (request.Request, error) {
	commit, err := s.authorize(a, commit)
	if err != nil {
		return request.Request{}, err
	}
	return s.reports.Outputs(ctx, a.ApplierRoot, commit, stateJSON)
}

// authorize checks that the actor is the applier of a root that still has one. It returns the commit's ID, trimmed and in lower case.
func (s *Service) authorize(a access.Actor, commit string) (string, error) {
	if err := a.CheckApplier(); err != nil {
		return "", err
	}
	main, err := s.source.Main()
	if err != nil {
		return "", err
	}
	if !slices.Contains(main.Catalog.ExternalRoots(), a.ApplierRoot) {
		return "", fault.Forbidden("This token is for root %s, for which sutler.hcl no longer names an external applier.", a.ApplierRoot)
	}
	commit = request.CleanName(commit)
	if !request.WholeCommit(commit) {
		return "", fault.InvalidField("commit", "Send the commit's whole ID, of 40 characters.")
	}
	return commit, nil
}

// act names the applier in a request's timeline, and not the admin who made its token.
func (s *Service) act(a access.Actor) request.Act {
	return request.Act{By: request.TheApplier, At: s.now().UTC(), Origin: a.Origin}
}
