package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// endedRuns is an Observer that lists the runs that end.
type endedRuns []string

func (*endedRuns) Saved(context.Context, *request.Request, request.PhaseEntry, []request.Event) {}

func (e *endedRuns) RunEnded(_ context.Context, _ *request.Request, run store.Run) {
	*e = append(*e, fmt.Sprint(run.ID, " ", run.Result))
}

func TestAChangeAndItsEffectsAreWrittenTogetherOrNotAtAll(t *testing.T) {
	f := open(t)
	var ended endedRuns
	f.Observer = &ended
	claim := f.claimed(f.draft("r", "a"))
	f.startRun(claim, "run", store.PlanRun)
	end := store.RunEnd{ID: "run", Result: request.Succeeded}

	refusal := errors.New("refused")
	_, err := f.Record(f.ctx, claim, func(*request.Request) error { return refusal }, end)
	f.want(err, refusal)
	_, err = f.Record(f.ctx, claim, cancel, end, store.RunEnd{ID: "unknown"})
	f.want(err, store.ErrNotFound)
	r, err := f.Request(f.ctx, "r")
	f.want(err, nil)
	run, err := f.Run(f.ctx, "run")
	f.want(err, nil)
	if r.Closed != nil || run.Result != request.Running || len(ended) > 0 {
		t.Fatalf("after two failed writes the request is %s and its run %s, and the observer heard %q", r.Phase(), run.Result, ended)
	}

	_, err = f.Record(f.ctx, claim, cancel, end)
	f.want(err, nil)
	if want := fmt.Sprint("run ", request.Succeeded); len(ended) != 1 || ended[0] != want {
		t.Errorf("the observer heard %q, want %q", ended, want)
	}
}

func TestOnlyAWriteWithoutAClaimWakesAWorker(t *testing.T) {
	f, db, _ := behind(t)
	claim := f.claimed(f.draft("r", "a")) // The first wake-up.
	for _, step := range []struct {
		claim store.Claim
		jobs  int
	}{{claim, 1}, {store.Claim{Request: "r"}, 2}} {
		f.record(step.claim, nil)
		var jobs int
		f.want(db.QueryRowContext(f.ctx, `SELECT COUNT(*) FROM river_job`).Scan(&jobs), nil)
		if jobs != step.jobs {
			t.Errorf("after a write at epoch %d there are %d jobs, want %d", step.claim.Epoch, jobs, step.jobs)
		}
	}
}

func TestAReportedRunIsStoredIfTheRequestRefersToItAndFollowsItsApply(t *testing.T) {
	f := open(t)
	claim := f.ready("r")
	result := func(want request.Result) {
		t.Helper()
		runs, err := f.Runs(f.ctx, "r")
		if f.want(err, nil); len(runs) != 1 || runs[0].ID != "apply" || runs[0].Result != want {
			t.Fatalf("the runs are %v, want one apply that is %s", runs, want)
		}
	}
	reported := store.ReportedRuns{{ID: "unused", Purpose: store.PlanRun}, {ID: "apply", Purpose: store.ApplyRun, Line: "See CI."}}
	f.record(claim, func(r *request.Request) { r.Work().StartApply(request.Apply{Run: "apply"}) }, reported)
	result(request.Running)
	if lines, err := f.Log(f.ctx, "apply", 0, false); len(lines) != 1 || lines[0].Text != "See CI." {
		t.Errorf("its log is %v (%v)", lines, err)
	}
	f.record(claim, func(r *request.Request) { r.Work().SetApplyResult(request.Errored, "", f.now()) }, store.ReportedRuns(nil))
	result(request.Errored)
}
