// Package requests is what people do with requests: preview, submit, amend, decide on and read them.
//
// Two files tell the main story. submit.go takes a filled-in form to a stored request, and approve.go takes a reviewer's
// consent to a stored approval. Both wake the worker, which does the rest.
package requests

import (
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Service has the use cases. Each exported method checks the actor's rights before it reveals or changes anything.
type Service struct {
	store     *store.Store
	source    *platform.Source
	keys      *keys.Ring
	forge     forge.Forge
	embedded  *embedded.Forge
	inventory *resources.Service
	now       func() time.Time
	validator validator
	recorder  auditlog.Recorder
}

// Config is what a Service is built from.
type Config struct {
	Store  *store.Store
	Source *platform.Source
	Keys   *keys.Ring
	Forge  forge.Forge
	// Embedded has the pages of the embedded forge. It is nil on an installation that never used that.
	Embedded  *embedded.Forge
	Resources *resources.Service
	Now       func() time.Time
}

// New returns the service.
func New(c Config) *Service {
	return &Service{
		store:     c.Store,
		source:    c.Source,
		keys:      c.Keys,
		forge:     c.Forge,
		embedded:  c.Embedded,
		inventory: c.Resources,
		now:       c.Now,
		validator: validator{store: c.Store, source: c.Source, keys: c.Keys, now: c.Now},
		recorder:  auditlog.Recorder{Store: c.Store, Now: c.Now},
	}
}
