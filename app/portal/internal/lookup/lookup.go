// Package lookup finds requests and resources for the portal's services. What is missing and what the actor may not see
// get the same answer, so that nobody learns of another team's resources.
package lookup

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

// NotFound turns the store's ErrNotFound into the fault that a person is shown, and passes any other error through.
func NotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return access.ErrNotFound()
	}
	return err
}

// Request returns a request over which the actor has that right.
func Request(ctx context.Context, db *store.Store, a access.Actor, right access.Right, id request.ID) (request.Request, error) {
	r, err := AnyRequest(ctx, db, id)
	if err != nil {
		return request.Request{}, err
	}
	if err := a.CheckOn(right, &r); err != nil {
		return request.Request{}, err
	}
	return r, nil
}

// AnyRequest returns a request. The caller checks the actor's rights.
func AnyRequest(ctx context.Context, db *store.Store, id request.ID) (request.Request, error) {
	if !request.ValidName(string(id)) {
		return request.Request{}, access.ErrNotFound()
	}
	r, err := db.Request(ctx, id)
	return r, NotFound(err)
}

// OpenRequest returns a resource's open request, or nil if it has none. The caller checks the actor's rights.
func OpenRequest(ctx context.Context, db *store.Store, id request.ResourceID) (*request.Request, error) {
	open, err := db.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Resource: id, OnlyOpen: true, Limit: 1})
	if err != nil {
		return nil, fmt.Errorf("find the open request of %s: %w", id, err)
	}
	if len(open) == 0 {
		return nil, nil
	}
	return &open[0], nil
}

// Resource returns an applied resource that the actor may see. id is as typed.
func Resource(ctx context.Context, db *store.Store, a access.Actor, id request.ResourceID) (request.Resource, error) {
	id = input.CleanResourceID(id)
	if err := a.Check(access.See, id); err != nil {
		return request.Resource{}, err
	}
	if !id.Valid() {
		return request.Resource{}, access.ErrNotFound()
	}
	resource, err := db.Resource(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		if open, _ := OpenRequest(ctx, db, id); open != nil { // If this fails, the plain answer is still true.
			return request.Resource{}, fault.NotFound("This resource has not been applied yet. Request %s is open for it. %s",
				open.ID, open.Wording().WaitingFor())
		}
	}
	return resource, NotFound(err)
}

// Checked is Resource with the results of its drift and health checks, and with the slot and the root that main gives it.
// It also finds a file that was added by hand and never applied, whose AppliedAt is zero.
func Checked(ctx context.Context, db *store.Store, a access.Actor, main *platform.Snapshot, id request.ResourceID) (store.Checked, error) {
	id = input.CleanResourceID(id)
	visible := a.Can(access.See, id)
	if visible && id.Valid() {
		checked, err := db.Checked(ctx, id)
		if err == nil {
			checked.Resource = main.Locate(checked.Resource)
			return checked, nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			return store.Checked{}, fmt.Errorf("read resource %s: %w", id, err)
		}
	}
	_, missing := Resource(ctx, db, a, id)
	if missing == nil { // It has been applied this moment.
		missing = access.ErrNotFound()
	}
	if fault.Is(missing, fault.KindNotFound) && visible && main.CanHaveFile(id) {
		added := main.PlaceNew(id)
		arriving, err := db.IsDestination(ctx, id) // A transfer's file is there a moment before its resource.
		if err != nil {
			return store.Checked{}, err
		}
		open, err := OpenRequest(ctx, db, id)
		if content, _ := main.ReadSlot(added.Slot); content.Present && open == nil && !arriving {
			return store.Checked{Resource: added}, err
		}
	}
	return store.Checked{}, missing
}

// Kind returns a resource's kind, or a stand-in with only a name if sutler.hcl no longer has it.
func Kind(main *platform.Snapshot, id request.ResourceID) *catalog.Kind {
	if kind := main.Catalog.Kind(id.Kind); kind != nil {
		return kind
	}
	return &catalog.Kind{Name: id.Kind, Title: id.Kind}
}
