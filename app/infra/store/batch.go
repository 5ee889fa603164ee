package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/request"
)

// The row of a batch is the lock for all its members: every change to a member takes it first. So the members can be read without
// locks of their own, and two transactions never hold one member each while they wait for the other.

// lockBatchOf locks the row of the request's batch, if it has one.
func lockBatchOf(ctx context.Context, tx *sql.Tx, id request.ID) error {
	_, err := tx.ExecContext(ctx, `UPDATE batches SET facts = facts WHERE id = (SELECT batch_id FROM requests WHERE id = $1)`, id)
	return err
}

// lockGroup locks a batch, and reads it with its members.
func lockGroup(ctx context.Context, tx *sql.Tx, id request.BatchID) (*batch.Group, error) {
	b, err := scanJSON[batch.Batch](tx.QueryRowContext(ctx, `UPDATE batches SET facts = facts WHERE id = $1 RETURNING facts`, id))
	if err != nil {
		return nil, err
	}
	g, err := withMembers(ctx, tx, b)
	return &g, err
}

// withMembers reads a batch's members in one statement, so that they are all from the same moment.
func withMembers(ctx context.Context, q querier, b batch.Batch) (batch.Group, error) {
	var ids []request.ID
	for _, place := range b.Places {
		ids = append(ids, place.Request)
	}
	var c conditions
	c.add(among(&c, "id", ids))
	found, err := collect(ctx, q, scanRequest, "SELECT facts, version FROM requests"+c.where(), c.args...)
	if err != nil {
		return batch.Group{}, err
	}
	if len(found) != len(ids) {
		return batch.Group{}, errors.New("a member of the batch is missing")
	}
	g := batch.Group{Batch: b, Members: make([]*request.Request, len(ids))}
	for i := range found {
		g.Members[slices.Index(ids, found[i].ID)] = &found[i]
	}
	return g, nil
}

// UpdateBatch applies a person's change to any of a batch's members, all or nothing. change runs with the batch locked, so it must do
// no I/O. The members that it gives a new event are saved.
func (s *Store) UpdateBatch(ctx context.Context, id request.BatchID, change func(*batch.Group) error) error {
	var written []savedRequest
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		written, err = s.changeBatch(ctx, tx, id, change)
		return err
	})
	if err != nil {
		return wrap(err, "update batch %s", id)
	}
	s.announce(ctx, written...)
	return nil
}

func (s *Store) changeBatch(ctx context.Context, tx *sql.Tx, id request.BatchID, change func(*batch.Group) error) ([]savedRequest, error) {
	g, err := lockGroup(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	stored := g.Batch
	if err := change(g); err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(g.Members), func(r *request.Request) bool { return len(r.NewEvents) == 0 })
	slices.Reverse(changed) // A member that uses another has to let go before that one can be reverted.
	written, err := s.saveMembers(ctx, tx, changed)
	if err != nil {
		return nil, err
	}
	followers, err := s.settle(ctx, tx, g, stored, nil)
	return append(written, followers...), err
}

// settleBatchOf follows a change to one request, in the same transaction. So what releases a waiting member is never lost in a crash.
func (s *Store) settleBatchOf(ctx context.Context, tx *sql.Tx, cause savedRequest) ([]savedRequest, error) {
	r := cause.request
	if r.Part == nil {
		return nil, nil
	}
	if r.Action.Begins() && r.Phase() == request.Done && cause.before.Phase != request.Done {
		if _, err := tx.ExecContext(ctx, `UPDATE resources SET batch_id = $2 WHERE id = $1`, r.Resource.String(), r.Part.Batch); err != nil {
			return nil, err
		}
	}
	g, err := lockGroup(ctx, tx, r.Part.Batch)
	if err != nil {
		return nil, err
	}
	return s.settle(ctx, tx, g, g.Batch, cause.news)
}

// settle brings a locked batch's members in line with each other, and saves the notices of the batch. stored is the batch as its row
// has it, and news are the events that have just been saved.
func (s *Store) settle(ctx context.Context, tx *sql.Tx, g *batch.Group, stored batch.Batch, news []request.Event) ([]savedRequest, error) {
	now := s.now().UTC()
	written, err := s.saveMembers(ctx, tx, g.Settle(now))
	if err != nil {
		return nil, err
	}
	remind := slices.ContainsFunc(news, func(e request.Event) bool { return e.Kind == request.EventReminded })
	for _, notice := range g.Notices(now, remind) {
		if err := s.saveNotice(ctx, tx, notice, string(g.ID)+"-"+strings.ToLower(rand.Text()[:8])); err != nil {
			return nil, err
		}
	}
	if reflect.DeepEqual(stored, g.Batch) {
		return written, nil
	}
	_, err = tx.ExecContext(ctx, `UPDATE batches SET facts = $2 WHERE id = $1`, g.ID, document{g.Batch})
	return written, err
}

// saveMembers writes members that were changed under their batch's lock, and wakes those that have a new step to do.
func (s *Store) saveMembers(ctx context.Context, tx *sql.Tx, members []*request.Request) (written []savedRequest, err error) {
	for _, member := range members {
		saved, err := s.change(ctx, tx, Claim{Request: member.ID}, func(tx *sql.Tx, r *request.Request) error {
			next := r.Next()
			r.Membership().TakeFactsOf(member)
			if r.Next() == next {
				return nil
			}
			return s.wake(ctx, tx, r)
		})
		if err != nil {
			return nil, err
		}
		member.EventsSaved()
		written = append(written, saved)
	}
	return written, nil
}
