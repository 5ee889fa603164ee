package portal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// OverviewSpans are the numbers of days that an overview can cover. The first is the default.
var OverviewSpans = []int{14, 30, 90}

// Overview is how the whole installation is doing.
type Overview struct {
	Open map[request.Phase]int
	// Stopped are the oldest of the requests that are held, failed or interrupted.
	Stopped []request.Request
	// Days are days in UTC, today last.
	Days []Day
	// Whole sums them up.
	Whole   Day
	Targets []TargetStatus
}

// Day is what happened in one day, or in several.
type Day struct {
	Start time.Time
	// Failures counts the times that a fault stopped a request.
	Failures int
	// Ready holds, for each request that was done, how long after its submission, shortest first.
	Ready []time.Duration
}

// TimeToReady is the time within which that percentage of the requests were done, or 0 if none was.
func (d Day) TimeToReady(percent int) time.Duration {
	if len(d.Ready) == 0 {
		return 0
	}
	return d.Ready[(len(d.Ready)*percent+99)/100-1]
}

// Overview covers that many days, if that is one of OverviewSpans.
func (p *Portal) Overview(ctx context.Context, a access.Actor, days int) (Overview, error) {
	if err := a.CheckOversight(); err != nil {
		return Overview{}, err
	}
	if !slices.Contains(OverviewSpans, days) {
		days = OverviewSpans[0]
	}
	first := p.Now().UTC().Truncate(day).Add(-time.Duration(days-1) * day)
	open, openErr := p.Store.CountOpen(ctx)
	held, heldErr := p.Store.Requests(ctx, store.RequestFilter{Scope: scope(a), Phases: stopped, OldestFirst: true, Limit: homeLimit})
	done, doneErr := p.Store.Completions(ctx, first)
	failures, failuresErr := p.Store.Failures(ctx, first)
	targets, targetsErr := p.targets(ctx, a)

	o := Overview{Open: open, Stopped: held, Days: make([]Day, days), Whole: Day{Start: first, Failures: len(failures)}, Targets: targets}
	on := func(at time.Time) *Day { return &o.Days[min(int(at.Sub(first)/day), days-1)] }
	for i := range o.Days {
		o.Days[i].Start = first.Add(time.Duration(i) * day)
	}
	for _, at := range failures {
		on(at).Failures++
	}
	for _, c := range done {
		on(c.At).Ready, o.Whole.Ready = append(on(c.At).Ready, c.Took), append(o.Whole.Ready, c.Took)
	}
	return o, errors.Join(openErr, heldErr, doneErr, failuresErr, targetsErr)
}
