// Package portal is what people do. Pages and the API reach requests and resources only through it,
// and each of its methods checks the actor's rights with package access before anything else.
package portal

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
)

// Portal holds what the use cases need.
type Portal struct {
	Store  *store.Store
	Source *platform.Source
	State  *tfstate.Backend
	Forge  forge.Forge
	Desk   Desk
	// Embedded has the pages of the embedded forge. It is nil on an installation that never used that.
	Embedded *embedded.Forge
	// ForgeFailure, if set, says why the forge cannot be read just now, or nil.
	ForgeFailure func() error
	// CatchUp, if set, fetches what other nodes have seen of main.
	CatchUp func(context.Context)
	Keys    *keys.Ring
	// Targets are where notices go besides the portal.
	Targets []notify.Target
	// SSO is nil on a demo that has no single sign-on.
	SSO *oidc.Provider
	// Demo lets the demo's accounts in.
	Demo bool
	Lifetimes
	Now    func() time.Time
	Logger *slog.Logger

	rechecks singleflight.Group
	// recheckPauses holds, by user ID, until when a failed recheck is not tried again.
	recheckPauses sync.Map
}

func (p *Portal) act(a access.Actor) request.Act {
	return request.Act{By: a.Person, At: p.Now().UTC(), Origin: a.Origin}
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }

func scope(a access.Actor) store.Scope {
	return store.Scope{All: a.Oversees(), Teams: a.Teams, Areas: a.Reviews}
}

// load returns a request over which the actor has that right.
func (p *Portal) load(ctx context.Context, a access.Actor, right access.Right, id request.ID) (request.Request, error) {
	r, err := p.find(ctx, id)
	if err == nil {
		err = a.Check(right, r.Resource)
	}
	if err != nil {
		return request.Request{}, err
	}
	return r, nil
}

// find checks no right.
func (p *Portal) find(ctx context.Context, id request.ID) (request.Request, error) {
	if !request.ValidName(string(id)) {
		return request.Request{}, access.ErrNotFound()
	}
	r, err := p.Store.Request(ctx, id)
	return r, hide(err)
}

func hide(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return access.ErrNotFound()
	}
	return err
}
