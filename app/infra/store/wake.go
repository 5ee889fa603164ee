package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Queue is a pool of workers. Long plans must not hold up an approved apply, nor either a report.
type Queue string

// The queues.
const (
	Plans   Queue = "plans"
	Applies Queue = "applies"
	Reports Queue = "reports"
)

// QueueOf names the queue that does a step.
func QueueOf(step request.Step) Queue {
	switch {
	case step.Landing():
		return Applies
	case step == request.Report:
		return Reports
	}
	return Plans
}

// wakeJob wakes a request, whose facts say what to do.
type wakeJob struct {
	Request request.ID `json:"request"`
}

func (wakeJob) Kind() string { return "wake" }

// sharedQueue names the River queue that the node shares with those that serve the same environments.
func (n Node) sharedQueue(queue Queue) string {
	if len(n.Environments) == 0 {
		return string(queue)
	}
	return fmt.Sprintf("%s-%.6x", queue, sha256.Sum256([]byte(strings.Join(n.Environments, " "))))
}

// followQueue names the River queue for the applies that only this node can follow.
func (n Node) followQueue() string { return n.ownQueue(string(Applies)) }

// choreQueue names the one River queue for all of this node's chores.
func (n Node) choreQueue() string { return n.ownQueue("chores") }

func (n Node) ownQueue(prefix string) string {
	return fmt.Sprintf("%s-on-%.6x", prefix, sha256.Sum256([]byte(n.ID)))
}

// pickQueue names the River queue for r's next step, or returns "" while no node could do it. The sweep then tries again.
func pickQueue(r *request.Request, nodes []Node, now time.Time) string {
	step := r.Next()
	if len(nodes) == 0 {
		return string(QueueOf(step))
	}
	var queues []string
	for _, n := range nodes {
		startedTheApply := step == request.Follow && n.ID == r.Current.Apply.Node
		if startedTheApply && n.Works && n.Alive(now) {
			return n.followQueue() // Also if it has been restarted for other environments: nobody else can see the apply.
		}
		if n.Serves(r.Resource.Environment) && n.Up(now) {
			queues = append(queues, n.sharedQueue(QueueOf(step)))
		}
	}
	if len(queues) == 0 {
		return ""
	}
	return queues[rand.IntN(len(queues))] //nolint:gosec // It only spreads the load.
}

// insertJob adds a job to the transaction. Every job is only a wake-up over recorded facts. So one that is lost, doubled or stuck
// costs time and nothing else, and River retries none.
func (s *Store) insertJob(ctx context.Context, tx *sql.Tx, job river.JobArgs, options river.InsertOpts) error {
	options.MaxAttempts = 1
	if _, err := s.inserter.InsertTx(ctx, tx, job, &options); err != nil {
		return err
	}
	s.localListener.notify(options.Queue)
	return nil
}

// wake inserts a job for r, if it has a step to do and a live node could do that.
func (s *Store) wake(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	if r.Next() == request.Wait {
		return nil
	}
	nodes, err := listNodes(ctx, tx)
	if err != nil {
		return err
	}
	queue := pickQueue(r, nodes, s.now())
	if queue == "" {
		return nil
	}
	priority, err := s.priorityOf(ctx, tx, r)
	if err != nil {
		return err
	}
	return s.insertJob(ctx, tx, wakeJob{r.ID}, river.InsertOpts{Queue: queue, Priority: priority})
}

// wakeAll wakes the requests that a query returns.
func (s *Store) wakeAll(ctx context.Context, tx *sql.Tx, query string, args ...any) error {
	list, err := collect(ctx, tx, scanRequest, query, args...)
	if err != nil {
		return err
	}
	for i := range list {
		if err := s.wake(ctx, tx, &list[i]); err != nil {
			return err
		}
	}
	return nil
}

// WakeDue wakes every request whose time has come and that no worker has.
func (s *Store) WakeDue(ctx context.Context) error {
	now := s.now()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		return s.wakeAll(ctx, tx, `UPDATE requests SET due_at = $2 WHERE due_at <= $1 AND claim_until < $1 RETURNING facts, version`,
			now.UnixMilli(), now.Add(safetyNet).UnixMilli())
	}), "wake due requests")
}
