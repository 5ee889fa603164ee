package portal

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/forge/embedded"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// shownRuns bounds the logs on a request's page. It takes the newest.
const shownRuns = 12

// Request returns a request's facts.
func (p *Portal) Request(ctx context.Context, a access.Actor, id request.ID) (request.Request, error) {
	return p.load(ctx, a, access.See, id)
}

// Detail is everything on a request's page.
type Detail struct {
	request.Request
	Kind    *catalog.Kind
	Rows    []ValueRow
	Changes []plan.Change
	// Outdated are the changes that had been approved, where the final plan differed.
	Outdated []plan.Change
	// Diagnostics explain a failed plan or apply.
	Diagnostics []plan.Diagnostic
	// Logs are newest first.
	Logs   []Log
	Events []request.Event
	Can    Abilities
}

// Log is a run with some of its lines.
type Log struct {
	store.Run
	// First is the number of the first of Lines.
	First int
	Lines []string
}

// Detail returns a request's page.
func (p *Portal) Detail(ctx context.Context, a access.Actor, id request.ID) (Detail, error) {
	r, err := p.load(ctx, a, access.See, id)
	if err != nil {
		return Detail{}, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Request: r, Kind: kindOf(main, r.Resource), Can: p.abilities(a, &r)}
	if form, err := main.Form(r.Resource); err == nil {
		d.Rows = valueRows(form, request.Edit{Before: r.Current.Edit.Before, After: r.Current.Values()})
	}
	if d.Events, err = p.Store.Events(ctx, id); err != nil {
		return Detail{}, err
	}
	return d, errors.Join(p.addFindings(ctx, &d), p.addLogs(ctx, &d))
}

func (p *Portal) addFindings(ctx context.Context, d *Detail) (err error) {
	findings := func(run request.RunID) store.Findings {
		found, readErr := p.Store.Findings(ctx, run)
		err = errors.Join(err, readErr)
		return found
	}
	rev := d.Current
	if rev.Plan != nil {
		d.Changes = findings(rev.Plan.Run).Changes
	}
	if rev.Outdated != nil {
		d.Outdated = findings(rev.Outdated.Run).Changes
	}
	switch {
	case rev.Hold != nil && rev.Hold.Run != "":
		d.Diagnostics = findings(rev.Hold.Run).Diagnostics
	case rev.Apply != nil:
		d.Diagnostics = findings(rev.Apply.Run).Diagnostics
	}
	return err
}

func (p *Portal) addLogs(ctx context.Context, d *Detail) error {
	runs, err := p.Store.Runs(ctx, d.ID)
	if err != nil {
		return err
	}
	for _, run := range slices.Backward(runs) {
		if len(d.Logs) == shownRuns || run.Purpose == store.OutputsRun && run.Result != request.Errored {
			continue
		}
		lines, err := p.Store.Log(ctx, run.ID, 0)
		if err != nil {
			return err
		}
		d.Logs = append(d.Logs, Log{Run: run, Lines: lines})
	}
	return nil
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

// MergeRequest is a page of the embedded forge.
type MergeRequest struct {
	embedded.Page
	Of request.Request
}

// MergeRequest returns a merge request's page. A person may have pushed other files than the
// request's own, and those are only for someone who sees the whole repo.
func (p *Portal) MergeRequest(ctx context.Context, a access.Actor, number int) (MergeRequest, error) {
	if p.Embedded == nil {
		return MergeRequest{}, access.ErrNotFound()
	}
	page, err := p.Embedded.Page(ctx, number)
	if errors.Is(err, forge.ErrNoMR) {
		err = access.ErrNotFound()
	}
	if err != nil {
		return MergeRequest{}, err
	}
	r, err := p.load(ctx, a, access.See, request.ID(page.Request))
	if err != nil {
		return MergeRequest{}, err
	}
	page.Files = slices.DeleteFunc(page.Files, func(f embedded.FileChange) bool { return f.Path != r.Slot.File && !a.SeesWholeRepo() })
	return MergeRequest{Page: page, Of: r}, nil
}
