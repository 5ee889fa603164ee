package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// OverviewSpans are the numbers of days that an overview can cover. The first is the default.
var OverviewSpans = []int{14, 30, 90}

// Overview is how the whole installation is doing.
type Overview struct {
	Repo RepoFaults
	Open map[request.Phase]int
	// Stopped are the oldest of the requests that are held, failed or interrupted.
	Stopped []request.Request
	// Days are days in UTC, today last.
	Days []Period
	// Whole sums them up.
	Whole   Period
	Targets []TargetStatus
}

// Period is what happened in one day, or in several.
type Period struct {
	Start time.Time
	// Failures counts the times that a failure stopped a request.
	Failures int
	// Ready holds, for each request that was done, how long after its submission, shortest first.
	Ready []time.Duration
}

// TimeToReady is the time within which that percentage of the requests were done, or 0 if none was.
func (p Period) TimeToReady(percent int) time.Duration {
	if len(p.Ready) == 0 {
		return 0
	}
	rank := (len(p.Ready)*percent + 99) / 100
	return p.Ready[rank-1]
}

// Overview returns the overview of that many days, if that is one of OverviewSpans, and otherwise of the default span.
func (s *Service) Overview(ctx context.Context, a access.Actor, days int) (Overview, error) {
	if err := a.CheckOversight(); err != nil {
		return Overview{}, err
	}
	if !slices.Contains(OverviewSpans, days) {
		days = OverviewSpans[0]
	}
	main, err := s.source.Main()
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Repo: repoFaults(main)}
	o.Open, err = s.store.CountOpen(ctx)
	if err != nil {
		return Overview{}, fmt.Errorf("count the open requests: %w", err)
	}
	o.Stopped, err = s.store.Requests(ctx, store.RequestFilter{
		Scope: listing.Scope(a), Phases: listing.StoppedPhases, OldestFirst: true, Limit: listing.SummarySize,
	})
	if err != nil {
		return Overview{}, fmt.Errorf("list the stopped requests: %w", err)
	}
	o.Days, o.Whole, err = s.activity(ctx, days)
	if err != nil {
		return Overview{}, err
	}
	o.Targets, err = s.targetStatuses(ctx, a)
	if err != nil {
		return Overview{}, err
	}
	return o, nil
}

// activity returns the completions and the failures of the last count days, for each day and for all together.
func (s *Service) activity(ctx context.Context, count int) (days []Period, whole Period, err error) {
	first := s.now().UTC().Truncate(day).Add(-time.Duration(count-1) * day)
	completions, err := s.store.Completions(ctx, first)
	if err != nil {
		return nil, Period{}, fmt.Errorf("list the completed requests: %w", err)
	}
	failures, err := s.store.Failures(ctx, first)
	if err != nil {
		return nil, Period{}, fmt.Errorf("list the failures: %w", err)
	}

	days = make([]Period, count)
	for i := range days {
		days[i].Start = first.Add(time.Duration(i) * day)
	}
	dayOf := func(at time.Time) *Period { return &days[min(int(at.Sub(first)/day), count-1)] }
	whole = Period{Start: first, Failures: len(failures)}
	for _, at := range failures {
		dayOf(at).Failures++
	}
	for _, completion := range completions {
		period := dayOf(completion.At)
		period.Ready = append(period.Ready, completion.Took)
		whole.Ready = append(whole.Ready, completion.Took)
	}
	return days, whole, nil
}
