package tfstate

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// maxState is the size of the largest state, in bytes.
const maxState = 256 << 20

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
	case errors.Is(err, store.ErrNotFound):
		return reply{status: http.StatusUnauthorized}, nil
	case err != nil:
		return reply{}, err
	case run.Result != request.Running:
		return reply{status: http.StatusUnauthorized}, nil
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
	case "LOCK":
		return b.lock(ctx, run, body)
	case "UNLOCK":
		return b.unlock(ctx, run, body)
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

func (b *Backend) lock(ctx context.Context, run store.Run, body []byte) (reply, error) {
	id := lockID(body)
	if id == "" {
		return reply{status: http.StatusBadRequest}, nil
	}
	held, err := b.Store.LockState(ctx, run.Root, store.StateLock{ID: id, Info: string(body), Run: run.ID})
	if err != nil {
		return reply{}, err
	}
	if held.ID != id {
		return reply{http.StatusLocked, []byte(held.Info)}, nil
	}
	return reply{status: http.StatusOK}, nil
}

func (b *Backend) unlock(ctx context.Context, run store.Run, body []byte) (reply, error) {
	id := lockID(body)
	if id == "" {
		return reply{status: http.StatusBadRequest}, nil
	}
	return reply{status: http.StatusOK}, b.Store.UnlockState(ctx, run.Root, id)
}

// lockID reads the ID from the engine's description of a lock. It is "" if there is none.
func lockID(body []byte) string {
	var info struct{ ID string }
	_ = json.Unmarshal(body, &info) // Any other JSON has no ID.
	return info.ID
}
