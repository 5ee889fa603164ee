package requests

import (
	"context"
	"errors"
	"maps"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
)

// This file has the halves of the use cases that come before the store. A batch does the other half for all its members at once.

// Prepared is a new request that has passed every check, and is not stored yet.
type Prepared struct {
	Request request.Request
	// Admissions are the checks that the store makes as it saves the request.
	Admissions []store.Admission

	draft request.Draft
}

// Prepare does all that Submit does for a new request, apart from storing it.
func (s *Service) Prepare(ctx context.Context, a access.Actor, sub Submission) (Prepared, error) {
	v, err := s.validator.validate(ctx, a, sub)
	if err != nil {
		return Prepared{}, err
	}
	draft, err := buildDraft(sub, v)
	if err != nil {
		return Prepared{}, err
	}
	if err := s.keepSecrets(ctx, v); err != nil {
		return Prepared{}, err
	}
	return s.prepare(a, draft)
}

// PrepareExtension is Prepare for the later end of a lease. until is as for Extend.
func (s *Service) PrepareExtension(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (Prepared, error) {
	if err := checkMayExtend(a, id); err != nil {
		return Prepared{}, err
	}
	draft, err := s.extensionDraft(ctx, a, id, lease, until)
	if err != nil {
		return Prepared{}, err
	}
	return s.prepare(a, draft)
}

func checkMayExtend(a access.Actor, id request.ResourceID) error {
	if err := a.Check(access.Ask, id); err != nil {
		return err
	}
	return a.Service.CheckAction(request.Update)
}

func (s *Service) prepare(a access.Actor, draft request.Draft) (Prepared, error) {
	admissions, err := s.capacityAdmissions(draft)
	if err != nil {
		return Prepared{}, err
	}
	return Prepared{Request: request.New(request.ID(randid.New("req")), draft, s.recorder.Act(a)), Admissions: admissions, draft: draft}, nil
}

// startWith lays a bundle's values over those that the form starts from.
func (v *Validation) startWith(values tfvars.Values) {
	if len(values) == 0 {
		return
	}
	start := tfvars.Values{}
	maps.Copy(start, v.Form.Start)
	maps.Copy(start, values)
	v.Form.Start = start
}

// RevertOf returns the change that Revert would make to r.
func (s *Service) RevertOf(a access.Actor, r *request.Request, reason string) (func(*request.Request) error, error) {
	if err := a.CheckOn(access.Withdraw, r); err != nil {
		return nil, err
	}
	return s.fromMain(a, reason, nil, request.Rework.Revert)(r)
}

// CheckNotMerged refuses to let a request be closed whose merge request someone has just merged by hand.
func (s *Service) CheckNotMerged(ctx context.Context, r *request.Request) error {
	_, err := s.unlessMerged(ctx, nil)(r)
	return err
}

// Explain turns the store's refusal of the request into a fault, and passes any other error through.
func (p Prepared) Explain(err error) error {
	switch {
	case errors.Is(err, store.ErrDuplicate) && p.Request.Action.Begins():
		return conflict.Taken(p.Request.Resource, true)
	case errors.Is(err, store.ErrDuplicate):
		return conflict.Busy()
	}
	return explainAddress(p.draft, explainTakenName(err))
}
