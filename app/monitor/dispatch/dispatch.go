// Package dispatch carries notices from the database to their targets. It works apart from the
// requests and each target apart from the others, so one that is down holds up only itself.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Dispatcher is set up by its fields, and then Run.
type Dispatcher struct {
	Store   *store.Store
	Targets []notify.Target
	// Audience lists the IDs of the users who may want a notice by mail.
	Audience func(context.Context, request.Notice) ([]string, error)
	// Mailbox returns where to mail a user a notice at this moment, or "" if it is not for them after all.
	// They get its details only if their rights are confirmed.
	Mailbox func(ctx context.Context, user string, n request.Notice) (address string, confirmed bool, err error)
	BaseURL string
	Log     *slog.Logger
}

// Run delivers until ctx ends.
func (d *Dispatcher) Run(ctx context.Context) {
	var all sync.WaitGroup
	all.Go(func() { d.repeat(ctx, func() error { return d.Route(ctx) }) })
	for _, target := range d.Targets {
		all.Go(func() { d.repeat(ctx, func() error { return d.Drain(ctx, target) }) })
	}
	all.Wait()
}

// repeat works once a second, which costs one indexed read while there is nothing to do.
func (d *Dispatcher) repeat(ctx context.Context, work func() error) {
	for ctx.Err() == nil {
		rest := time.Second
		if err := work(); err != nil && ctx.Err() == nil {
			d.Log.ErrorContext(ctx, "notifications are held up, and will be tried again", "error", err)
			rest = 10 * time.Second
		}
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	}
}

// Route gives each new notice its deliveries. It does so with no targets too, so that one which is added
// later gets no backlog.
func (d *Dispatcher) Route(ctx context.Context) error {
	notices, err := d.Store.Unrouted(ctx)
	for _, n := range notices {
		err = errors.Join(err, d.route(ctx, n))
	}
	return err
}

func (d *Dispatcher) route(ctx context.Context, n request.Notice) (err error) {
	var to []store.Address
	for _, target := range d.Targets {
		recipients := target.Recipients
		if target.Name == notify.People {
			if recipients, err = d.Audience(ctx, n); err != nil {
				return err
			}
		}
		for _, recipient := range recipients {
			if target.Takes(n) {
				to = append(to, store.Address{Target: target.Name, Recipient: recipient})
			}
		}
	}
	return d.Store.Route(ctx, n.ID, to)
}
