package portal

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// A request's page has the end of each of its newest logs.
const (
	shownRuns  = 12
	shownLines = 300
)

// Log is a run with some of its lines.
type Log struct {
	store.Run
	// Lines are those from number First up to Next that the reader may see.
	First, Next int
	Lines       []string
}

func (p *Portal) readLog(ctx context.Context, run store.Run, first int, whole bool) (Log, error) {
	log := Log{Run: run, First: first, Next: first}
	lines, err := p.Store.Log(ctx, run.ID, first, whole)
	for _, line := range lines {
		log.Lines, log.Next = append(log.Lines, line.Text), line.Number+1
	}
	return log, err
}

func (p *Portal) logs(ctx context.Context, id request.ID, whole bool) (logs []Log, err error) {
	runs, err := p.Store.Runs(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		if len(logs) == shownRuns || run.Purpose == store.OutputsRun && run.Result != request.Errored {
			continue
		}
		first, err := p.Store.LogTail(ctx, run.ID, shownLines, whole)
		if err != nil {
			return nil, err
		}
		log, err := p.readLog(ctx, run, first, whole)
		if err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// Log returns a run's log from line number first.
func (p *Portal) Log(ctx context.Context, a access.Actor, id request.ID, runID request.RunID, first int) (Log, error) {
	r, err := p.load(ctx, a, access.See, id)
	if err != nil {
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
	return p.readLog(ctx, run, first, a.SeesWholeRoot(r.Resource))
}
