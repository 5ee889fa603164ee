// Package tfstate is the built-in state backend: the engine's "http" protocol over the store, with
// locks, versions and encryption.
//
// Each run has its own credential, which names the one state that it can reach and dies with the
// run. Only an apply's may lock or write.
package tfstate

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
)

const maxState = 256 << 20

// Backend is an http.Handler.
type Backend struct {
	Store *store.Store
	Keys  *keys.Ring
	Log   *slog.Logger
	// URL is where the engine reaches this handler.
	URL string

	// lent holds the root of each run that is no request's.
	lent sync.Map
	// receiving is held while a large state is read and stored, which takes several times its size.
	receiving sync.Mutex
}

// Lend connects a run that is no request's to a root's state, for reading, until end is called.
func (b *Backend) Lend(root request.RootID) (env runner.Env, end func()) {
	id := request.RunID("check-" + rand.Text())
	b.lent.Store(id, root)
	return b.Env(id), func() { b.lent.Delete(id) }
}

func (b *Backend) run(ctx context.Context, id request.RunID) (store.Run, error) {
	lent, _ := b.lent.Load(id)
	if root, is := lent.(request.RootID); is {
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

type reply struct {
	status int
	body   []byte
}

func (b *Backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxState)
	answer, err := b.answer(r)
	if err != nil {
		b.Log.ErrorContext(r.Context(), "state backend", "method", r.Method, "error", err)
		answer = reply{status: http.StatusInternalServerError} // The engine tries again.
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body)
}

func (b *Backend) answer(r *http.Request) (reply, error) {
	ctx := r.Context()
	user, password, _ := r.BasicAuth()
	if !hmac.Equal([]byte(password), []byte(b.password(request.RunID(user)))) {
		return reply{status: http.StatusUnauthorized}, nil
	}
	run, err := b.run(ctx, request.RunID(user))
	switch {
	case errors.Is(err, store.ErrNotFound) || err == nil && run.Result != request.Running:
		return reply{status: http.StatusUnauthorized}, nil
	case err != nil:
		return reply{}, err
	case r.Method == http.MethodGet:
		return b.get(ctx, run)
	case run.Purpose != store.ApplyRun:
		return reply{status: http.StatusForbidden}, nil
	}
	if r.ContentLength > runner.LargeDocument || r.ContentLength < 0 {
		b.receiving.Lock()
		defer b.receiving.Unlock()
	}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		// The engine does not try this again. It leaves the state in a file, which is kept for an admin.
		return reply{status: http.StatusRequestEntityTooLarge}, nil
	}
	if err != nil {
		return reply{}, err
	}
	if !json.Valid(body) {
		return reply{status: http.StatusBadRequest}, nil
	}
	switch r.Method {
	case http.MethodPost:
		return b.put(ctx, run, r.URL.Query().Get("ID"), body)
	case "LOCK", "UNLOCK":
		return b.lock(ctx, run, r.Method == "LOCK", body)
	}
	return reply{status: http.StatusMethodNotAllowed}, nil
}

func (b *Backend) get(ctx context.Context, run store.Run) (reply, error) {
	state, err := b.Read(ctx, run.Root)
	if errors.Is(err, store.ErrNotFound) {
		return reply{status: http.StatusNotFound}, nil
	}
	return reply{http.StatusOK, state}, err
}

func (b *Backend) put(ctx context.Context, run store.Run, lockID string, state []byte) (reply, error) {
	err := b.Store.SaveState(ctx, run.Root, lockID, run.ID, b.Keys.Encrypt(string(run.Root), state))
	if errors.Is(err, store.ErrNotLocked) {
		return reply{status: http.StatusConflict}, nil
	}
	return reply{status: http.StatusOK}, err
}

func (b *Backend) lock(ctx context.Context, run store.Run, take bool, body []byte) (reply, error) {
	var info struct{ ID string }
	if _ = json.Unmarshal(body, &info); info.ID == "" {
		return reply{status: http.StatusBadRequest}, nil
	}
	if !take {
		return reply{status: http.StatusOK}, b.Store.UnlockState(ctx, run.Root, info.ID)
	}
	held, err := b.Store.LockState(ctx, run.Root, store.StateLock{ID: info.ID, Info: string(body), Run: run.ID})
	if held.ID != info.ID {
		return reply{http.StatusLocked, []byte(held.Info)}, err
	}
	return reply{status: http.StatusOK}, err
}
