package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Drift is what the last check since the last apply found. The zero Drift is no check. The JSON names are a stored format.
type Drift struct {
	At time.Time `json:"at,omitzero"`
	// Inputs digests the files of the root that was planned, as a Resource's Inputs does.
	Inputs string `json:"inputs,omitempty"`
	// Behind is true where git was ahead of the last apply, so that the check could not show that the two agree.
	Behind bool `json:"behind,omitempty"`
	// Changes are what it would take to undo what was changed outside Sutler.
	Changes []plan.Change `json:"changes,omitempty"`
	// Failure is nil unless the check could not be made.
	Failure *plan.Diagnostic `json:"failure,omitempty"`
	// Notified is true from when the team is notified of the drift until the drift is gone.
	Notified bool `json:"told,omitempty"`
}

// Health is what the last probe found. The JSON names are a stored format.
type Health struct {
	At time.Time `json:"at,omitzero"`
	// Known is false if no probe could be made.
	Known bool `json:"known,omitempty"`
	// Failures counts the probes in a row that have failed.
	Failures int    `json:"failures,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

// Checked is a resource with the results of its checks.
type Checked struct {
	request.Resource
	Drift  Drift
	Health Health
	// DriftDue is when the next drift check is. It is zero until the schedule has been worked out.
	DriftDue time.Time
	// RequestedAt is when someone asked for the check that they are waiting for, or zero.
	RequestedAt time.Time
	// UsesStale is true if an output that it uses has changed since it took it.
	UsesStale bool

	healthDue int64
}

const checkedColumns = `facts, drift, health, drift_due, drift_wanted, health_due,
	EXISTS (SELECT 1 FROM links WHERE user_id = resources.id AND request_id = '' AND stale = 1)`

func scanChecked(row scanner) (c Checked, err error) {
	err = row.Scan(document{&c.Resource}, document{&c.Drift}, document{&c.Health}, millis{&c.DriftDue}, millis{&c.RequestedAt},
		&c.healthDue, &c.UsesStale)
	return c, err
}

// Checked returns one resource with the results of its checks.
func (s *Store) Checked(ctx context.Context, id request.ResourceID) (Checked, error) {
	c, err := scanChecked(s.read.QueryRowContext(ctx, `SELECT `+checkedColumns+` FROM resources WHERE id = $1`, id.String()))
	return c, wrap(err, "read resource %s", id)
}

// AllChecked is Resources, with the results of their checks.
func (s *Store) AllChecked(ctx context.Context, f ResourceFilter) ([]Checked, error) {
	return listResources(ctx, s, f, checkedColumns, scanChecked)
}

// RequestChecks makes both of a resource's checks due.
func (s *Store) RequestChecks(ctx context.Context, id request.ResourceID) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE resources SET drift_wanted = $2, drift_due = $2, health_due = 0 WHERE id = $1`,
			id.String(), s.now().UnixMilli())
		if err != nil {
			return err
		}
		return s.wakeChecks(ctx, tx, id.Environment)
	}), "ask for a check of %s", id)
}

// wakeChecks wakes the drift checks and the health checks of an environment.
func (s *Store) wakeChecks(ctx context.Context, tx *sql.Tx, environment string) error {
	if err := s.wakeChore(ctx, tx, choreJob{Chore: DriftChecks}, environment); err != nil {
		return err
	}
	return s.wakeChore(ctx, tx, choreJob{Chore: HealthChecks}, environment)
}

// ResetDriftSchedule clears the times of the coming drift checks if settings differ from those that they were worked out from.
func (s *Store) ResetDriftSchedule(ctx context.Context, settings string) error {
	const name = "drift_schedule"
	last, err := s.ReadSetting(ctx, name)
	if err != nil {
		return err
	}
	if last == settings {
		return nil
	}
	if _, err := s.write.ExecContext(ctx, `UPDATE resources SET drift_due = 0 WHERE drift_due > $1`, s.now().UnixMilli()); err != nil {
		return wrap(err, "forget the schedule of checks")
	}
	return s.SetSetting(ctx, name, settings)
}

// These are conditions on a resource's drift check at the time $1. While a worker is busy with a request, the only scheduled
// checks that count as due are those that have yet to be given a time, which takes no plan.
const (
	requestedCheckIsDue = `drift_wanted > 0 AND drift_due <= $1`
	scheduledCheckIsDue = `drift_due <= CASE WHEN EXISTS (` + requestsBeingWorkedOn + `) THEN 0 ELSE $1 END`

	requestsBeingWorkedOn = `SELECT 1 FROM requests WHERE due_at IS NOT NULL AND claim_until > $1
		AND next_step IN ('` + string(request.Propose) + `', '` + string(request.MakePlan) + `', '` + string(request.Land) + `')`
)

// DriftDue returns the resource whose drift check comes next, or ErrNotFound. A check that someone has asked for comes first.
// The others wait while any request is being worked on. Naming no environment means all.
func (s *Store) DriftDue(ctx context.Context, environments []string) (Checked, error) {
	first := func(due string) (Checked, error) {
		c := conditions{args: []any{s.now().UnixMilli()}}
		c.add(due)
		c.add(inEnvironments(&c, environments))
		query := `SELECT ` + checkedColumns + ` FROM resources` + c.where() + ` ORDER BY drift_due, id LIMIT 1`
		return scanChecked(s.read.QueryRowContext(ctx, query, c.args...))
	}
	next, err := first(requestedCheckIsDue)
	if errors.Is(err, sql.ErrNoRows) {
		next, err = first(scheduledCheckIsDue)
	}
	return next, wrap(err, "find the next drift check")
}

// inEnvironments returns a condition on a resource's ID. Naming no environment means all.
func inEnvironments(c *conditions, environments []string) string {
	if len(environments) == 0 {
		return "TRUE"
	}
	var either []string
	for _, name := range environments {
		either = append(either, fmt.Sprintf("substr(id, 1, %d) = %s", len(name)+1, c.bind(name+"/")))
	}
	return "(" + strings.Join(either, " OR ") + ")"
}

// PostponeDrift moves c's drift check to until. It returns ErrNotFound if the check's time has changed since c was read, so only one
// node takes it.
func (s *Store) PostponeDrift(ctx context.Context, c Checked, until time.Time) error {
	_, err := scanOne[int](s.write.QueryRowContext(ctx, `UPDATE resources SET drift_due = $3 WHERE id = $1 AND drift_due = $2 RETURNING 1`,
		c.ID.String(), max(c.DriftDue.UnixMilli(), 0), until.UnixMilli()))
	return wrap(err, "put off the check of %s", c.ID)
}

// SaveDrift records a drift check of c, and notifies its team if notice is not nil. It records nothing if, since c was read, the
// resource has been applied or someone has asked for another check. That check is then due.
func (s *Store) SaveDrift(ctx context.Context, c Checked, found Drift, next time.Time, notice *request.Notice) error {
	return wrap(s.unlessAppliedSince(ctx, c, func(tx *sql.Tx, current Checked) error {
		if !current.RequestedAt.Equal(c.RequestedAt) {
			return nil
		}
		_, err := tx.ExecContext(ctx, `UPDATE resources SET drift = $2, drift_due = $3, drift_wanted = 0 WHERE id = $1`,
			c.ID.String(), document{found}, next.UnixMilli())
		if err != nil {
			return err
		}
		return s.notifyOwners(ctx, tx, notice)
	}), "record the check of %s", c.ID)
}

// findDueHealth returns ErrNotFound unless a probe is due in those environments.
func (s *Store) findDueHealth(ctx context.Context, environments []string) error {
	c := conditions{args: []any{s.now().UnixMilli()}}
	served := inEnvironments(&c, environments)
	return s.findRow(ctx, `SELECT 1 FROM resources WHERE health_due <= $1 AND `+served+` ORDER BY health_due LIMIT 1`, c.args...)
}

// TakeHealth returns up to limit resources whose probe is due, and puts those probes off until then, so only one node takes each.
func (s *Store) TakeHealth(ctx context.Context, environments []string, limit int, until time.Time) ([]Checked, error) {
	err := s.findDueHealth(ctx, environments)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, wrap(err, "find probes that are due")
	}
	c := conditions{args: []any{s.now().UnixMilli(), limit, until.UnixMilli()}}
	served := inEnvironments(&c, environments)
	list, err := collect(ctx, s.write, scanChecked, `
		UPDATE resources SET health_due = $3 WHERE health_due <= $1 AND id IN (
			SELECT id FROM resources WHERE health_due <= $1 AND `+served+` ORDER BY health_due LIMIT $2)
		RETURNING `+checkedColumns, c.args...)
	return list, wrap(err, "take probes that are due")
}

// SaveHealth records a probe of c, and notifies its team if notice is not nil. It records nothing if, since c was taken, the
// resource has been applied or someone has asked for another probe.
func (s *Store) SaveHealth(ctx context.Context, c Checked, found Health, next time.Time, notice *request.Notice) error {
	return wrap(s.unlessAppliedSince(ctx, c, func(tx *sql.Tx, current Checked) error {
		if current.healthDue != c.healthDue {
			return nil
		}
		_, err := tx.ExecContext(ctx, `UPDATE resources SET health = $2, health_due = $3 WHERE id = $1`,
			c.ID.String(), document{found}, next.UnixMilli())
		if err != nil {
			return err
		}
		return s.notifyOwners(ctx, tx, notice)
	}), "record the probe of %s", c.ID)
}

// unlessAppliedSince locks c's row and calls save with what it holds now. If the resource has been applied since c was read, it
// only resets the time of the drift check: to when someone asked for one, or to be worked out again.
func (s *Store) unlessAppliedSince(ctx context.Context, c Checked, save func(tx *sql.Tx, current Checked) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		current, err := scanChecked(tx.QueryRowContext(ctx,
			`UPDATE resources SET id = id WHERE id = $1 RETURNING `+checkedColumns, c.ID.String()))
		if errors.Is(err, sql.ErrNoRows) {
			return nil // It has been deleted.
		}
		if err != nil {
			return err
		}
		if current.AppliedAt.Equal(c.AppliedAt) {
			return save(tx, current)
		}
		_, err = tx.ExecContext(ctx, `UPDATE resources SET drift_due = drift_wanted WHERE id = $1`, c.ID.String())
		return err
	})
}
