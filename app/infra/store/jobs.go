package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"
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

// A job is only a wake-up: the request's facts say what to do. So a job that is lost, doubled or
// stuck costs time and nothing else, and none is retried by River.
type wakeJob struct {
	Request request.ID `json:"request"`
}

func (wakeJob) Kind() string { return "wake" }

// pool names one of the node's queues, which it shares with the nodes that serve the same environments.
func (n Node) pool(queue Queue) string {
	if len(n.Environments) == 0 {
		return string(queue)
	}
	return fmt.Sprintf("%s-%.6x", queue, sha256.Sum256([]byte(strings.Join(n.Environments, " "))))
}

// own names the queue for applies that only this node can follow.
func (n Node) own() string { return fmt.Sprintf("%s-on-%.6x", Applies, sha256.Sum256([]byte(n.ID))) }

// route returns "" while no node could do r's next step. The sweep tries again.
func route(r *request.Request, nodes []Node, now time.Time) string {
	step := r.Next()
	if len(nodes) == 0 {
		return string(QueueOf(step))
	}
	var pools []string
	for _, n := range nodes {
		switch {
		case step == request.Follow && n.ID == r.Current.Apply.Node && n.Works && n.Heard(now):
			return n.own() // Also if it has been restarted for other environments: nobody else can see the apply.
		case !n.Serves(r.Resource.Environment):
		case n.Up(now):
			pools = append(pools, n.pool(QueueOf(step)))
		}
	}
	if len(pools) == 0 {
		return ""
	}
	return pools[rand.IntN(len(pools))] //nolint:gosec // It only spreads the load.
}

func (s *Store) wake(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	if r.Next() == request.Wait {
		return nil
	}
	all, err := nodes(ctx, tx)
	queue := route(r, all, s.now())
	if err != nil || queue == "" {
		return err
	}
	line, err := s.lineOf(ctx, tx, r)
	if err == nil {
		_, err = s.inserter.InsertTx(ctx, tx, wakeJob{r.ID}, &river.InsertOpts{Queue: queue, Priority: line, MaxAttempts: 1})
	}
	s.bell.ring(queue)
	return err
}

func (s *Store) wakeAll(ctx context.Context, tx *sql.Tx, query string, args ...any) error {
	list, err := collect(ctx, tx, scanRequest, query, args...)
	for i := 0; i < len(list) && err == nil; i++ {
		err = s.wake(ctx, tx, &list[i])
	}
	return err
}

// WakeDue wakes every request whose time has come and that no worker has.
func (s *Store) WakeDue(ctx context.Context) error {
	now := s.now()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		return s.wakeAll(ctx, tx, `UPDATE requests SET due_at = $2 WHERE due_at <= $1 AND claim_until < $1 RETURNING facts, version`,
			now.UnixMilli(), now.Add(safetyNet).UnixMilli())
	}), "wake due requests")
}

// Jobs says who does the work.
type Jobs struct {
	Advance func(ctx context.Context, id request.ID, queue Queue) error
	// Workers bounds the plans that run at once, and likewise the applies.
	Workers int
	Node    Node
	// Drain is how long running jobs may go on after the end.
	Drain time.Duration
	// Sweep is the pause between two looks for requests that are due.
	Sweep time.Duration
}

// RunJobs works until ctx ends. It then takes no more jobs, and cancels those that outlast the drain.
func (s *Store) RunJobs(ctx context.Context, jobs Jobs) error {
	workers, node := river.NewWorkers(), jobs.Node
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeJob]) error {
		queue, _, _ := strings.Cut(job.Queue, "-")
		return jobs.Advance(ctx, job.Args.Request, Queue(queue))
	}))
	client, err := river.NewClient(s.driver, &river.Config{
		Logger: slog.New(troubleOnly{s.log.Handler()}), Workers: workers,
		Queues: map[string]river.QueueConfig{
			node.pool(Plans): {MaxWorkers: jobs.Workers}, node.pool(Applies): {MaxWorkers: jobs.Workers},
			node.pool(Reports): {MaxWorkers: 2}, node.own(): {MaxWorkers: jobs.Workers},
		},
		// A job announces itself. The poll is for an announcement that was lost, as it is behind a connection pooler.
		FetchCooldown: time.Millisecond, FetchPollInterval: time.Second,
		// Runs have their own limits. Rescuing only clears away the jobs of a server that was killed.
		JobTimeout: -1, RescueStuckJobsAfter: 24 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
	})
	lasting := context.WithoutCancel(ctx)
	if err == nil {
		err = client.Start(lasting)
	}
	if err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	// Every worker sweeps, so that no work waits for River to elect another leader.
	for ctx.Err() == nil {
		if err := s.WakeDue(ctx); err != nil && ctx.Err() == nil {
			s.log.WarnContext(ctx, "due work will be looked for again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(jobs.Sweep):
		}
	}
	draining, cancel := context.WithTimeout(lasting, jobs.Drain)
	defer cancel()
	if client.Stop(draining) == nil {
		return nil
	}
	stopping, cancel := context.WithTimeout(lasting, 30*time.Second)
	defer cancel()
	return wrap(client.StopAndCancel(stopping), "stop the job queue")
}

// troubleOnly keeps River's routine out of the log.
type troubleOnly struct{ slog.Handler }

func (h troubleOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
