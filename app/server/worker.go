package server

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/monitor/dispatch"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/web/webhook"
)

// machine is all that works without a person: the worker, and the monitors.
type machine struct {
	*parts
	settings Settings
	worker   *reconcile.Worker
	watcher  *reconcile.Watcher
	// hook is nil where there is no webhook.
	hook *webhook.Receiver
}

// newMachine also takes up whatever the last process left unfinished. A node that does not work needs no engine.
func (s *Server) newMachine(ctx context.Context, p *parts) (*machine, error) {
	self, ext := p.node.self(), p.ext
	worker := &reconcile.Worker{
		Store: p.Store, Repo: p.Repo, Source: p.source, Forge: p.forge, Hosted: p.hosted, Keys: p.Keys, State: p.state,
		Credentials: slices.Concat(ext.Credentials, p.config.Credentials), InitAdvice: ext.InitAdvice, Sandboxed: ext.BuiltInState,
		Prober: probe.Prober{Allowed: slices.Concat(ext.Prober.Allowed, p.config.Probed), Resolver: ext.Prober.Resolver},
		Node:   self.ID, Environments: self.Environments, LostAfter: s.settings.Node.LostAfter, Stopping: ctx.Done(),
		BaseURL: p.guard.BaseURL, Now: ext.Now, Log: p.log,
	}
	if self.Works {
		var err error
		worker.Runner, err = p.NewRunner(ctx, filepath.Join(p.EngineDir(), "engine"), ext.Engine)
		if err != nil {
			return nil, err
		}
	}
	m := &machine{parts: p, settings: s.settings, worker: worker, watcher: reconcile.NewWatcher(worker, ext.period(3*time.Second))}
	if p.hosted != nil {
		m.watcher = reconcile.NewWatcher(worker, s.settings.Forge.Poll)
	}
	if secret := s.settings.Forge.WebhookSecret; p.hosted != nil && secret != "" {
		m.hook = &webhook.Receiver{API: p.hosted.API, Secret: secret, Wake: m.watcher.Wake, Store: p.Store, Log: p.log}
	}
	if err := p.Store.Recover(ctx, self.ID); err != nil {
		return nil, err
	}
	return m, p.Store.WakeDue(ctx)
}

// forgeFailure says why the forge could not be read at the last look, or is nil.
func (m *machine) forgeFailure() error { return m.watcher.Failure() }

// run does this node's work, and returns once ctx has ended and that is drained.
func (m *machine) run(ctx context.Context, p *portal.Portal) error {
	self, worker := m.node.self(), m.worker
	worker.Reviewer, worker.Buttons = p.Reviewer, p
	group, ctx := errgroup.WithContext(ctx)
	if self.Web {
		dispatcher := &dispatch.Dispatcher{
			Store: m.Store, Targets: m.config.Targets, Audience: p.Audience, Mailbox: p.Mailbox, BaseURL: m.guard.BaseURL, Log: m.log,
		}
		group.Go(func() error { dispatcher.Run(ctx); return nil })
		group.Go(func() error { m.watcher.Run(ctx); return nil })
	}
	if !self.Works {
		return group.Wait()
	}
	drain := m.settings.Node.Drain
	jobs := store.Jobs{Advance: worker.Advance, Workers: m.settings.Workers, Node: self, Drain: drain, Sweep: m.ext.period(3 * time.Second)}
	if m.settings.Node.StopApplies {
		overdue := make(chan struct{})
		worker.Overdue, jobs.Drain = overdue, drain+stopPatience
		context.AfterFunc(ctx, func() { time.AfterFunc(drain, func() { close(overdue) }) })
	}
	context.AfterFunc(ctx, func() { m.log.InfoContext(ctx, "stopping, once running applies have ended", "drain", drain.String()) })
	group.Go(func() error { return m.Store.RunJobs(ctx, jobs) })
	group.Go(func() error { reconcile.Inspector{Worker: worker, Schedule: m.settings.Schedule}.Run(ctx); return nil })
	group.Go(func() error { reconcile.Janitor{Worker: worker, LogDays: m.settings.LogDays}.Run(ctx); return nil })
	return group.Wait()
}
