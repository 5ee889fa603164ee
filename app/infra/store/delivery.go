package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// DeliveryState is where a delivery stands. The values are a stored format.
type DeliveryState string

// The states of a delivery.
const (
	Waiting DeliveryState = "waiting"
	// Sending is recorded before each attempt, so one that is found again was cut off.
	Sending DeliveryState = "sending"
	Sent    DeliveryState = "sent"
	// Dropped was no longer wanted when its time came.
	Dropped DeliveryState = "dropped"
	// GivenUp waits for an admin.
	GivenUp DeliveryState = "given_up"
)

// Address is one recipient of one target. Recipient is "" where the target has only one.
type Address struct{ Target, Recipient string }

// Delivery is a notice on its way to an address.
type Delivery struct {
	Address
	Notice request.Notice
	// Attempts includes the one that is being made.
	Attempts int
	// CutOff is true if the server stopped during the attempt before this one, so that it may have arrived.
	CutOff bool
	// Late is true if it was tried before, or has waited for over a minute.
	Late bool
	// Obsolete is true if the notice asks people for what is no longer needed.
	Obsolete bool
}

// Unrouted lists the oldest notices that have no deliveries yet.
func (s *Store) Unrouted(ctx context.Context) ([]request.Notice, error) {
	list, err := collect(ctx, s.read, scanJSON[request.Notice], `SELECT facts FROM notices WHERE routed = 0 ORDER BY at, id LIMIT 500`)
	return list, wrap(err, "list new notices")
}

// Route gives a notice its deliveries, unless it has been given them.
func (s *Store) Route(ctx context.Context, notice string, to []Address) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		first, err := execChanged(ctx, tx, `UPDATE notices SET routed = 1 WHERE id = $1 AND routed = 0`, notice)
		if err != nil || !first {
			return err
		}
		targets := map[string]bool{}
		for _, address := range to {
			targets[address.Target] = true
			_, err := tx.ExecContext(ctx, `INSERT INTO deliveries (notice_id, target, recipient, state, due_at) VALUES ($1, $2, $3, $4, $5)`,
				notice, address.Target, address.Recipient, Waiting, s.now().UnixMilli())
			if err != nil {
				return err
			}
		}
		for target := range targets {
			if err := s.wakeDeliveries(ctx, tx, target); err != nil {
				return err
			}
		}
		return nil
	}), "route notice %s", notice)
}

func (s *Store) wakeDeliveries(ctx context.Context, tx *sql.Tx, target string) error {
	return s.wakeChore(ctx, tx, choreJob{Chore: Deliveries, Target: target}, anyEnvironment)
}

// TakeDelivery starts an attempt at a target's longest due delivery, which nobody else gets until
// reserve has passed. It returns ErrNotFound if none is due.
func (s *Store) TakeDelivery(ctx context.Context, target string, reserve time.Duration) (Delivery, error) {
	d, now := Delivery{Address: Address{Target: target}}, s.now()
	var state DeliveryState
	var stillNeeded bool
	var tried int64
	err := s.read.QueryRowContext(ctx, `
		SELECT n.facts, n.calling, d.recipient, d.attempts, d.state, d.tried_at FROM deliveries d JOIN notices n ON n.id = d.notice_id
		WHERE d.target = $1 AND d.due_at <= $2 ORDER BY d.due_at, n.at, n.id LIMIT 1`, target, now.UnixMilli()).
		Scan(document{&d.Notice}, &stillNeeded, &d.Recipient, &d.Attempts, &state, &tried)
	if err != nil {
		return Delivery{}, wrap(err, "take a delivery to %s", target)
	}
	d.CutOff = state == Sending
	d.Obsolete = d.Notice.Topic.AsksToAct() && !stillNeeded
	d.Late = tried > 0 || now.Sub(d.Notice.At) > time.Minute
	err = s.write.QueryRowContext(ctx, `
		UPDATE deliveries SET state = $5, attempts = attempts + 1, tried_at = $6, due_at = $7, node = $8
		WHERE notice_id = $1 AND target = $2 AND recipient = $3 AND attempts = $4 AND due_at <= $6 RETURNING attempts`,
		d.Notice.ID, target, d.Recipient, d.Attempts, Sending, now.UnixMilli(), now.Add(reserve).UnixMilli(), s.node).Scan(&d.Attempts)
	return d, wrap(err, "take a delivery to %s", target)
}

// AttemptOutcome is how an attempt at a delivery ended. Pause counts only for Waiting.
type AttemptOutcome struct {
	State   DeliveryState
	Pause   time.Duration
	Problem string
}

// EndAttempt records an outcome, unless a later attempt has begun.
func (s *Store) EndAttempt(ctx context.Context, d Delivery, o AttemptOutcome) error {
	due := sql.NullInt64{Int64: s.now().Add(o.Pause).UnixMilli(), Valid: o.State == Waiting}
	_, err := s.write.ExecContext(ctx, `
		UPDATE deliveries SET state = $5, due_at = $6, problem = $7 WHERE notice_id = $1 AND target = $2 AND recipient = $3 AND attempts = $4`,
		d.Notice.ID, d.Target, d.Recipient, d.Attempts, o.State, due, o.Problem)
	return wrap(err, "record a delivery to %s", d.Target)
}

// Resend makes a target's waiting deliveries due at once, and starts afresh those given up since then.
func (s *Store) Resend(ctx context.Context, target string, since time.Time, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			UPDATE deliveries SET state = $2, attempts = 0, due_at = $3 WHERE target = $1 AND (state = $2 OR state = $4 AND tried_at >= $5)`,
			target, Waiting, s.now().UnixMilli(), GivenUp, since.UnixMilli())
		if err != nil {
			return err
		}
		return s.wakeDeliveries(ctx, tx, target)
	}), "send again to %s", target)
}

// DeliveryStats sums up a target's deliveries.
type DeliveryStats struct {
	Sent, Waiting, GivenUp int
	// Problem is why the latest failed attempt failed. It is "" if everything has arrived.
	Problem string
}

// DeliveryStats counts the deliveries that are under way, or were last tried since then.
func (s *Store) DeliveryStats(ctx context.Context, target string, since time.Time) (DeliveryStats, error) {
	var t DeliveryStats
	err := s.read.QueryRowContext(ctx, `
		SELECT COUNT(*) FILTER (WHERE state = $3), COUNT(due_at), COUNT(*) FILTER (WHERE state = $4)
		FROM deliveries WHERE target = $1 AND (tried_at >= $2 OR due_at IS NOT NULL)`, target, since.UnixMilli(), Sent, GivenUp).
		Scan(&t.Sent, &t.Waiting, &t.GivenUp)
	if err != nil {
		return t, wrap(err, "count the deliveries to %s", target)
	}
	if t.Waiting+t.GivenUp == 0 {
		return t, nil
	}
	t.Problem, err = scanOne[string](s.read.QueryRowContext(ctx, `
		SELECT problem FROM deliveries WHERE target = $1 AND tried_at >= $2 AND problem <> '' ORDER BY tried_at DESC LIMIT 1`,
		target, since.UnixMilli()))
	if errors.Is(err, sql.ErrNoRows) {
		return t, nil
	}
	return t, wrap(err, "count the deliveries to %s", target)
}
