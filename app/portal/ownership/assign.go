package ownership

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/ownerbranch"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Assign gives an entry to a team, and returns the resource that it becomes.
func (s *Service) Assign(ctx context.Context, a access.Actor, e Entry, team string) (request.ResourceID, error) {
	id := input.CleanResourceID(request.ResourceID{Environment: e.Environment, Team: team, Kind: e.Kind})
	id.Name = request.NameOfKey(e.Key)
	if err := a.CheckAdmin(); err != nil {
		return id, s.recorder.IfRefused(ctx, a, audit.AssignEntry, err)
	}
	err := s.store.WithMutex(ctx, ownerbranch.Mutex, func(ctx context.Context) error {
		c, err := s.checkAssignment(ctx, id, e.Key)
		if err != nil {
			return err
		}
		// Git comes first, since an assignment that only git has can be recovered.
		if err := s.owners.Record(ctx, s.recorder.Act(a), c.main, request.AssignVerb, id); err != nil {
			return err
		}
		return s.storeAssignment(ctx, a, c)
	})
	return id, s.recorder.IfRefused(ctx, a, audit.AssignEntry, err)
}

// Recover gives each unclaimed entry that matches to the team that git names for it, and counts them.
func (s *Service) Recover(ctx context.Context, a access.Actor, search listing.Search) (given int, err error) {
	if err := a.CheckAdmin(); err != nil {
		return 0, s.recorder.IfRefused(ctx, a, audit.AssignEntry, err)
	}
	err = s.store.WithMutex(ctx, ownerbranch.Mutex, func(ctx context.Context) error {
		list, _, err := s.findUnclaimed(ctx, a, search)
		if err != nil {
			return err
		}
		for _, u := range list {
			if u.Team == "" || u.Problem != "" {
				continue
			}
			err := s.recoverOne(ctx, a, u)
			if fault.Is(err, fault.KindConflict) {
				continue // One that is in another's way stays on the list.
			}
			if err != nil {
				return err
			}
			given++
		}
		return nil
	})
	return given, err
}

// recoverOne stores an assignment that git has already.
func (s *Service) recoverOne(ctx context.Context, a access.Actor, u Unclaimed) error {
	c, err := s.checkAssignment(ctx, request.ResourceID{Environment: u.Environment, Team: u.Team, Kind: u.Kind, Name: u.Name}, u.Key)
	if err != nil {
		return err
	}
	return s.storeAssignment(ctx, a, c)
}

// assignment is an entry as the resource that it is about to become.
type assignment struct {
	main     *platform.Snapshot
	resource request.Resource
	// names are the real-world names that the entry's values take up.
	names []request.UniqueName
}

// checkAssignment checks that the entry exists, and that neither the resource's ID nor its unique names are taken.
func (s *Service) checkAssignment(ctx context.Context, id request.ResourceID, key string) (assignment, error) {
	main, err := s.source.Main()
	if err != nil {
		return assignment{}, err
	}
	if !main.Catalog.HasTeam(id.Team) {
		return assignment{}, fault.InvalidField("team", "Choose one of the teams in sutler.hcl.")
	}
	resource := main.PlaceNew(id)
	resource.Slot.Key = key
	form, err := main.Form(id, resource.Slot)
	if err != nil || form.Shared == nil || form.Shared.Entries.Line(key) == 0 {
		return assignment{}, fault.NotFound("No usable shared map has that entry. It may have been removed, or its file may have an error.")
	}
	values, err := form.Shared.Entries.Entry(key)
	if err != nil {
		return assignment{}, conflict.Unreadable(err)
	}
	held, err := main.ReadSlot(resource.Slot)
	if err != nil {
		return assignment{}, conflict.Unreadable(err)
	}
	resource.Applied, resource.AppliedAt = held.Text, s.now()
	form.Existing = true
	names := form.Check(values, forms.JSON{}).Names

	_, err = s.store.Resource(ctx, id)
	if err == nil {
		return assignment{}, conflict.Taken(id, false)
	}
	if !errors.Is(err, store.ErrNotFound) {
		return assignment{}, fmt.Errorf("read resource %s: %w", id, err)
	}
	if err := s.store.CheckNames(ctx, id, names); err != nil {
		return assignment{}, explainTaken(id, err)
	}
	return assignment{main: main, resource: resource, names: names}, nil
}

func (s *Service) storeAssignment(ctx context.Context, a access.Actor, c assignment) error {
	id := c.resource.ID
	entry := s.recorder.Success(a, audit.AssignEntry, c.resource.Slot.String()).On(id)
	return explainTaken(id, s.store.AssignEntry(ctx, c.resource, c.names, entry))
}

// explainTaken turns what the store's unique indexes refuse into a fault, and passes any other error through.
func explainTaken(id request.ResourceID, err error) error {
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return fault.Conflict("A team already has the %s, or has asked for it.", taken.UniqueName)
	}
	if errors.Is(err, store.ErrDuplicate) {
		return conflict.Taken(id, true)
	}
	return err
}

// Release takes an entry back from its team. The entry and the real thing stay as they are.
func (s *Service) Release(ctx context.Context, a access.Actor, id request.ResourceID) error {
	resource, err := lookup.Resource(ctx, s.store, a, id)
	if err != nil {
		return s.recorder.IfRefused(ctx, a, audit.ReleaseEntry, err)
	}
	if err := a.CheckAdmin(); err != nil {
		return s.recorder.IfRefused(ctx, a, audit.ReleaseEntry, err)
	}
	err = s.store.WithMutex(ctx, ownerbranch.Mutex, func(ctx context.Context) error { return s.release(ctx, a, resource) })
	return s.recorder.IfRefused(ctx, a, audit.ReleaseEntry, err)
}

func (s *Service) release(ctx context.Context, a access.Actor, resource request.Resource) error {
	if resource.Slot.Traits().NamesTeam {
		return fault.Conflict("Only an entry of a shared map can be taken back. This resource has a file of its own.")
	}
	open, err := lookup.OpenRequest(ctx, s.store, resource.ID)
	if err != nil {
		return err
	}
	if open != nil {
		return conflict.Busy()
	}
	main, err := s.source.Main()
	if err != nil {
		return err
	}
	if err := s.owners.Record(ctx, s.recorder.Act(a), main, request.ReleaseVerb, resource.ID); err != nil {
		return err
	}
	err = s.store.ReleaseEntry(ctx, resource.ID, s.recorder.Success(a, audit.ReleaseEntry, resource.Slot.String()).On(resource.ID))
	if errors.Is(err, store.ErrDuplicate) {
		return conflict.Busy()
	}
	return err
}
