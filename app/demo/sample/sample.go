// Package sample fills the demo with a small company: three teams, their resources and their open requests. It acts as the demo's
// accounts, through the portal's services, so the real engine plans and applies everything.
package sample

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/demo/sandbox"
	"github.com/sutler-portal/sutler/app/portal"
)

// Maker makes the sample while people may already be using the portal.
type Maker struct {
	Portal  *portal.Portal
	Sandbox *sandbox.Sandbox
	Journal *Journal
	// Accounts are the demo's, by name.
	Accounts map[string]access.Actor
	// Workers is how many plans the server runs at once.
	Workers int
}

// Omission is a part of the sample that was not finished.
type Omission struct {
	Resource string
	Cause    error
	// Final is false if the next start tries again.
	Final bool
}

// errTakenOver ends a story, because the sample neither approves nor undoes what a person has done.
var errTakenOver = errors.New("someone has worked on it meanwhile")

// errStopped ends a story whose request cannot go on without a person.
var errStopped = errors.New("its request has stopped, and the request's page says why")

// Make makes what the journal lacks. It returns early if ctx ends, and the next call continues from there.
func (m Maker) Make(ctx context.Context) []Omission {
	var group errgroup.Group
	group.SetLimit(max(1, m.Workers-1)) // One worker stays free for a person's own request.
	outcomes := make([]error, len(company))
	for i, s := range company {
		group.Go(func() error {
			outcomes[i] = m.play(ctx, s)
			return nil
		})
	}
	_ = group.Wait() // The errors are in outcomes, so that one story's does not end the others.
	var omissions []Omission
	for i, cause := range outcomes {
		if cause != nil {
			omissions = append(omissions, Omission{Resource: company[i].resource, Cause: cause, Final: isFinal(cause)})
		}
	}
	return omissions
}

// play takes the steps of a story that are still to do.
func (m Maker) play(ctx context.Context, s story) error {
	id, err := request.ParseResourceID(s.resource)
	if err != nil {
		return err
	}
	sc := &scene{Maker: m, resource: id, bookmark: m.Journal.bookmark(s.resource)}
	for !sc.Ended && sc.Steps < len(s.steps) {
		if err := ctx.Err(); err != nil {
			return err
		}
		failure := s.steps[sc.Steps].take(ctx, sc)
		if failure != nil && (ctx.Err() != nil || !isFinal(failure)) {
			return failure
		}
		sc.Steps++
		sc.Ended = failure != nil || sc.Steps == len(s.steps)
		if err := m.Journal.save(s.resource, sc.bookmark); err != nil {
			return fmt.Errorf("record the progress: %w", err)
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

// isFinal reports that another try would end the same way, as when a person has taken the name or the last GPUs.
func isFinal(err error) bool {
	if errors.Is(err, errTakenOver) || errors.Is(err, errStopped) {
		return true
	}
	kind := fault.From(err).Kind
	return kind == fault.KindConflict || kind == fault.KindInvalid || kind == fault.KindForbidden || kind == fault.KindNotFound
}
