// Package ownership says which team has each entry of a shared map. An admin gives an entry that was written by hand to a
// team, or takes it back. Each such change is also a commit on a branch of the platform repo, so that owners can be
// recovered if the database is lost.
package ownership

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
)

// Service lists, gives and takes back entries.
type Service struct {
	store    *store.Store
	source   *platform.Source
	forge    forge.Forge
	now      func() time.Time
	log      *slog.Logger
	recorder auditlog.Recorder
}

// New returns the service.
func New(db *store.Store, source *platform.Source, f forge.Forge, now func() time.Time, log *slog.Logger) *Service {
	return &Service{store: db, source: source, forge: f, now: now, log: log, recorder: auditlog.Recorder{Store: db, Now: now}}
}

// ownersHead returns the commit that the branch of owners is at, or "" if there is no such branch yet.
func (s *Service) ownersHead(ctx context.Context) (string, error) {
	head, err := s.forge.Head(ctx, platform.OwnersBranch)
	if err != nil {
		return "", s.forgeDown(ctx, err)
	}
	return head, nil
}

// recordInGit adds a commit with that title to the branch of owners.
func (s *Service) recordInGit(ctx context.Context, a access.Actor, main *platform.Snapshot, title string) error {
	head, err := s.ownersHead(ctx)
	if err != nil {
		return err
	}
	commit, err := s.source.CommitOwner(cmp.Or(head, main.Commit), title, s.recorder.Act(a))
	if err != nil {
		return fmt.Errorf("commit to %s: %w", platform.OwnersBranch, err)
	}
	if err := s.forge.Push(ctx, platform.OwnersBranch, commit, []string{head}); err != nil {
		return s.forgeDown(ctx, err)
	}
	return nil
}

// forgeDown logs the cause, and returns the fault that a person is shown.
func (s *Service) forgeDown(ctx context.Context, cause error) error {
	s.log.ErrorContext(ctx, "the owners of entries could not be read or written", "branch", platform.OwnersBranch, "error", cause)
	return fault.Unavailable(
		"Owners are recorded on the branch %s, which Sutler cannot reach right now. The server's log has the cause.", platform.OwnersBranch)
}
