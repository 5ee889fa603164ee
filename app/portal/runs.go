package portal

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// A request's page has the end of each of its newest logs.
const (
	shownRuns  = 12
	shownLines = 300
)

// Log is a run with some of its lines.
type Log struct {
	store.Run
	// First is the number of the first of Lines.
	First int
	Lines []string
}

func (p *Portal) logs(ctx context.Context, id request.ID) (logs []Log, err error) {
	runs, err := p.Store.Runs(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		if len(logs) == shownRuns || run.Purpose == store.OutputsRun && run.Result != request.Errored {
			continue
		}
		length, err := p.Store.LogLength(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		log := Log{Run: run, First: max(length-shownLines, 0)}
		if log.Lines, err = p.Store.Log(ctx, run.ID, log.First); err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// Log returns a run's log from line number first.
func (p *Portal) Log(ctx context.Context, a access.Actor, id request.ID, runID request.RunID, first int) (Log, error) {
	if _, err := p.load(ctx, a, access.See, id); err != nil {
		return Log{}, err
	}
	if !request.ValidName(string(runID)) {
		return Log{}, access.ErrNotFound()
	}
	// The run is read before its lines, so one that shows as ended has all of them.
	run, err := p.Store.Run(ctx, runID)
	if err == nil && run.Request != id {
		err = access.ErrNotFound()
	}
	if err != nil {
		return Log{}, hide(err)
	}
	lines, err := p.Store.Log(ctx, runID, first)
	return Log{Run: run, First: first, Lines: lines}, err
}
