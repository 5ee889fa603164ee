package step

import (
	"context"
	"time"
)

// Every calls do once a period until ctx ends.
func Every(ctx context.Context, period time.Duration, do func()) {
	tick := time.NewTicker(period)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			do()
		}
	}
}

// When calls do if signal is closed before ctx ends.
func When(ctx context.Context, signal <-chan struct{}, do func()) {
	select {
	case <-ctx.Done():
	case <-signal:
		do()
	}
}
