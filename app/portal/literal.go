package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// These methods keep a Portal working that is written as a literal, and not built by New.

func (p *Portal) built() *Portal {
	if p.RequestService != nil {
		return p
	}
	return New(Config{Store: p.Store, Source: p.Source, Keys: p.Keys, Forge: p.Forge, Embedded: p.Embedded, Now: p.Now})
}

// MakeLink is identity.MakeLink.
func (p *Portal) MakeLink(ctx context.Context, host request.Act) (string, error) {
	return identity.MakeLink(ctx, p.Store, host)
}

// Submit forwards to the service.
func (p *Portal) Submit(
	ctx context.Context, a access.Actor, sub requests.Submission,
) (request.Request, error) {
	return p.built().RequestService.Submit(ctx, a, sub)
}

// Preview forwards to the service.
func (p *Portal) Preview(
	ctx context.Context, a access.Actor, sub requests.Submission,
) (Preview, error) {
	return p.built().RequestService.Preview(ctx, a, sub)
}

// Promotion forwards to the service.
func (p *Portal) Promotion(
	ctx context.Context, a access.Actor, id request.ResourceID,
) (requests.Submission, error) {
	return p.built().RequestService.Promotion(ctx, a, id)
}

// Extend forwards to the service.
func (p *Portal) Extend(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (request.Request, error) {
	return p.built().RequestService.Extend(ctx, a, id, lease, until)
}

// Approve forwards to the service.
func (p *Portal) Approve(
	ctx context.Context, a access.Actor, id request.ID, c request.Consent,
) (request.Request, error) {
	return p.built().RequestService.Approve(ctx, a, id, c)
}

// Accept forwards to the service.
func (p *Portal) Accept(
	ctx context.Context, a access.Actor, id request.ID, c request.Consent,
) (request.Request, error) {
	return p.built().RequestService.Accept(ctx, a, id, c)
}

// Apply forwards to the service.
func (p *Portal) Apply(
	ctx context.Context, a access.Actor, id request.ID, c request.Consent,
) (request.Request, error) {
	return p.built().RequestService.Apply(ctx, a, id, c)
}

// Reject forwards to the service.
func (p *Portal) Reject(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.built().RequestService.Reject(ctx, a, id, reason, seen...)
}

// Cancel forwards to the service.
func (p *Portal) Cancel(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.built().RequestService.Cancel(ctx, a, id, reason, seen...)
}

// Retry forwards to the service.
func (p *Portal) Retry(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.built().RequestService.Retry(ctx, a, id, reason, seen...)
}

// Revert forwards to the service.
func (p *Portal) Revert(
	ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen,
) (request.Request, error) {
	return p.built().RequestService.Revert(ctx, a, id, reason, seen...)
}

// Detail forwards to the service.
func (p *Portal) Detail(
	ctx context.Context, a access.Actor, id request.ID,
) (Detail, error) {
	return p.built().RequestService.Detail(ctx, a, id)
}

// MergeRequest forwards to the service.
func (p *Portal) MergeRequest(
	ctx context.Context, a access.Actor, number int,
) (MergeRequest, error) {
	return p.built().RequestService.MergeRequest(ctx, a, number)
}

// Resource forwards to the service.
func (p *Portal) Resource(
	ctx context.Context, a access.Actor, id request.ResourceID,
) (ResourceDetail, error) {
	return p.built().ResourceService.Resource(ctx, a, id)
}

// Outputs forwards to the service.
func (p *Portal) Outputs(
	ctx context.Context, a access.Actor, id request.ResourceID, formatName string,
) (endpoints.File, error) {
	return p.built().ResourceService.Outputs(ctx, a, id, formatName)
}
