package doctor

import (
	"context"
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/app/web/webhook"
)

// Checkup is one run of all checks on an installation. The command opens the parts itself, and a worker passes those that it runs
// with. A part that could not be opened is nil, and whoever tried has reported that.
type Checkup struct {
	*Report
	// URL is the portal's.
	URL           string
	ForgeSettings hosted.Settings
	OIDC          oidc.Settings
	Style         commitstyle.Style
	// Demo is true if the portal has the demo's accounts.
	Demo bool
	// BuiltInOnly is true if the server ignores the state backends that the repo configures.
	BuiltInOnly bool

	BuiltInBackend
	Forge forge.Forge
	// Repo is the forge's local repo, which Source reads.
	Repo   *gitrepo.Repo
	Source *platform.Source
	Engine *runner.Runner
	Worker *Worker

	// Writes is true if the checks are followed by a proof.
	Writes bool

	// main is nil unless the platform repo could be read.
	main *platform.Snapshot
}

// HideSecrets keeps the secrets of the settings out of all later findings. more are those of settings that c does not have.
func (c *Checkup) HideSecrets(databaseURL string, more ...string) {
	c.secrets.Add(more...)
	c.secrets.Add(c.ForgeSettings.Token, c.ForgeSettings.WebhookSecret, c.OIDC.ClientSecret)
	c.secrets.Add(runner.InheritedSecrets()...)
	if database, err := url.Parse(databaseURL); err == nil {
		c.secrets.Add(database.Query().Get("password")) // One before the @ is hidden in any URL.
	}
}

// DatabaseOpens records that the installation's database and key are in order.
func (r *Report) DatabaseOpens() {
	r.OK("database", "The database opens, and the secret key matches it.")
}

// Check runs the checks that only read. Once ctx has ended, it starts no more of them.
func (c *Checkup) Check(ctx context.Context) {
	for _, check := range []func(context.Context){c.checkRepo, c.checkStranded, c.checkCommits, c.checkSignIn, c.checkKinds} {
		if ctx.Err() == nil {
			check(ctx)
		}
	}
}

func (c *Checkup) checkRepo(ctx context.Context) {
	if c.Forge == nil {
		return
	}
	remote, isHosted := c.Forge.(*hosted.Forge)
	var branches gitrepo.Branches
	if isHosted {
		var fetched bool
		branches, fetched = c.reach(ctx, c.ForgeSettings, remote)
		if !fetched {
			return
		}
	}
	main, err := c.Source.Main()
	c.main = main
	if isHosted {
		setup := c.rules(ctx, c.ForgeSettings, remote, branches, c.sample(), time.Now())
		if main != nil {
			c.AppliersBeforeMerge(main, setup)
		}
		c.Webhook(c.ForgeSettings, setup, c.URL, c.webhookHistory(ctx))
	}
	if err != nil {
		c.main = nil
		c.Fail("platform repo", err.Error(), "Merge a valid sutler.hcl. The server cannot start without one.")
		return
	}
	c.Catalog(main)
	if c.Store != nil && main.Broken == nil {
		c.ResourceTargets(ctx, c.Store, main)
	}
}

// EmbeddedForge records that the platform repo is in dir.
func (r *Report) EmbeddedForge(dir string) {
	r.OK("forge", "Sutler hosts the repo itself. Whoever can write to %s can change what Sutler runs.", dir)
}

func (c *Checkup) webhookHistory(ctx context.Context) webhook.History {
	if c.Store == nil {
		return webhook.History{}
	}
	seen, err := webhook.ReadHistory(ctx, c.Store)
	if err != nil {
		c.Fail("database", err.Error(), "Check SUTLER_DATABASE_URL.")
	}
	return seen
}

// change is a made-up request. Its resource is one that could be asked for, and that Sutler would apply itself, if there is one.
func (c *Checkup) change() commitstyle.Change {
	change := commitstyle.Example(request.ProofID(rand.Text()), c.URL)
	if c.main != nil {
		t := DryRun{Main: c.main}
		id, found := t.sample(func(id request.ResourceID) bool { return t.hasOwnState(id) && c.main.RunsEngine(id) })
		if !found {
			id, found = t.sample(func(request.ResourceID) bool { return true })
		}
		if found {
			change.Resource = id
		}
	}
	change.Resource.Name = sampleName
	return change
}

func (c *Checkup) sample() hosted.Sample {
	sample := c.Style.Sample(c.change(), c.ForgeSettings.Kind)
	if c.main != nil {
		sample.Paths = requestPaths(c.main)
	}
	return sample
}

// requestPaths has a file that a request would write, for each kind in each environment.
func requestPaths(main *platform.Snapshot) (paths []string) {
	for _, environment := range main.Catalog.Environments {
		for _, kind := range main.Catalog.Kinds {
			id, offered := DryRun{Main: main}.sample(func(id request.ResourceID) bool {
				return id.Environment == environment.Name && id.Kind == kind.Name
			})
			if offered {
				paths = append(paths, main.PlaceNew(id).Slot.File)
			}
		}
	}
	return paths
}

func (c *Checkup) checkCommits(context.Context) { c.signingKey(c.Style, time.Now()) }

func (c *Checkup) checkSignIn(ctx context.Context) {
	if c.Demo && !c.OIDC.Given() {
		c.OK("sign-in", "This is the demo, whose accounts need no identity provider.")
		return
	}
	setup := SignInSetup{Settings: c.OIDC, CallbackURL: c.URL + web.CallbackPath, Store: c.Store, Main: c.main}
	if c.Demo {
		setup.Main = nil // The demo's accounts have every role, whoever else signs in.
	}
	c.SignIn(ctx, setup)
}

// canRun reports whether the checks that run the engine have all that they need.
func (c *Checkup) canRun() bool {
	return c.Engine != nil && c.Worker != nil && c.main != nil && c.main.Broken == nil
}

func (c *Checkup) dryRun() DryRun {
	return DryRun{Main: c.main, Engine: c.Engine, Worker: *c.Worker, BuiltInOnly: c.BuiltInOnly}
}

func (c *Checkup) checkKinds(ctx context.Context) {
	const topic = "kinds and state"
	if c.Worker != nil && c.Worker.WebOnly {
		c.Warn(topic, "Not checked, because this server runs no plans or applies.",
			"Run `sutler doctor` on each worker, or open the Set-up page.")
		return
	}
	if c.Engine != nil {
		c.EngineVersion(c.Engine)
	}
	if c.Worker != nil && c.main != nil && c.main.Broken == nil {
		for _, credential := range c.Worker.Credentials {
			c.secrets.Add(slices.Collect(maps.Values(credential.Secrets))...)
		}
		worker := *c.Worker
		worker.TriesApplyCommands = c.Writes
		c.NeededCredentials(ctx, c.main, worker)
	}
	if !c.canRun() {
		c.Warn(topic, "Not checked, because of another fault.", "Fix that fault, and check again.")
		return
	}
	defer func() { _ = c.Engine.Workspace(Workspace).Remove() }() // The next run replaces it.
	t := c.dryRun()
	c.Providers(ctx, t)
	c.Backends(ctx, t, c.Writes)
	c.SharedRoots(ctx, t)
}

// ProveForge follows Check, and writes to the forge. author stands for a requester, and may be zero.
func (c *Checkup) ProveForge(ctx context.Context, author request.Person) {
	defer c.markAsProof()()
	if c.main == nil {
		c.Warn(branchTopic, "Not proved, because the platform repo could not be read.", "Fix that fault, and prove it again.")
		return
	}
	if author.Email == "" {
		author = request.Person{}
	}
	change := c.change()
	file := layout.Slot(change.Resource).File
	if c.main.Catalog.Kind(change.Resource.Kind) != nil {
		file = c.main.PlaceNew(change.Resource).Slot.File
	}
	c.Report.ProveForge(ctx, Proposal{
		Forge: c.Forge, Repo: c.Repo, Main: c.main.Commit, Style: c.Style, Change: change, File: file, Author: author,
	})
}

// ProveStates follows Check, and writes to the state backends.
func (c *Checkup) ProveStates(ctx context.Context) {
	defer c.markAsProof()()
	if !c.canRun() {
		c.Warn("test states", "Not proved, because the kinds and states were not checked.", "")
		return
	}
	c.Report.ProveStates(ctx, c.dryRun(), c.BuiltInBackend)
}

// markAsProof marks the findings until end is called.
func (r *Report) markAsProof() (end func()) {
	r.proving = true
	return func() { r.proving = false }
}
