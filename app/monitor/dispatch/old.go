package dispatch

import (
	"context"
	"sync"
	"time"
)

// Run polls for the chores' work until ctx ends, for a server that does not hand Chores to store.RunJobs.
func (d *Dispatcher) Run(ctx context.Context) {
	var all sync.WaitGroup
	for _, chore := range d.Chores() {
		all.Go(func() {
			for ctx.Err() == nil {
				pause := time.Second
				if more, err := chore.Do(ctx); err != nil && ctx.Err() == nil {
					d.Log.ErrorContext(ctx, "notifications are held up, and will be tried again", "error", err)
					pause = 10 * time.Second
				} else if more {
					continue
				}
				select {
				case <-ctx.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	all.Wait()
}
