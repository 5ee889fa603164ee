package lookup

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

// MovedTo returns the address of the resource that had another one, which is as typed. It returns the zero ResourceID if none
// has been transferred from there, and also if the actor may not see it where it is now.
func MovedTo(ctx context.Context, db *store.Store, a access.Actor, former request.ResourceID) (request.ResourceID, error) {
	former = input.CleanResourceID(former)
	if !former.Valid() {
		return request.ResourceID{}, nil
	}
	now, err := db.MovedTo(ctx, former)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return request.ResourceID{}, nil
	case err != nil:
		return request.ResourceID{}, err
	case !a.Can(access.See, now):
		return request.ResourceID{}, nil
	}
	return now, nil
}
