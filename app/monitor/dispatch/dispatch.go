// Package dispatch carries notices from the database to their targets. It works apart from the
// requests and each target apart from the others, so one that is down holds up only itself.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Dispatcher routes and delivers notices. It is set up by its fields, and works through its Chores.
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

// Chores returns the dispatcher's work, for store.RunJobs: the routing of notices, and the deliveries to each target.
func (d *Dispatcher) Chores() []store.Chore {
	chores := []store.Chore{{Kind: store.NoticeRouting, Do: d.routeNew}}
	for _, target := range d.Targets {
		deliver := func(ctx context.Context) (bool, error) { return d.deliverNext(ctx, target) }
		chores = append(chores, store.Chore{Kind: store.Deliveries, Target: target.Name, Do: deliver})
	}
	return chores
}

// routeNew gives new notices their deliveries, and reports whether there were any. It does so with no targets too, so that one
// which is added later gets no backlog. A notice that fails does not keep the others waiting.
func (d *Dispatcher) routeNew(ctx context.Context) (bool, error) {
	notices, err := d.Store.Unrouted(ctx)
	if err != nil {
		return false, err
	}
	var failures []error
	for _, n := range notices {
		failures = append(failures, d.route(ctx, n))
	}
	return len(notices) > 0, errors.Join(failures...)
}

func (d *Dispatcher) route(ctx context.Context, n request.Notice) error {
	var to []store.Address
	for _, target := range d.Targets {
		recipients, err := d.recipients(ctx, target, n)
		if err != nil {
			return fmt.Errorf("find the recipients of notice %s: %w", n.ID, err)
		}
		if !target.Matches(n) {
			continue
		}
		for _, recipient := range recipients {
			to = append(to, store.Address{Target: target.Name, Recipient: recipient})
		}
	}
	return d.Store.Route(ctx, n.ID, to)
}

func (d *Dispatcher) recipients(ctx context.Context, target notify.Target, n request.Notice) ([]string, error) {
	if target.Name == notify.People {
		return d.Audience(ctx, n)
	}
	return target.Recipients, nil
}
