package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
)

// Chore is scheduled or queued work that is no step of a request. Recorded facts say what is due, and a job only wakes the chore.
type Chore struct {
	Kind ChoreKind
	// Target names the notification target, for Deliveries only.
	Target string
	// Do does some of the work that is due, and is called until it says that there is no more. Each call has a context of its
	// own, which ends when the call returns or the server stops. Calls on one node never overlap.
	Do func(context.Context) (more bool, err error)
}

// ChoreKind says which facts make a chore due.
type ChoreKind string

// The kinds of chore.
const (
	// DriftChecks plans the roots whose drift check is due.
	DriftChecks ChoreKind = "drift_checks"
	// HealthChecks probes the resources whose health check is due.
	HealthChecks ChoreKind = "health_checks"
	// Leases warns of leases that end soon, and asks for the end of those that are over.
	Leases ChoreKind = "leases"
	// ApprovalChecks goes through the requests that wait for people, once a minute.
	ApprovalChecks ChoreKind = "approval_checks"
	// ManualPlans plans the hand-written merge requests that a reviewer has released.
	ManualPlans ChoreKind = "manual_plans"
	// SetupChecks runs the checks that an admin has asked for on the Set-up page.
	SetupChecks ChoreKind = "setup_checks"
	// Cleanup runs on every node that has it, since it removes local directories: at the start, and then every ten minutes.
	Cleanup ChoreKind = "cleanup"
	// ServiceAccounts suspends the service accounts whose team is gone, and warns of tokens that expire soon: every minute, if there is any.
	ServiceAccounts ChoreKind = "service_accounts"
	// NoticeRouting gives new notices their deliveries.
	NoticeRouting ChoreKind = "notice_routing"
	// Deliveries sends what is due to one notification target.
	Deliveries ChoreKind = "deliveries"
)

const (
	cleanupInterval  = 10 * time.Minute
	approvalInterval = time.Minute
)

// every is the findDue of a chore that runs at the start, and then at that interval.
func every(interval time.Duration) func(context.Context, *Store, *choreRunner) error {
	return func(_ context.Context, s *Store, r *choreRunner) error {
		if s.now().Before(r.lastStart().Add(interval)) {
			return ErrNotFound
		}
		return nil
	}
}

// choreRules is all that differs between the kinds of chore.
type choreRules struct {
	// onWeb is true if web nodes do the chore, and false if workers do.
	onWeb bool
	// findDue returns nil if the runner has work, and ErrNotFound if not. It only reads, and by an index.
	findDue func(ctx context.Context, s *Store, r *choreRunner) error
	failure failurePolicy
}

// failurePolicy says what follows a call of a chore that returns an error.
type failurePolicy struct {
	level   slog.Level
	message string
	// pause comes before the next call. With 0, that call waits until the chore is due again.
	pause time.Duration
}

var (
	checkFailure    = failurePolicy{slog.LevelError, "a check failed and will be tried again", 500 * time.Millisecond}
	noticeFailure   = failurePolicy{slog.LevelError, "notifications are held up, and will be tried again", 10 * time.Second}
	approvalFailure = failurePolicy{slog.LevelError, "the approvals of open requests could not be checked, and will be checked again", 0}
	cleanupFailure  = failurePolicy{slog.LevelWarn, "tidying up failed, and will be tried again", 0}
)

var choreKinds = map[ChoreKind]choreRules{
	DriftChecks: {failure: checkFailure, findDue: func(ctx context.Context, s *Store, r *choreRunner) error {
		_, err := s.DriftDue(ctx, r.environments)
		return err
	}},
	HealthChecks: {failure: checkFailure, findDue: func(ctx context.Context, s *Store, r *choreRunner) error {
		return s.findDueHealth(ctx, r.environments)
	}},
	Leases: {failure: checkFailure, findDue: func(ctx context.Context, s *Store, _ *choreRunner) error {
		return s.findRow(ctx, `SELECT 1 FROM leases WHERE due_at <= $1 LIMIT 1`, s.now().UnixMilli())
	}},
	ManualPlans: {failure: checkFailure, findDue: func(ctx context.Context, s *Store, r *choreRunner) error {
		_, err := s.firstDueRoot(ctx, r.environments)
		return err
	}},
	SetupChecks: {failure: checkFailure, findDue: func(ctx context.Context, s *Store, _ *choreRunner) error {
		return s.findDueCheckup(ctx)
	}},
	Cleanup:        {failure: cleanupFailure, findDue: every(cleanupInterval)},
	ApprovalChecks: {failure: approvalFailure, findDue: every(approvalInterval)},
	ServiceAccounts: {onWeb: true, failure: noticeFailure, findDue: func(ctx context.Context, s *Store, r *choreRunner) error {
		if s.now().Before(r.lastStart().Add(time.Minute)) {
			return ErrNotFound
		}
		return s.findRow(ctx, `SELECT 1 FROM service_accounts WHERE suspended_at = 0 LIMIT 1`)
	}},
	NoticeRouting: {onWeb: true, failure: noticeFailure, findDue: func(ctx context.Context, s *Store, _ *choreRunner) error {
		return s.findRow(ctx, `SELECT 1 FROM notices WHERE routed = 0 ORDER BY at, id LIMIT 1`)
	}},
	Deliveries: {onWeb: true, failure: noticeFailure, findDue: func(ctx context.Context, s *Store, r *choreRunner) error {
		return s.findRow(ctx, `SELECT 1 FROM deliveries WHERE target = $1 AND due_at <= $2 LIMIT 1`, r.Target, s.now().UnixMilli())
	}},
}

// findRow returns ErrNotFound unless the query has a row.
func (s *Store) findRow(ctx context.Context, query string, args ...any) error {
	_, err := scanOne[int](s.read.QueryRowContext(ctx, query, args...))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// choreJob wakes a chore. It is none of River's unique jobs: the running job of a node that was killed would block those for a day.
type choreJob struct {
	Chore  ChoreKind `json:"chore"`
	Target string    `json:"target,omitempty"`
}

func (choreJob) Kind() string { return "chore" }

// anyEnvironment is for a chore that every node of the right role can do.
const anyEnvironment = ""

// wakeChore inserts a job for a live node that can do the chore in that environment. With no such node it does nothing, and the
// sweep of the next one to start finds the work.
func (s *Store) wakeChore(ctx context.Context, tx *sql.Tx, job choreJob, environment string) error {
	if local := s.chores.Load(); local != nil && local.canDo(job, environment) {
		return s.insertChoreJob(ctx, tx, job, local.node)
	}
	nodes, err := listNodes(ctx, tx)
	if err != nil {
		return err
	}
	var able []Node
	for _, node := range nodes {
		if node.Up(s.now()) && node.canDo(job.Chore, environment) {
			able = append(able, node)
		}
	}
	if len(able) == 0 {
		return nil
	}
	return s.insertChoreJob(ctx, tx, job, able[rand.IntN(len(able))]) //nolint:gosec // It only spreads the load.
}

func (n Node) canDo(kind ChoreKind, environment string) bool {
	if choreKinds[kind].onWeb {
		return n.Web
	}
	return n.Works && n.covers(environment)
}

func (s *Store) insertChoreJob(ctx context.Context, tx *sql.Tx, job choreJob, node Node) error {
	if err := s.insertJob(ctx, tx, job, river.InsertOpts{Queue: node.choreQueue()}); err != nil {
		return fmt.Errorf("wake the chore %s: %w", job.Chore, err)
	}
	return nil
}
