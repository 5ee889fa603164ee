package requests

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// A request's page has the end of each of its newest logs.
const (
	shownRuns  = 12
	shownLines = 300
)

// Log is a run of the engine with some of its lines.
type Log struct {
	store.Run
	// Lines are those from number First up to Next that the reader may see.
	First, Next int
	Lines       []string
}

// Log returns a run's log from line number first.
func (s *Service) Log(ctx context.Context, a access.Actor, id request.ID, runID request.RunID, first int) (Log, error) {
	r, err := s.Get(ctx, a, id)
	if err != nil {
		return Log{}, err
	}
	if !request.ValidName(string(runID)) {
		return Log{}, access.ErrNotFound()
	}
	// The run is read before its lines, so one that shows as ended has all of them.
	run, err := s.store.Run(ctx, runID)
	if err != nil {
		return Log{}, lookup.NotFound(err)
	}
	if run.Request != id {
		return Log{}, access.ErrNotFound()
	}
	return s.readLog(ctx, run, first, a.SeesWholeRoot(r.Resource))
}

// readLog leaves out the lines that may concern other teams, unless wholeRoot is true.
func (s *Service) readLog(ctx context.Context, run store.Run, first int, wholeRoot bool) (Log, error) {
	lines, err := s.store.Log(ctx, run.ID, first, wholeRoot)
	if err != nil {
		return Log{}, fmt.Errorf("read the log of run %s: %w", run.ID, err)
	}
	log := Log{Run: run, First: first, Next: first}
	for _, line := range lines {
		log.Lines = append(log.Lines, line.Text)
		log.Next = line.Number + 1
	}
	return log, nil
}

// latestLogs returns the logs for a request's page. A run that only read the outputs is left out unless it failed.
func (s *Service) latestLogs(ctx context.Context, id request.ID, wholeRoot bool) ([]Log, error) {
	runs, err := s.store.Runs(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("list the runs of %s: %w", id, err)
	}
	var logs []Log
	for _, run := range slices.Backward(runs) {
		if len(logs) == shownRuns {
			break
		}
		if run.Purpose == store.OutputsRun && run.Result != request.Errored {
			continue
		}
		first, err := s.store.LogTail(ctx, run.ID, shownLines, wholeRoot)
		if err != nil {
			return nil, fmt.Errorf("find the end of the log of run %s: %w", run.ID, err)
		}
		log, err := s.readLog(ctx, run, first, wholeRoot)
		if err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}
