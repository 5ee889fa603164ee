package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/riverqueue/river/riverdriver"

	"github.com/sutler-portal/sutler/app/core/request"
)

// bell takes the place of LISTEN on SQLite, where River would poll a table. It rings before the commit, which is
// soon enough: the fetch has to wait for the one connection that writes.
type bell chan string

// ring drops what nobody takes in. The queue's own slow poll finds those jobs.
func (b bell) ring(queue string) {
	select {
	case b <- queue:
	default:
	}
}

func (b bell) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case queue := <-b:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	}
}

func (bell) Close(context.Context) error            { return nil }
func (bell) Connect(context.Context) error          { return nil }
func (bell) Listen(context.Context, string) error   { return nil }
func (bell) Ping(context.Context) error             { return nil }
func (bell) Schema() string                         { return "" }
func (bell) SetAfterConnectExec(string)             {}
func (bell) Unlisten(context.Context, string) error { return nil }

type withBell struct {
	riverdriver.Driver[*sql.Tx]
	bell bell
}

func (d withBell) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener { return d.bell }
func (withBell) SupportsListenNotify() bool                                          { return false }

// watchers holds a channel for each call that waits for a request to be saved.
type watchers struct {
	mu sync.Mutex
	of map[request.ID]map[chan struct{}]bool
}

// Watch returns a channel that is closed when this process next saves the request. It hears nothing of other nodes.
func (s *Store) Watch(id request.ID) (saved <-chan struct{}, stop func()) {
	w, own := &s.watchers, make(chan struct{})
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.of[id] == nil {
		w.of[id] = map[chan struct{}]bool{}
	}
	w.of[id][own] = true
	return own, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.of[id], own); len(w.of[id]) == 0 {
			delete(w.of, id)
		}
	}
}

func (w *watchers) tell(id request.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for watcher := range w.of[id] {
		close(watcher)
	}
	delete(w.of, id)
}
