package requests

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// checkStillThere refuses a request for a resource that has been transferred, and tells an admin what is possible where the team
// is gone. Someone who may not know of either gets no error here.
func (vr validator) checkStillThere(
	ctx context.Context, a access.Actor, action request.Action, id request.ResourceID, v *Validation,
) error {
	if action.Begins() {
		return nil
	}
	now, err := lookup.MovedTo(ctx, vr.store, a, id)
	if err != nil {
		return err
	}
	if now.Valid() {
		return resources.ErrMoved(now)
	}
	if action.Traits().ForOrphans || v.main.Catalog.HasTeam(id.Team) || !a.Can(access.Maintain, id) {
		return nil
	}
	if _, err := lookup.Resource(ctx, vr.store, a, id); err != nil {
		return nil //nolint:nilerr // There is no such orphan, and the usual checks answer for that.
	}
	return fault.Conflict("Team %s is no longer in sutler.hcl. An admin can only transfer its resources, delete them, "+
		"or stop managing them.", id.Team)
}

// putBack says what the platform team has to restore before a resource whose team is gone can be planned, or is "".
func putBack(main *platform.Snapshot, r *request.Request) string {
	id := r.Destination()
	if r.Closed != nil || r.Forgets() || main.Catalog.HasTeam(id.Team) {
		return ""
	}
	var places []string
	for _, m := range main.MapsWithoutTeam(id, r.DestinationSlot()) {
		places = append(places, m.Variable+" in "+m.File)
	}
	if len(places) == 0 {
		return ""
	}
	return "If the plan fails, put the entry for " + id.Team + " back into " + english.WordSeries(places, "and") + ", and retry. " +
		"You can remove it again once the request is closed."
}
