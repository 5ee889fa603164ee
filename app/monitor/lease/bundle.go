package lease

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// endedPart is a part of a bundle whose lease is over.
type endedPart struct {
	bundle.Part
	lease store.Leased
}

// expireBundle asks to delete the parts of a bundle whose end has come, as one and in the reverse order. It waits while any of them
// cannot go.
func (k Keeper) expireBundle(ctx context.Context, b bundle.Bundle, now time.Time) error {
	standing, err := k.Store.StandingBundle(ctx, b)
	if err != nil {
		return err
	}
	ended, err := k.endedParts(ctx, standing, now)
	if err != nil || len(ended) == 0 {
		return err
	}
	for _, part := range ended {
		if used, err := k.isUsedOutside(ctx, part, ended, now); err != nil || used {
			return err
		}
		if free, err := k.makeWay(ctx, part.lease, now); err != nil || !free {
			return err
		}
	}
	if err := k.Forge.Fetch(ctx); err != nil {
		return err
	}
	main, err := k.Source.Main()
	if err != nil {
		return err
	}
	asked := request.Act{By: request.Sutler, At: now}
	q := bundle.NewRequest(request.BatchID(newID("bun")), bundle.Details{Action: bundle.Delete, Bundle: standing.Bundle}, asked)
	for _, part := range ended {
		draft, err := k.draftExpiry(ctx, part.lease)
		if err != nil {
			return fmt.Errorf("end the lease of %s: %w", part.Resource, err)
		}
		if draft == nil {
			return k.Store.DropLease(ctx, part.lease.ID)
		}
		q.AddPart(part.Part, new(request.New(request.ID(newID("req")), *draft, asked)), main.Catalog.ReviewersKey(part.Resource))
	}
	return k.Store.CreateBundleRequest(ctx, store.NewBundleRequest{Request: q})
}

// isUsedOutside is isUsed for a part. The parts that end with it do not keep it.
func (k Keeper) isUsedOutside(ctx context.Context, part endedPart, ended []endedPart, now time.Time) (bool, error) {
	usage, err := k.Store.Usage(ctx, part.Resource)
	if err != nil {
		return false, err
	}
	isOutside := func(user request.ResourceID) bool {
		return !slices.ContainsFunc(ended, func(other endedPart) bool { return other.Resource == user })
	}
	if !slices.ContainsFunc(usage.Staying, isOutside) {
		return false, nil
	}
	return k.isUsed(ctx, part.lease, now)
}

// endedParts lists the parts whose end has come, the last one first.
func (k Keeper) endedParts(ctx context.Context, standing bundle.Standing, now time.Time) (ended []endedPart, err error) {
	for _, part := range slices.Backward(standing.Existing()) {
		leases, err := k.Store.Leases(ctx, part.Resource)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(leases, request.Lease.Whole); i >= 0 && !now.Before(leases[i].Until) {
			ended = append(ended, endedPart{Part: part, lease: store.Leased{Lease: leases[i], Resource: part.Resource}})
		}
	}
	return ended, nil
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }
