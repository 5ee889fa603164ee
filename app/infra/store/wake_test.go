package store_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

func TestAWakeUpThatFindsTheRequestClaimedIsRepeatedAtItsRelease(t *testing.T) {
	f := open(t)
	first, waiter := f.ready("first"), f.ready("waiter")
	for _, claim := range []store.Claim{first, waiter} {
		_, err := f.TakeLane(f.ctx, claim)
		f.want(err, nil)
	}
	seen, err := f.Request(f.ctx, waiter.Request)
	f.want(err, nil)
	f.record(first, func(r *request.Request) { r.Work().Published(nil, f.now()) })

	// The clock stands still, so the sweep wakes nothing. The timeout only ends a test that would hang.
	ctx, stop := context.WithTimeout(f.ctx, time.Minute)
	defer stop()
	wakeUps := 0
	f.want(f.RunJobs(ctx, store.Jobs{Workers: 1, Sweep: 3 * time.Second, Drain: time.Minute, Advance: func(ctx context.Context, id request.ID, queue store.Queue) error {
		if id != waiter.Request || queue != store.Applies {
			return nil
		}
		wakeUps++
		if _, err := f.Claim(ctx, id, "node"); errors.Is(err, store.ErrClaimed) {
			return f.Release(ctx, waiter, seen.Version)
		}
		stop()
		return nil
	}}), nil)
	if !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("the waiter was woken %d times, and never while it was free", wakeUps)
	}
}
