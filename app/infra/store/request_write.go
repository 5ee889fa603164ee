package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ErrDuplicate means that the resource has an open request already, or that the idempotency key is used.
var ErrDuplicate = errors.New("such a request exists already")

// safetyNet is how long a request with work to do may go unattended before the sweep wakes it.
const safetyNet = 30 * time.Second

// Observer hears of what this process has committed.
type Observer interface {
	// Saved gets the request as it now is, where it stood before, and what has happened since.
	Saved(ctx context.Context, r *request.Request, before request.PhaseEntry, news []request.Event)
	RunEnded(ctx context.Context, r *request.Request, run Run)
}

// Idempotency makes a submission safe to repeat. An empty Key turns that off.
type Idempotency struct {
	Key string
	// Digest covers what was submitted, so that a key reused for something else is noticed.
	Digest string
}

// Create stores a new request, reserves its names and wakes a worker, all or nothing.
func (s *Store) Create(ctx context.Context, r request.Request, once Idempotency, admissions ...Admission) error {
	var saved savedRequest
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		saved, err = s.insert(ctx, tx, r, once, admissions)
		return err
	})
	if err != nil {
		return wrap(err, "create request %s", r.ID)
	}
	s.announce(ctx, saved)
	return nil
}

// savedRequest is a request as a transaction has written it, with where it stood before and what has happened since.
type savedRequest struct {
	request *request.Request
	before  request.PhaseEntry
	news    []request.Event
}

// announce tells this process of what has been committed.
func (s *Store) announce(ctx context.Context, written ...savedRequest) {
	for _, saved := range written {
		s.watchers.notify(saved.request.ID)
		if part := saved.request.Part; part != nil {
			s.watchers.notify(request.ID(part.Batch))
		}
		if s.Observer != nil {
			s.Observer.Saved(ctx, saved.request, saved.before, saved.news)
		}
	}
}

// insert is Create within a transaction.
func (s *Store) insert(ctx context.Context, tx *sql.Tx, r request.Request, once Idempotency, admissions []Admission) (savedRequest, error) {
	saved := savedRequest{request: &r, news: r.NewEvents}
	if err := reserve(ctx, tx, &r, once, admissions); err != nil {
		return saved, err
	}
	if err := s.save(ctx, tx, &r); err != nil {
		return saved, err
	}
	return saved, s.wake(ctx, tx, &r)
}

// reserve inserts the row of a new request, unless something stands in its way.
func reserve(ctx context.Context, tx *sql.Tx, r *request.Request, once Idempotency, admissions []Admission) error {
	if err := lockAddresses(ctx, tx, r); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO requests (id, resource_id, root_id, team, idempotency_key, idempotency_digest, created_at, asked_by, search)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6, $7, $8, $9)`,
		r.ID, r.Resource.String(), r.Root, r.Resource.Team, once.Key, once.Digest, r.Asked.At.UnixMilli(),
		r.Asked.By.ID, requestSearchText(r))
	if isDuplicate(err) {
		return ErrDuplicate
	}
	if err != nil {
		return err
	}
	if err := reserveAddress(ctx, tx, r); err != nil {
		return err
	}
	if r.Action.Begins() {
		if err := checkAbsent(ctx, tx, r.Resource); err != nil {
			return err
		}
	}
	if !r.Action.Begins() {
		if err := checkNotMoved(ctx, tx, r.Resource); err != nil {
			return err
		}
	}
	if r.Source.Expiry != "" {
		if err := checkExpired(ctx, tx, r); err != nil {
			return err
		}
	}
	return admit(ctx, tx, r.Resource, admissions)
}

// Update applies a person's change, and wakes a worker if there is now work to do. change runs with the row locked, so it must
// do no I/O. Its error undoes everything.
func (s *Store) Update(
	ctx context.Context, id request.ID, change func(*request.Request) error, admissions ...Admission,
) (request.Request, error) {
	return s.update(ctx, Claim{Request: id}, func(tx *sql.Tx, r *request.Request) error {
		if err := change(r); err != nil {
			return err
		}
		if err := admit(ctx, tx, r.Resource, admissions); err != nil {
			return err
		}
		return s.wake(ctx, tx, r)
	})
}

// Effect is something else that Record writes in the transaction of a change: a RunStart, a RunEnd, a Publication or ReportedRuns.
type Effect interface {
	write(ctx context.Context, w *requestWrite) error
}

// requestWrite is a transaction in which a request has been changed.
type requestWrite struct {
	store   *Store
	tx      *sql.Tx
	request *request.Request
	// endedRuns are for the Observer to hear of, after the commit.
	endedRuns []Run
}

// Record is the one way for the machine to write a request. It applies change, which may be nil, and then writes the effects,
// all or nothing. change runs with the row locked, so it must do no I/O.
//
// It returns ErrClaimLost unless the claim still stands. A claim whose Epoch is 0 is no claim, as for a monitor or an applier's
// report. Record then also wakes a worker, since no release of a claim will.
func (s *Store) Record(ctx context.Context, claim Claim, change func(*request.Request) error, effects ...Effect) (request.Request, error) {
	w := requestWrite{store: s}
	r, err := s.update(ctx, claim, func(tx *sql.Tx, r *request.Request) error {
		if change != nil {
			if err := change(r); err != nil {
				return err
			}
		}
		w.tx, w.request = tx, r
		for _, effect := range effects {
			if err := effect.write(ctx, &w); err != nil {
				return err
			}
		}
		if claim.Epoch == 0 {
			return s.wake(ctx, tx, r)
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	if s.Observer != nil {
		for _, run := range w.endedRuns {
			s.Observer.RunEnded(ctx, &r, run)
		}
	}
	return r, nil
}

// update changes a request in a transaction of its own, and with it the other members of its batch that the change affects.
func (s *Store) update(ctx context.Context, claim Claim, change func(*sql.Tx, *request.Request) error) (request.Request, error) {
	saved := savedRequest{request: &request.Request{}}
	var followers []savedRequest
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		if err := lockBatchOf(ctx, tx, claim.Request); err != nil {
			return err
		}
		saved, err = s.change(ctx, tx, claim, change)
		if err != nil {
			return err
		}
		followers, err = s.settleBatchOf(ctx, tx, saved)
		return err
	})
	if err != nil {
		return *saved.request, wrap(err, "update request %s", claim.Request)
	}
	s.announce(ctx, saved)
	s.announce(ctx, followers...)
	return *saved.request, nil
}

// change locks a request's row, applies change and saves the result. It refuses a change that lets an apply start during a freeze,
// and wakes the requests for which the change has cleared the way.
func (s *Store) change(ctx context.Context, tx *sql.Tx, claim Claim, change func(*sql.Tx, *request.Request) error) (savedRequest, error) {
	// Writing first locks the row, on both databases.
	r, err := scanRequest(tx.QueryRowContext(ctx, `
		UPDATE requests SET version = version + 1
		WHERE id = $1 AND CAST($2 AS BIGINT) IN (0, claim_epoch) RETURNING facts, version`, claim.Request, claim.Epoch))
	saved := savedRequest{request: &r, before: r.PhaseEntry}
	if errors.Is(err, sql.ErrNoRows) && claim.Epoch != 0 {
		return saved, ErrClaimLost
	}
	if err != nil {
		return saved, err
	}
	blocked, hadLane := blocksRoot(&r), r.Lane
	leave, revision := r.Work().Permission(), r.Current.Number
	if err := change(tx, &r); err != nil {
		return saved, err
	}
	if r.Work().Permission() > leave {
		if err := s.refuseIfFrozen(ctx, tx, &r); err != nil {
			return saved, err
		}
	}
	saved.news = r.NewEvents
	if err := s.save(ctx, tx, &r); err != nil {
		return saved, err
	}
	if r.Current.Number != revision {
		if _, err := tx.ExecContext(ctx, `UPDATE requests SET search = $2 WHERE id = $1`, r.ID, requestSearchText(&r)); err != nil {
			return saved, err
		}
	}
	unblockedRoot := blocked && !blocksRoot(&r)
	freedLane := hadLane && !r.Lane
	if unblockedRoot || freedLane {
		return saved, s.wakeLane(ctx, tx, r.Root)
	}
	return saved, nil
}

// save writes the facts and everything that is derived from them.
func (s *Store) save(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	var closed int64
	if r.Closed != nil {
		closed = r.Closed.At.UnixMilli()
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE requests SET facts = $2, phase = $3, next_step = $4, is_open = $5, has_lane = $6,
			needs_repair = $7, ready_at = $8, due_at = $9, watched = $10, closed_at = $11, batch_id = $12
		WHERE id = $1`,
		r.ID, document{r}, r.Phase(), r.Next(), flag(r.Closed == nil), flag(r.Lane),
		flag(r.NeedsRepair()), r.Review().ReadySince().UnixMilli(), s.dueAt(r), flag(r.Proposal().Watched()), closed, r.Membership().Batch())
	if err != nil {
		return err
	}
	if err := saveAudience(ctx, tx, r); err != nil {
		return err
	}
	for _, event := range r.NewEvents {
		if err := s.saveEvent(ctx, tx, r, event); err != nil {
			return err
		}
	}
	news := r.NewEvents
	r.EventsSaved()
	if r.Closed != nil {
		if _, err := tx.ExecContext(ctx, `DELETE FROM request_secrets WHERE request_id = $1`, r.ID); err != nil {
			return err
		}
	}
	if err := saveNames(ctx, tx, r); err != nil {
		return err
	}
	return s.saveLinks(ctx, tx, r, news)
}

// saveEvent appends an event to the request's timeline and to the audit log, with its notices.
func (s *Store) saveEvent(ctx context.Context, tx *sql.Tx, r *request.Request, event request.Event) error {
	seq, err := scanOne[int64](tx.QueryRowContext(ctx, `
		INSERT INTO events (request_id, seq, event)
		VALUES ($1, (SELECT COALESCE(MAX(seq), 0) + 1 FROM events WHERE request_id = $1), $2) RETURNING seq`, r.ID, document{event}))
	if err != nil {
		return err
	}
	if event.Moves {
		// What the earlier notices asked people to do is no longer needed.
		if _, err := tx.ExecContext(ctx, `UPDATE notices SET calling = 0 WHERE request_id = $1 AND calling = 1`, r.ID); err != nil {
			return err
		}
	}
	if event.Topic != "" && !r.Membership().LeavesToBatch(event) {
		if err := s.saveNotice(ctx, tx, r.Wording().Notice(event), fmt.Sprintf("%s-%04d", r.ID, seq)); err != nil {
			return err
		}
	}
	if r.Source.Expiry != "" {
		if err := s.followExpiry(ctx, tx, r, event); err != nil {
			return err
		}
	}
	return appendAudit(ctx, tx, audit.OfEvent(r, event))
}

// dueAt is when the sweep should wake the request, if it has work to do.
func (s *Store) dueAt(r *request.Request) sql.NullInt64 {
	return sql.NullInt64{Int64: r.Work().DueAt(s.now().Add(safetyNet)).UnixMilli(), Valid: r.Next() != request.Wait}
}
