package resources

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// MovedTo returns where the resource that had an address is now. It returns the zero ResourceID if none has been transferred from
// there, and also if the actor may not see it where it is now.
func (s *Service) MovedTo(ctx context.Context, a access.Actor, former request.ResourceID) (request.ResourceID, error) {
	return lookup.MovedTo(ctx, s.store, a, former)
}

// ErrMoved refuses to act on a former address. Whoever used it may not know that the resource is another team's now.
func ErrMoved(now request.ResourceID) error {
	return fault.Conflict("This resource has been transferred to team %s, so nothing was done. Its address is now %s.", now.Team, now)
}
