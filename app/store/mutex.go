package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

// Exclusively runs do while nobody else does so under that name, on any node. The turn of a node that dies lapses like a claim.
func (s *Store) Exclusively(ctx context.Context, name string, do func() error) error {
	local, _ := s.mutexes.LoadOrStore(name, semaphore.NewWeighted(1))
	here := local.(*semaphore.Weighted)
	if err := here.Acquire(ctx, 1); err != nil {
		return err
	}
	defer here.Release(1)
	if !s.postgres {
		return do()
	}
	holder := rand.Text()
	take := func() error {
		now := s.now()
		_, err := scanOne[int](s.write.QueryRowContext(ctx, `
			INSERT INTO mutexes (name, node, holder, held_until) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET node = excluded.node, holder = excluded.holder, held_until = excluded.held_until
			WHERE mutexes.held_until < $5 OR mutexes.holder = $3 RETURNING 1`, name, s.node, holder, now.Add(ClaimLife).UnixMilli(), now.UnixMilli()))
		return err
	}
	err := take()
	for ; errors.Is(err, sql.ErrNoRows); err = take() {
		time.Sleep(50 * time.Millisecond)
	}
	if err != nil {
		return wrap(err, "wait for the turn to %s", name)
	}
	done, released := make(chan struct{}), make(chan struct{})
	defer func() { close(done); <-released }()
	go func() {
		defer close(released)
		for {
			select {
			case <-time.After(ClaimLife / 4):
				_ = take() // The next try may get through in time.
			case <-done:
				brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), ClaimLife/4)
				defer cancel()
				_, _ = s.write.ExecContext(brief, `DELETE FROM mutexes WHERE name = $1 AND holder = $2`, name, holder) // Or it lapses.
				return
			}
		}
	}()
	return do()
}
