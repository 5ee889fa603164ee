package reconcile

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
)

const (
	probesAtOnce = 16
	// The team is told of the second failure in a row, since a new name or server often takes a moment.
	failuresToTell = 2
	noCheck        = "Its kind has no check for it."
	secondOpinion  = 30 * time.Second
)

// CheckHealth probes some of the resources that are due, and reports whether there were any.
func (in Inspector) CheckHealth(ctx context.Context) (bool, error) {
	due, err := in.Store.TakeHealth(ctx, in.Environments, probesAtOnce, in.Now().Add(time.Minute))
	if err != nil || len(due) == 0 {
		return false, err
	}
	main, err := in.Source.Main()
	if err != nil {
		return false, err
	}
	var all errgroup.Group
	for _, c := range due {
		all.Go(func() error {
			return survive(func() error { return in.probeOne(ctx, main.Catalog.Kind(c.ID.Kind), c) })
		})
	}
	return true, all.Wait()
}

func (in Inspector) probeOne(ctx context.Context, kind *catalog.Kind, c store.Checked) error {
	found, pause := in.ask(ctx, kind, c), in.HealthEvery
	var notice *request.Notice
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case found.Detail == noCheck:
		pause = max(pause, time.Hour) // Each look costs a write.
	case found.Failures == 1:
		pause = min(pause, secondOpinion)
	case found.Failures == failuresToTell:
		notice = new(c.ID.Notice(request.TopicUnhealthy, found.Detail, in.Now()))
	}
	found.At = in.Now()
	return in.Store.SaveHealth(ctx, c, found, found.At.Add(pause), notice)
}

// ask calls a resource healthy only if every one of its checks was made, and passed.
func (in Inspector) ask(ctx context.Context, kind *catalog.Kind, c store.Checked) store.Health {
	if kind == nil || kind.Broken != nil {
		return store.Health{Detail: "Its kind cannot be read."}
	}
	probes, complete := kind.Probes(c.Outputs)
	switch {
	case !complete:
		return store.Health{Detail: "It lacks an output that its check needs."}
	case len(probes) == 0:
		return store.Health{Detail: noCheck}
	}
	var answers []string
	var barred error
	for _, p := range probes {
		answer, err := in.Prober.Run(ctx, p)
		switch answers = append(answers, answer+"."); {
		case errors.Is(err, probe.ErrNotAllowed):
			barred = err
		case err != nil:
			return store.Health{Known: true, Failures: c.Health.Failures + 1, Detail: "The check failed: " + err.Error() + "."}
		}
	}
	if barred != nil {
		return store.Health{Detail: "It was not checked: " + barred.Error() + "."}
	}
	return store.Health{Known: true, Detail: strings.Join(answers, " ")}
}
