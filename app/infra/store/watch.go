package store

import (
	"sync"

	"github.com/sutler-portal/sutler/app/core/request"
)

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
		delete(w.of[id], own)
		if len(w.of[id]) == 0 {
			delete(w.of, id)
		}
	}
}

// WatchBatch is Watch for any member of a batch. No request has the ID of a batch.
func (s *Store) WatchBatch(id request.BatchID) (saved <-chan struct{}, stop func()) {
	return s.Watch(request.ID(id))
}

func (w *watchers) notify(id request.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for watcher := range w.of[id] {
		close(watcher)
	}
	delete(w.of, id)
}
