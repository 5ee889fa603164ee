// Package dispatch carries notices from the database to their targets. It works apart from the
// requests and each target apart from the others, so one that is down holds up only itself.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/notify"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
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

	// woken holds a chan struct{} for each target that Run serves.
	woken sync.Map
}

// Run delivers until ctx ends. It looks every second for a retry that is due, or a wake-up that was lost.
func (d *Dispatcher) Run(ctx context.Context) {
	var all sync.WaitGroup
	all.Go(func() { repeat(ctx, nil, func() { d.Route(ctx) }) })
	for _, target := range d.Targets {
		woken := make(chan struct{}, 1)
		d.woken.Store(target.Name, woken)
		all.Go(func() { repeat(ctx, woken, func() { d.report(ctx, d.Drain(ctx, target)) }) })
	}
	all.Wait()
}

func repeat(ctx context.Context, woken <-chan struct{}, do func()) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ctx.Done():
		case <-tick.C:
		case <-woken:
		}
	}
}

func (d *Dispatcher) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		d.Log.ErrorContext(ctx, "notifications are held up, and will be tried again", "error", err)
	}
}

// Route gives each new notice its deliveries. It does so with no targets too, so that one which is added
// later gets no backlog.
func (d *Dispatcher) Route(ctx context.Context) {
	notices, err := d.Store.Unrouted(ctx)
	for _, n := range notices {
		err = errors.Join(err, d.route(ctx, n))
	}
	d.report(ctx, err)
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
	if err := d.Store.Route(ctx, n.ID, to); err != nil {
		return err
	}
	for _, address := range to {
		if woken, served := d.woken.Load(address.Target); served {
			select {
			case woken.(chan struct{}) <- struct{}{}:
			default:
			}
		}
	}
	return nil
}
