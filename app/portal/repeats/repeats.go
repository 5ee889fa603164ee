// Package repeats makes a form safe to send twice, as a double click or a reload does. The second sending does nothing,
// and gets the outcome of the first.
package repeats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Window is how long an outcome is remembered. After that, the same form counts as a new one.
const Window = time.Minute

// Service remembers what came of recent forms, for all nodes.
type Service struct {
	store *store.Store
	keys  *keys.Ring
	log   *slog.Logger
}

// New returns the service.
func New(db *store.Store, ring *keys.Ring, log *slog.Logger) *Service {
	return &Service{store: db, keys: ring, log: log}
}

// Once calls do, unless the actor has sent the same form within Window and that succeeded. form has to differ for each
// showing of a page. The outcome is stored as JSON, so it must hold no secret. An error is not remembered.
//
// do runs to its end even if the caller hangs up, since a browser drops the first sending when it starts the second.
func Once[T any](ctx context.Context, s *Service, a access.Actor, form string, do func(context.Context) (T, error)) (T, error) {
	var outcome T
	digest := s.keys.Digest("post", a.ID, form)
	err := s.store.WithMutex(context.WithoutCancel(ctx), "post by "+a.ID, func(ctx context.Context) error {
		earlier, err := s.store.RecentPost(ctx, digest, Window)
		if err == nil {
			return json.Unmarshal([]byte(earlier), &outcome)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		outcome, err = do(ctx)
		if err != nil {
			return err
		}
		if err := s.remember(ctx, digest, outcome); err != nil {
			s.log.WarnContext(ctx, "a repeat of this form will not be recognised", "error", err) // The action itself has succeeded.
		}
		return nil
	})
	return outcome, err
}

func (s *Service) remember(ctx context.Context, digest string, outcome any) error {
	text, err := json.Marshal(outcome)
	if err != nil {
		return fmt.Errorf("encode the outcome: %w", err)
	}
	return s.store.SaveRecentPost(ctx, digest, string(text), Window)
}
