package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrMutexLost means that work under a mutex was ended, because another node has the mutex or may soon be given it.
var ErrMutexLost = errors.New("the mutex could not be renewed")

const (
	mutexRenewal = ClaimLife / 8
	// mutexTrust is how long after a renewal work may go on. The rest of the mutex's life is for that work to end in.
	mutexTrust = ClaimLife * 3 / 4
)

// WithMutex runs do under the mutex of that name, which one caller on all nodes holds at a time. The mutex of a node that dies
// expires. So do must use the context that it is given, which ends before a mutex that cannot be renewed expires.
func (s *Store) WithMutex(ctx context.Context, name string, do func(context.Context) error) error {
	local, _ := s.mutexes.LoadOrStore(name, semaphore.NewWeighted(1))
	here := local.(*semaphore.Weighted)
	if err := here.Acquire(ctx, 1); err != nil {
		return err
	}
	defer here.Release(1)
	if !s.postgres {
		return do(ctx)
	}

	m := mutex{store: s, name: name, holder: rand.Text()}
	taken, err := m.take(ctx)
	if err != nil {
		return wrap(err, "wait for the turn to %s", name)
	}
	defer m.release(ctx)
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Work that its caller has given up on takes a moment to end, and has the mutex until then.
	holding, letGo := context.WithCancel(context.WithoutCancel(ctx))
	defer letGo()
	go m.keep(holding, taken, func() { stop(ErrMutexLost) })

	err = do(working)
	if err != nil && errors.Is(context.Cause(working), ErrMutexLost) {
		return errors.Join(ErrMutexLost, err)
	}
	return err
}

// mutex is one holder's lock on a row of the table of mutexes.
type mutex struct {
	store        *Store
	name, holder string
}

// take waits for the mutex, and returns a moment just before it got it.
func (m mutex) take(ctx context.Context) (time.Time, error) {
	for {
		asked, now := time.Now(), m.store.now()
		_, err := scanOne[int](m.store.write.QueryRowContext(ctx, `
			INSERT INTO mutexes (name, node, holder, held_until) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET node = excluded.node, holder = excluded.holder, held_until = excluded.held_until
			WHERE mutexes.held_until < $5 RETURNING 1`, m.name, m.store.node, m.holder, now.Add(ClaimLife).UnixMilli(), now.UnixMilli()))
		if !errors.Is(err, sql.ErrNoRows) {
			return asked, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// keep renews the mutex until ctx ends. It calls lost if another has taken the mutex, or no renewal has got through in time.
func (m mutex) keep(ctx context.Context, taken time.Time, lost func()) {
	lapse := time.AfterFunc(mutexTrust-time.Since(taken), lost)
	defer lapse.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(mutexRenewal):
		}
		asked := time.Now()
		_, err := scanOne[int](m.store.write.QueryRowContext(ctx, `
			UPDATE mutexes SET held_until = $3 WHERE name = $1 AND holder = $2 RETURNING 1`,
			m.name, m.holder, m.store.now().Add(ClaimLife).UnixMilli()))
		switch {
		case err == nil:
			lapse.Reset(mutexTrust - time.Since(asked))
		case errors.Is(err, sql.ErrNoRows):
			lost()
			return
		}
	}
}

func (m mutex) release(ctx context.Context) {
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), ClaimLife/4)
	defer cancel()
	_, _ = m.store.write.ExecContext(brief, `DELETE FROM mutexes WHERE name = $1 AND holder = $2`, m.name, m.holder) // Or it expires.
}
