package reconcile

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Inspector checks what has been applied: one root at a time for drift, and several resources at a time for health. It also
// watches leases. It changes neither a state nor a real thing.
type Inspector struct {
	*Worker
	Schedule
}

// Run checks until ctx ends.
func (in Inspector) Run(ctx context.Context) {
	if err := in.Store.ForgetSchedule(ctx, fmt.Sprint(in.DriftEvery, in.DriftWindow, time.Now().Format(" -0700"))); err != nil {
		in.Log.WarnContext(ctx, "drift checks keep their earlier times", "error", err)
	}
	var all sync.WaitGroup
	for _, check := range []func(context.Context) (bool, error){in.CheckDrift, in.CheckHealth, in.CheckLeases, in.PlanReleased} {
		all.Go(func() {
			every(ctx, 500*time.Millisecond, func() {
				for more := true; more && ctx.Err() == nil; {
					checking, done := context.WithCancel(ctx) // What a check has taken in its context is freed at its end.
					err := survive(func() (err error) { more, err = check(checking); return err })
					done()
					if err != nil && ctx.Err() == nil {
						in.Log.ErrorContext(ctx, "a check failed and will be tried again", "error", err)
						more = false
					}
				}
			})
		})
	}
	all.Go(func() { every(ctx, time.Second, func() { in.CatchUp(ctx) }) })
	all.Wait()
}
