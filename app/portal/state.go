package portal

import (
	"cmp"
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
)

// States is a stretch of the versions that the built-in backend has of a resource's root, newest first.
type States struct {
	Resource request.Resource
	Versions []store.StateVersion
	// Latest is the version in use, and Next the before that continues the list. Either is 0 if there is none.
	Latest, Next int64
}

// stateOf finds a resource's root for an admin. That of a deleted one stays, and so does that of one whose first apply failed.
func (p *Portal) stateOf(ctx context.Context, a access.Actor, id request.ResourceID) (request.Resource, error) {
	main, err := p.Source.Main()
	if err := cmp.Or(a.CheckAdmin(), err); err != nil {
		return request.Resource{}, err
	}
	return p.known(ctx, main, clean(id))
}

// States lists the versions below before, or from the newest if that is 0.
func (p *Portal) States(ctx context.Context, a access.Actor, id request.ResourceID, before int64) (s States, err error) {
	if s.Resource, err = p.stateOf(ctx, a, id); err != nil {
		return s, err
	}
	newest, err := p.Store.StateVersions(ctx, s.Resource.Root, 0, 1)
	if err != nil || len(newest) == 0 {
		return s, err
	}
	s.Latest = newest[0].Version
	if s.Versions, err = p.Store.StateVersions(ctx, s.Resource.Root, before, PageSize+1); len(s.Versions) > PageSize {
		s.Versions, s.Next = s.Versions[:PageSize], s.Versions[PageSize-1].Version
	}
	return s, err
}

// DownloadState records that an admin has taken a version, which holds secrets in clear.
func (p *Portal) DownloadState(ctx context.Context, a access.Actor, id request.ResourceID, version int64) (Download, error) {
	resource, err := p.stateOf(ctx, a, id)
	var state []byte
	if err == nil {
		state, err = p.State.Version(ctx, resource.Root, version)
	}
	if err != nil {
		return Download{}, p.refused(ctx, a, audit.DownloadState, hide(err), on(id))
	}
	return Download{
		Name: fmt.Sprintf("%s-v%d.tfstate", strings.ReplaceAll(resource.ID.String(), "/", "-"), version), ContentType: "application/json",
		Write: func(w io.Writer) error { _, err := w.Write(state); return err },
	}, p.Store.Audit(ctx, audit.New(p.act(a), audit.DownloadState, audit.OK, fmt.Sprintf("Version %d of %s.", version, resource.Root)).On(resource.ID))
}

// on names the resource in an entry, if what was typed could be one.
func on(id request.ResourceID) func(audit.Entry) audit.Entry {
	return func(e audit.Entry) audit.Entry {
		if id = clean(id); id.Valid() {
			return e.On(id)
		}
		return e
	}
}

// Restoring is the form for restoring a version.
type Restoring struct {
	// Latest is the version that was in use when the admin looked.
	Version, Latest int64
	Confirm, Reason string
}

// RestoreState makes a copy of an earlier version the one in use. It changes no real thing, and nothing in git.
func (p *Portal) RestoreState(ctx context.Context, a access.Actor, id request.ResourceID, w Restoring) error {
	resource, err := p.stateOf(ctx, a, id)
	if err == nil {
		err = p.restore(ctx, a, resource, w)
	}
	if errors.Is(err, store.ErrStateInUse) {
		err = fault.Conflict("The state is locked, is being applied to, or has changed since you looked. Look again once it is at rest.")
	}
	return p.refused(ctx, a, audit.RestoreState, hide(err), on(id))
}

func (p *Portal) restore(ctx context.Context, a access.Actor, resource request.Resource, w Restoring) error {
	var problems []fault.Problem
	reason := readNote("reason", w.Reason, true, &problems)
	if request.CleanName(w.Confirm) != resource.ID.Name {
		problems = append(problems, fault.Problem{Field: "confirm", Message: "Type " + resource.ID.Name + " to confirm."})
	}
	if w.Version < 1 || w.Version >= w.Latest {
		problems = append(problems, fault.Problem{Field: "version", Message: "Choose a version from before the latest."})
	}
	main, mainErr := p.Source.Main()
	all, err := p.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: Search{Environment: resource.ID.Environment}})
	if err := cmp.Or(fault.Invalid(problems...), mainErr, err); err != nil {
		return err
	}
	var affected []request.ResourceID
	for _, other := range all {
		if main.Placed(other).Root == resource.Root {
			affected = append(affected, other.ID)
		}
	}
	detail := fmt.Sprintf("Version %d of %s, as version %d: %s", w.Version, resource.Root, w.Latest+1, reason)
	return p.State.Restore(ctx, resource.Root, w.Version, w.Latest, affected, audit.New(p.act(a), audit.RestoreState, audit.OK, detail).On(resource.ID))
}
