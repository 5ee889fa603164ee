// Package ownership says which team has each entry of a shared map. An admin gives an entry that was written by hand to a
// team, or takes it back. Each such change is also a commit on a branch of the platform repo, so that owners can be
// recovered if the database is lost.
package ownership

import (
	"log/slog"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/ownerbranch"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
)

// Service lists, gives and takes back entries.
type Service struct {
	store    *store.Store
	source   *platform.Source
	owners   ownerbranch.Branch
	now      func() time.Time
	recorder auditlog.Recorder
}

// New returns the service.
func New(db *store.Store, source *platform.Source, f forge.Forge, now func() time.Time, log *slog.Logger) *Service {
	owners := ownerbranch.Branch{Store: db, Source: source, Forge: f, Log: log}
	return &Service{store: db, source: source, owners: owners, now: now, recorder: auditlog.Recorder{Store: db, Now: now}}
}
