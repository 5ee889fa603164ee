// Package tfstate is the built-in state backend: the engine's "http" protocol over the store, with
// locks, versions and encryption.
//
// Each run has its own credential, which names the one state that it can reach and dies with the
// run. Only an apply's may lock or write.
package tfstate

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Backend is an http.Handler.
type Backend struct {
	Store *store.Store
	Keys  *keys.Ring
	Log   *slog.Logger
	// URL is where the engine reaches this handler.
	URL string

	// readers holds the root of each run that belongs to no request, by the run's ID.
	readers sync.Map
	// receiving is held while a large state is read and stored, which takes several times its size.
	receiving sync.Mutex
}

// GrantRead gives a run that belongs to no request, such as a drift check, read access to a root's state until end is called.
func (b *Backend) GrantRead(root request.RootID) (env runner.Env, end func()) {
	id := request.RunID("check-" + rand.Text())
	b.readers.Store(id, root)
	return b.Env(id), func() { b.readers.Delete(id) }
}

func (b *Backend) run(ctx context.Context, id request.RunID) (store.Run, error) {
	stored, _ := b.readers.Load(id)
	if root, ok := stored.(request.RootID); ok {
		return store.Run{Root: root, Result: request.Running}, nil
	}
	return b.Store.Run(ctx, id)
}

// Env returns the variables that connect one run to its state.
func (b *Backend) Env(run request.RunID) runner.Env {
	return runner.Env{
		// Without the lock addresses the engine would run unlocked, and not say so.
		"TF_HTTP_ADDRESS": b.URL, "TF_HTTP_LOCK_ADDRESS": b.URL, "TF_HTTP_UNLOCK_ADDRESS": b.URL,
		"TF_HTTP_USERNAME": string(run), "TF_HTTP_PASSWORD": b.password(run),
		// An apply waits about ten minutes for a server that is restarting.
		"TF_HTTP_RETRY_MAX": "300", "TF_HTTP_RETRY_WAIT_MAX": "2",
	}
}

func (b *Backend) password(run request.RunID) string {
	return b.Keys.Token("state access", string(run))
}

// Read returns a root's state in clear, or store.ErrNotFound.
func (b *Backend) Read(ctx context.Context, root request.RootID) ([]byte, error) {
	sealed, err := b.Store.State(ctx, root)
	if err != nil {
		return nil, err
	}
	return b.Keys.Decrypt(string(root), sealed)
}

// SaveFor stores the state that an apply could not, under that apply's own lock. It returns store.ErrNotLocked if the lock is another's.
func (b *Backend) SaveFor(ctx context.Context, root request.RootID, run request.RunID, state []byte) error {
	held, err := b.Store.LockState(ctx, root, store.StateLock{ID: string(run), Info: "{}", Run: run})
	if err != nil {
		return err
	}
	if held.Run != run {
		return store.ErrNotLocked
	}
	return b.Store.SaveState(ctx, root, held.ID, run, b.Keys.Encrypt(string(root), state))
}
