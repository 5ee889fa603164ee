package server

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/monitor/approvals"
	"github.com/sutler-portal/sutler/app/monitor/cleanup"
	"github.com/sutler-portal/sutler/app/monitor/command"
	"github.com/sutler-portal/sutler/app/monitor/dispatch"
	"github.com/sutler-portal/sutler/app/monitor/drift"
	"github.com/sutler-portal/sutler/app/monitor/forgewatch"
	"github.com/sutler-portal/sutler/app/monitor/health"
	"github.com/sutler-portal/sutler/app/monitor/lease"
	"github.com/sutler-portal/sutler/app/monitor/manualmr"
	"github.com/sutler-portal/sutler/app/monitor/setupcheck"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/reconcile/applier/builtin"
	"github.com/sutler-portal/sutler/app/reconcile/applier/external"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
	"github.com/sutler-portal/sutler/app/web/webhook"
)

// machine is all that works without a person: the worker, and the monitors.
type machine struct {
	*parts
	settings Settings
	env      *step.Env
	worker   *reconcile.Worker
	mirror   *replica.Mirror
	// reports takes what external appliers send.
	reports *external.Reports
	watcher *forgewatch.Watcher
	// hook is nil where there is no webhook.
	hook *webhook.Receiver
}

// embeddedPoll is how often the embedded forge is looked at. It has no webhook, and a look costs little.
const embeddedPoll = 3 * time.Second

// newMachine also takes up whatever the last process left unfinished.
func (s *Server) newMachine(ctx context.Context, p *parts) (*machine, error) {
	env := &step.Env{
		Store: p.Store, Repo: p.Repo, Source: p.source, Forge: p.forge, Keys: p.Keys, Directory: p.users,
		Prober:  probe.Prober{Allowed: slices.Concat(p.ext.Prober.Allowed, p.config.Probed), Resolver: p.ext.Prober.Resolver},
		BaseURL: p.guard.BaseURL, Now: p.ext.Now, Log: p.log,
	}
	m := &machine{parts: p, settings: s.settings, env: env, mirror: replica.NewMirror(env), reports: external.NewReports(env)}
	if err := m.addWorker(ctx); err != nil {
		return nil, err
	}
	m.addWatcher()
	if err := p.Store.Recover(ctx, p.node.self().ID); err != nil {
		return nil, err
	}
	return m, p.Store.WakeDue(ctx)
}

// addWorker gives the worker an engine only on a node that works, so that a web node needs none.
func (m *machine) addWorker(ctx context.Context) error {
	self := m.node.self()
	host := &enginerun.Host{
		Credentials: slices.Concat(m.ext.Credentials, m.config.Credentials), State: m.state, Sandboxed: m.ext.BuiltInState,
		Vault: teamsecrets.Vault{Store: m.Store, Keys: m.Keys},
	}
	if self.Works {
		engine, err := m.NewRunner(ctx, filepath.Join(m.EngineDir(), "engine"), m.configureEngine)
		if err != nil {
			return err
		}
		host.Runner = engine
	}
	m.worker = &reconcile.Worker{
		Env: m.env, Node: self.ID, Environments: self.Environments, Stopping: ctx.Done(),
		BuiltIn: &builtin.Applier{Host: host, InitAdvice: m.ext.InitAdvice, Node: self.ID, LostAfter: m.settings.Node.LostAfter},
	}
	return nil
}

func (m *machine) configureEngine(config *runner.Config) {
	config.Keys = m.Keys.WorkDirectoryKey
	if m.ext.Engine != nil {
		m.ext.Engine(config)
	}
}

func (m *machine) addWatcher() {
	if m.hosted == nil {
		m.watcher = forgewatch.New(m.env, m.worker.Appliers(), m.ext.period(embeddedPoll))
		return
	}
	m.watcher = forgewatch.New(m.env, m.worker.Appliers(), m.settings.Forge.Poll)
	if secret := m.settings.Forge.WebhookSecret; secret != "" {
		m.hook = &webhook.Receiver{API: m.hosted.API, Secret: secret, Wake: m.watcher.Wake, Store: m.Store, Log: m.log}
	}
}

// run does this node's work, and returns once ctx has ended and that is drained.
func (m *machine) run(ctx context.Context, p *portal.Portal) error {
	self := m.node.self()
	group, ctx := errgroup.WithContext(ctx)
	jobs := store.Jobs{Node: self, Drain: m.settings.Node.Drain, Sweep: m.ext.period(3 * time.Second)}
	if self.Web {
		dispatcher := &dispatch.Dispatcher{
			Store: m.Store, Targets: m.config.Targets, Audience: p.Notices.Audience, Mailbox: p.Notices.Mailbox,
			BaseURL: m.guard.BaseURL, Log: m.log,
		}
		checkServiceAccounts := func(ctx context.Context) (bool, error) {
			m.mirror.CatchUp(ctx) // A node that lacks the newest teams would suspend their accounts.
			return false, p.Identity.CheckServiceAccounts(ctx)
		}
		jobs.Chores = append(dispatcher.Chores(), store.Chore{Kind: store.ServiceAccounts, Do: checkServiceAccounts})
		m.watcher.Actions = command.Actions{Commenter: m.users.Commenter, Apply: p.Requests.Apply, AllowPlan: p.ManualMRs.Release}
		group.Go(func() error { m.watcher.Run(ctx); return nil })
	}
	if self.Works {
		jobs.Advance, jobs.Workers = m.worker.Advance, m.settings.Workers
		jobs.Chores = append(jobs.Chores, m.workerChores(ctx)...)
		jobs.Drain = m.planDrain(ctx)
		group.Go(func() error { m.mirror.Follow(ctx); return nil })
	}
	group.Go(func() error { return m.Store.RunJobs(ctx, jobs) })
	return group.Wait()
}

// workerChores are what a worker does on a schedule, beside the steps of requests.
func (m *machine) workerChores(ctx context.Context) []store.Chore {
	host, environments, schedule := m.worker.BuiltIn.Host, m.worker.Environments, m.settings.Schedule
	driftChecker := drift.Checker{Env: m.env, Host: host, Mirror: m.mirror, Schedule: schedule, Environments: environments}
	driftChecker.Reschedule(ctx)
	healthChecker := health.Checker{
		Store: m.Store, Source: m.source, Prober: m.env.Prober, Every: schedule.HealthEvery, Environments: environments, Now: m.env.Now,
	}
	cleaner := cleanup.Cleaner{
		Store: m.Store, Runner: host.Runner, Reserve: m.worker.ReserveWorkspace,
		Spared:  []string{drift.Workspace, manualmr.Workspace, doctor.Workspace},
		LogDays: m.settings.LogDays, LostAfter: m.settings.Node.LostAfter, Now: m.env.Now,
	}
	setupChecker := setupcheck.Checker{Store: m.Store, Self: m.node.self().AsWorker(), Check: m.checkSetup, Now: m.env.Now}
	return []store.Chore{
		{Kind: store.DriftChecks, Do: driftChecker.CheckNext},
		{Kind: store.HealthChecks, Do: healthChecker.CheckNext},
		{Kind: store.Leases, Do: lease.Keeper{Env: m.env}.CheckNext},
		{Kind: store.ApprovalChecks, Do: approvals.Keeper{Env: m.env}.CheckAll},
		{Kind: store.ManualPlans, Do: manualmr.Planner{Env: m.env, Host: host, Environments: environments}.PlanNext},
		{Kind: store.SetupChecks, Do: setupChecker.CheckNext},
		{Kind: store.Cleanup, Do: cleaner.Clean},
	}
}

// planDrain arranges what happens to running applies once ctx ends, and returns how long they are waited for.
func (m *machine) planDrain(ctx context.Context) time.Duration {
	drain := m.settings.Node.Drain
	context.AfterFunc(ctx, func() { m.log.InfoContext(ctx, "stopping, once running applies have ended", "drain", drain.String()) })
	if !m.settings.Node.StopApplies {
		return drain
	}
	overdue := make(chan struct{})
	m.worker.BuiltIn.Overdue = overdue
	context.AfterFunc(ctx, func() { time.AfterFunc(drain, func() { close(overdue) }) })
	return drain + stopPatience
}
