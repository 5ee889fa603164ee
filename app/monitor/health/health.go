// Package health asks the real things whether they work, with the checks that their kinds declare.
package health

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

const (
	probesAtOnce = 16
	// The team is told of the second failure in a row, since a new name or server often takes a moment.
	failuresToTell = 2
	noCheck        = "This type of resource has no health check."
	// secondOpinion is how soon a first failure is checked again.
	secondOpinion = 30 * time.Second
)

// Checker probes the resources that are due.
type Checker struct {
	Store  *store.Store
	Source *platform.Source
	Prober probe.Prober
	// Every is the usual time between two checks of a resource.
	Every time.Duration
	// Environments are the only ones that it checks. None means all.
	Environments []string
	Now          func() time.Time
}

// CheckNext probes some of the resources that are due, and reports whether there were any.
func (h Checker) CheckNext(ctx context.Context) (bool, error) {
	due, err := h.Store.TakeHealth(ctx, h.Environments, probesAtOnce, h.Now().Add(time.Minute))
	if err != nil || len(due) == 0 {
		return false, err
	}
	main, err := h.Source.Main()
	if err != nil {
		return false, err
	}
	var all errgroup.Group
	for _, c := range due {
		all.Go(func() error {
			return step.RecoverPanic(func() error { return h.probeOne(ctx, main.Catalog.Kind(c.ID.Kind), c) })
		})
	}
	return true, all.Wait()
}

func (h Checker) probeOne(ctx context.Context, kind *catalog.Kind, c store.Checked) error {
	found, pause := h.ask(ctx, kind, c), h.Every
	var notice *request.Notice
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case found.Detail == noCheck:
		pause = max(pause, time.Hour) // Each look costs a write.
	case found.Failures == 1:
		pause = min(pause, secondOpinion)
	case found.Failures == failuresToTell:
		notice = new(c.ID.Notice(request.TopicUnhealthy, found.Detail, h.Now()))
	}
	found.At = h.Now()
	return h.Store.SaveHealth(ctx, c, found, found.At.Add(pause), notice)
}

// ask calls a resource healthy only if every one of its checks was made, and passed.
func (h Checker) ask(ctx context.Context, kind *catalog.Kind, c store.Checked) store.Health {
	if kind == nil || kind.Broken != nil {
		return store.Health{Detail: "It was not checked, because the platform team's definition of this type of resource cannot be read."}
	}
	probes, complete := kind.Probes(c.Outputs)
	switch {
	case !complete:
		return store.Health{Detail: "It was not checked, because an output that the health check needs is missing."}
	case len(probes) == 0:
		return store.Health{Detail: noCheck}
	}
	var answers []string
	var notAllowed error
	for _, p := range probes {
		answer, err := h.Prober.Run(ctx, p)
		answers = append(answers, answer+".")
		switch {
		case errors.Is(err, probe.ErrNotAllowed):
			notAllowed = err
		case err != nil:
			return store.Health{Known: true, Failures: c.Health.Failures + 1, Detail: "The check failed: " + err.Error() + "."}
		}
	}
	if notAllowed != nil {
		return store.Health{Detail: "It was not checked: " + notAllowed.Error() + "."}
	}
	return store.Health{Known: true, Detail: strings.Join(answers, " ")}
}
