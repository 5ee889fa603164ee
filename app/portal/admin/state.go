package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// States is a page of the versions that the built-in backend has of a resource's state, newest first.
type States struct {
	Resource request.Resource
	Versions []store.StateVersion
	// Latest is the version in use, and Next the cursor for the next page. Either is 0 if there is none.
	Latest, Next int64
	// HasSecrets is true for a state with a team's secrets, which cannot be downloaded.
	HasSecrets bool
}

// resourceForAdmin checks that the actor is an admin, and finds the resource whose state they want.
func (s *Service) resourceForAdmin(ctx context.Context, a access.Actor, id request.ResourceID) (request.Resource, error) {
	if err := a.CheckAdmin(); err != nil {
		return request.Resource{}, err
	}
	main, err := s.source.Main()
	if err != nil {
		return request.Resource{}, err
	}
	return s.findResource(ctx, main, input.CleanResourceID(id))
}

// States returns a page of the versions below before, or from the newest if that is 0.
func (s *Service) States(ctx context.Context, a access.Actor, id request.ResourceID, before int64) (States, error) {
	resource, err := s.resourceForAdmin(ctx, a, id)
	if err != nil {
		return States{}, err
	}
	newest, err := s.store.StateVersions(ctx, resource.Root, 0, 1)
	if err != nil {
		return States{}, fmt.Errorf("find the latest state of %s: %w", resource.Root, err)
	}
	if len(newest) == 0 {
		return States{Resource: resource}, nil
	}
	versions, err := s.store.StateVersions(ctx, resource.Root, before, listing.PageSize+1)
	if err != nil {
		return States{}, fmt.Errorf("list the states of %s: %w", resource.Root, err)
	}
	states := States{Resource: resource, Versions: versions, Latest: newest[0].Version}
	states.HasSecrets, err = s.hasSecrets(ctx, resource)
	if err != nil {
		return States{}, err
	}
	if len(versions) > listing.PageSize {
		states.Versions = versions[:listing.PageSize]
		states.Next = versions[listing.PageSize-1].Version
	}
	return states, nil
}

// DownloadState returns a version of a state, which holds secrets in clear, and records that the admin has taken it.
func (s *Service) DownloadState(ctx context.Context, a access.Actor, id request.ResourceID, version int64) (Download, error) {
	download, err := s.downloadState(ctx, a, id, version)
	return download, s.recorder.IfRefused(ctx, a, audit.DownloadState, err, auditlog.OnResource(id))
}

func (s *Service) downloadState(ctx context.Context, a access.Actor, id request.ResourceID, version int64) (Download, error) {
	resource, err := s.resourceForAdmin(ctx, a, id)
	if err != nil {
		return Download{}, err
	}
	hasSecrets, err := s.hasSecrets(ctx, resource)
	if err != nil {
		return Download{}, err
	}
	if hasSecrets {
		return Download{}, fault.Forbidden("This state holds secrets of team %s, so the portal does not hand it out. "+
			"Someone with access to the server can run sutler state export.", resource.ID.Team)
	}
	state, err := s.state.Version(ctx, resource.Root, version)
	if err != nil {
		return Download{}, lookup.NotFound(err)
	}
	entry := s.recorder.Success(a, audit.DownloadState, fmt.Sprintf("Version %d of %s.", version, resource.Root))
	if err := s.store.Audit(ctx, entry.On(resource.ID)); err != nil {
		return Download{}, fmt.Errorf("record the download: %w", err)
	}
	return Download{
		Name:        fmt.Sprintf("%s-v%d.tfstate", strings.ReplaceAll(resource.ID.String(), "/", "-"), version),
		ContentType: "application/json",
		Write: func(w io.Writer) error {
			_, err := w.Write(state)
			return err
		},
	}, nil
}

// hasSecrets reports that an admin could read in the state what only the team may reveal.
func (s *Service) hasSecrets(ctx context.Context, resource request.Resource) (bool, error) {
	main, err := s.source.Main()
	if err != nil {
		return false, err
	}
	outputs, err := s.store.SecretOutputs(ctx, resource.Root)
	if err != nil {
		return false, err
	}
	given := request.Holding(resource.Applied).Notes(request.SecretNote)
	return lookup.Kind(main, resource.ID).UsesSecrets() || len(outputs)+len(given) > 0, nil // The kind may be gone, or broken.
}

// RestoreForm is the form for restoring a version of a state.
type RestoreForm struct {
	// Latest is the version that was in use when the admin looked.
	Version, Latest int64
	Confirm, Reason string
}

// RestoreState makes a copy of an earlier version the one in use. It changes no real thing, and nothing in git.
func (s *Service) RestoreState(ctx context.Context, a access.Actor, id request.ResourceID, form RestoreForm) error {
	return s.recorder.IfRefused(ctx, a, audit.RestoreState, s.restoreState(ctx, a, id, form), auditlog.OnResource(id))
}

func (s *Service) restoreState(ctx context.Context, a access.Actor, id request.ResourceID, form RestoreForm) error {
	resource, err := s.resourceForAdmin(ctx, a, id)
	if err != nil {
		return err
	}
	var problems input.Problems
	reason := input.RequiredNote("reason", form.Reason, &problems)
	if request.CleanName(form.Confirm) != resource.ID.Name {
		problems.Add("confirm", "Type "+resource.ID.Name+" to confirm.")
	}
	if form.Version < 1 || form.Version >= form.Latest {
		problems.Add("version", "Choose a version that is older than the one in use.")
	}
	if err := problems.Err(); err != nil {
		return err
	}
	affected, err := s.onSameRoot(ctx, resource)
	if err != nil {
		return err
	}
	detail := fmt.Sprintf("Version %d of %s, as version %d: %s", form.Version, resource.Root, form.Latest+1, reason)
	entry := s.recorder.Success(a, audit.RestoreState, detail).On(resource.ID)
	err = s.state.Restore(ctx, resource.Root, form.Version, form.Latest, affected, entry)
	if errors.Is(err, store.ErrStateInUse) {
		return fault.Conflict("The state is locked, an apply is running on it, or it has changed since you looked. " +
			"Wait until no apply is running, check the list of versions, and try again.")
	}
	return lookup.NotFound(err)
}

// onSameRoot returns the resources that are in this one's state.
func (s *Service) onSameRoot(ctx context.Context, resource request.Resource) ([]request.ResourceID, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	environment := resource.ID.Environment
	all, err := s.store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: listing.Search{Environment: environment}})
	if err != nil {
		return nil, fmt.Errorf("list the resources in %s: %w", environment, err)
	}
	var ids []request.ResourceID
	for _, other := range all {
		if main.Locate(other).Root == resource.Root {
			ids = append(ids, other.ID)
		}
	}
	return ids, nil
}
