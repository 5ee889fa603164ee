package runner

import (
	"context"
	"sync"
)

// largeDocumentLock lets one work directory at a time have large documents in memory. Its zero value is free.
type largeDocumentLock struct {
	mu sync.Mutex
	// holder is a work directory, and holds counts the contexts in which it has taken the turn.
	holder string
	holds  int
	// freed is closed when the holder's last context has ended.
	freed chan struct{}
}

// take waits until no other directory has the turn, and keeps it until ctx ends.
func (t *largeDocumentLock) take(ctx context.Context, dir string) error {
	for {
		taken, freed := t.try(dir)
		if taken {
			context.AfterFunc(ctx, t.release)
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-freed:
		}
	}
}

func (t *largeDocumentLock) try(dir string) (taken bool, freed <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holds == 0 {
		t.holder, t.freed = dir, make(chan struct{})
	}
	if t.holder != dir {
		return false, t.freed
	}
	t.holds++
	return true, nil
}

func (t *largeDocumentLock) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holds--
	if t.holds == 0 {
		close(t.freed)
	}
}
