package bundles

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Extend asks for a later end of every temporary part. until is as typed, or "" for one more term. It cancels Sutler's request to
// delete the bundle, if there is one.
func (s *Service) Extend(ctx context.Context, a access.Actor, id request.BatchID, until string) (*bundle.Request, error) {
	q, err := s.extend(ctx, a, id, until)
	return q, s.recorder.IfRefused(ctx, a, audit.Submit, err)
}

// ExtendResource is requests.Service.Extend, except that a part of a bundle is extended together with the other parts,
// once the request that made it is closed.
func (s *Service) ExtendResource(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (request.Request, error) {
	id = input.CleanResourceID(id)
	made, err := s.store.BundleThatMade(ctx, id)
	if err != nil {
		return request.Request{}, err
	}
	whole, err := s.wholeLease(ctx, id)
	if err != nil {
		return request.Request{}, err
	}
	if made == nil || !made.Closed() || whole == nil || whole.ID != lease || !a.Can(access.Ask, id) {
		return s.requests.Extend(ctx, a, id, lease, until)
	}
	q, err := s.Extend(ctx, a, made.ID, until)
	if err != nil {
		return request.Request{}, err
	}
	own := slices.IndexFunc(q.Members, func(r *request.Request) bool { return r.Resource == id })
	return *q.Members[max(own, 0)], nil
}

// wholeLease returns the lease at whose end the resource is deleted, or nil.
func (s *Service) wholeLease(ctx context.Context, id request.ResourceID) (*request.Lease, error) {
	leases, err := s.store.Leases(ctx, id)
	if i := slices.IndexFunc(leases, request.Lease.Whole); i >= 0 {
		return &leases[i], err
	}
	return nil, err
}

func (s *Service) extend(ctx context.Context, a access.Actor, id request.BatchID, until string) (*bundle.Request, error) {
	standing, err := s.standing(ctx, a, id)
	if err != nil {
		return nil, err
	}
	d, err := s.newDraft(a, bundle.Details{Action: bundle.Extend, Bundle: standing.Bundle})
	if err != nil {
		return nil, err
	}
	for _, part := range standing.Existing() {
		repeated, err := s.addExtension(ctx, a, d, part, until)
		if err != nil {
			return nil, inPart(part, err)
		}
		if repeated != "" {
			return s.Get(ctx, a, repeated)
		}
	}
	if len(d.Members) == 0 {
		return nil, fault.Conflict("No part of this bundle has an end date, so there is nothing to extend.")
	}
	d.Reason = "Move the end date to " + request.EndDate(d.Members[0].Current.Lease.Until) + "."
	return s.open(ctx, d)
}

// addExtension adds the extension of a part, if it is temporary. For a double click it returns the batch that the first click opened.
func (s *Service) addExtension(ctx context.Context, a access.Actor, d *draft, part bundle.Part, until string) (request.BatchID, error) {
	lease, err := s.wholeLease(ctx, part.Resource)
	if err != nil || lease == nil {
		return "", err
	}
	end := until
	if d.until != "" {
		end = d.until
	}
	prepared, err := s.requests.PrepareExtension(ctx, a, part.Resource, lease.ID, end)
	if err != nil {
		return "", err
	}
	open, err := lookup.OpenRequest(ctx, s.store, part.Resource)
	switch {
	case err != nil:
		return "", err
	case open == nil:
	case open.Part != nil && open.Source.Extension && !open.Current.Reverts && until == "":
		return open.Part.Batch, nil
	case open.Part != nil && open.Source.Expiry == lease.ID:
		d.Ends, d.End = open.Part.Batch, cancelForExtension(d.Asked)
	default:
		return "", conflict.Busy()
	}
	d.add(part, prepared)
	return "", nil
}

func cancelForExtension(act request.Act) func(*batch.Group) error {
	return func(g *batch.Group) error {
		if err := g.CanRecall(); err != nil {
			return err
		}
		for _, r := range g.Open() {
			if err := r.Rework().Cancel(act, "The team has asked for an extension."); err != nil {
				return err
			}
		}
		return nil
	}
}
