package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/sutler-portal/sutler/app/request"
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

type sweepJob struct{}

func (sweepJob) Kind() string { return "sweep" }

func (s *Store) wake(ctx context.Context, tx *sql.Tx, id request.ID, step request.Step) error {
	if step == request.Wait {
		return nil
	}
	_, err := s.inserter.InsertTx(ctx, tx, wakeJob{id}, &river.InsertOpts{Queue: string(QueueOf(step)), MaxAttempts: 1})
	return err
}

// WakeDue wakes every request whose time has come and that no worker has.
func (s *Store) WakeDue(ctx context.Context) error {
	type due struct {
		id   request.ID
		step request.Step
	}
	now := s.now()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		list, err := collect(ctx, tx, func(row scanner) (d due, err error) {
			err = row.Scan(&d.id, &d.step)
			return d, err
		}, `UPDATE requests SET due_at = $2 WHERE due_at <= $1 AND claim_until < $1 RETURNING id, next_step`,
			now.UnixMilli(), now.Add(safetyNet).UnixMilli())
		for _, d := range list {
			err = errors.Join(err, s.wake(ctx, tx, d.id, d.step))
		}
		return err
	}), "wake due requests")
}

// Jobs says who does the work.
type Jobs struct {
	Advance func(ctx context.Context, id request.ID, queue Queue) error
	// Workers bounds the plans that run at once, and likewise the applies.
	Workers int
}

// RunJobs works until ctx ends, then cancels the running jobs and waits for them.
func (s *Store) RunJobs(ctx context.Context, jobs Jobs) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeJob]) error {
		return jobs.Advance(ctx, job.Args.Request, Queue(job.Queue))
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[sweepJob]) error {
		if err := s.WakeDue(ctx); ctx.Err() == nil {
			return err
		}
		return nil // The server is stopping.
	}))
	const sweeps = "sweeps"
	sweep := river.NewPeriodicJob(river.PeriodicInterval(3*time.Second), func() (river.JobArgs, *river.InsertOpts) {
		return sweepJob{}, &river.InsertOpts{Queue: sweeps, MaxAttempts: 1}
	}, &river.PeriodicJobOpts{RunOnStart: true})

	client, err := river.NewClient(s.driver, &river.Config{
		Logger: s.log, Workers: workers, PeriodicJobs: []*river.PeriodicJob{sweep},
		Queues: map[string]river.QueueConfig{
			string(Plans): {MaxWorkers: jobs.Workers}, string(Applies): {MaxWorkers: jobs.Workers},
			string(Reports): {MaxWorkers: 2}, sweeps: {MaxWorkers: 1},
		},
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		// Runs have their own limits, well inside this one.
		JobTimeout: 6 * time.Hour, RescueStuckJobsAfter: 7 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
	})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	<-ctx.Done()
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	return wrap(client.StopAndCancel(stopping), "stop the job queue")
}
