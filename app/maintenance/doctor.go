package maintenance

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/server"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/app/web/webhook"
)

// checkup is one run of Doctor.
type checkup struct {
	server.Settings
	doctor.Report
	// url is the portal's.
	url string
	log *slog.Logger
}

// Doctor checks what `serve` would run with, before the first start or beside a running server.
// It writes each finding to out, and its error says how many faults there were.
func Doctor(ctx context.Context, s server.Settings, out io.Writer, log *slog.Logger) (err error) {
	if err := s.Clean(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "sutler-doctor-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	c := &checkup{Settings: s, Report: doctor.Report{Out: out}, log: log}
	c.url, err = s.PublicURL(s.Listen)
	if err != nil {
		return err
	}
	if last, err := os.ReadFile(s.BaseURLFile()); err == nil && s.BaseURL == "" {
		c.url = strings.TrimSpace(string(last))
	}
	main := c.platformRepo(ctx, filepath.Join(scratch, "repo.git"), c.database(ctx))
	c.signIn(ctx)
	if err := os.Chmod(scratch, 0o711); err != nil { //nolint:gosec // The engine's user has to pass through it.
		return err
	}
	engine := c.engine(ctx, filepath.Join(scratch, "engine"))
	file, err := config.Load(s.Config)
	if err != nil {
		c.Fail("config file", err.Error(), "Correct the file that SUTLER_CONFIG names.")
	}
	if err == nil && engine != nil && main != nil && main.Broken == nil {
		dryRun := doctor.DryRun{Main: main, Engine: engine, Credentials: file.Credentials}
		c.Providers(ctx, dryRun)
		c.Backends(ctx, dryRun)
		c.SharedRoots(ctx, dryRun)
	} else {
		c.Warn("kinds and state", "Not checked, because of a fault above.", "Fix that fault, and run `sutler doctor` again.")
	}
	return cmp.Or(ctx.Err(), c.Verdict())
}

// database returns what the database knows of webhooks.
func (c *checkup) database(ctx context.Context) webhook.History {
	seen, err := c.readWebhookHistory(ctx)
	switch {
	case errors.Is(err, installation.ErrMissing):
		c.Warn("database", "Not checked, because no server has used "+c.Data+" yet.\n"+
			"That is expected before the first start. Otherwise, set SUTLER_DATA to the server's data directory.", "")
		c.newKey()
	case err != nil:
		c.Fail("database", err.Error(), "Check SUTLER_DATABASE_URL and SUTLER_SECRET_KEY_FILE, and run this as the server's user.")
	default:
		c.OK("database", "The database opens, and the secret key matches it.")
	}
	return seen
}

// newKey checks the key file that a first start would read. Without one, that start makes its own.
func (c *checkup) newKey() {
	if c.SecretKeyFile == "" {
		return
	}
	if _, err := installation.ReadKey(c.SecretKeyFile); err != nil {
		c.Fail("secret key", err.Error(),
			"Check SUTLER_SECRET_KEY_FILE. For a new installation, create that file with `openssl rand -hex 32`.")
		return
	}
	c.OK("secret key", "%s holds a valid key.", c.SecretKeyFile)
}

func (c *checkup) readWebhookHistory(ctx context.Context) (webhook.History, error) {
	in, err := installation.Attach(ctx, c.Settings.Settings, c.log)
	if err != nil {
		return webhook.History{}, err
	}
	seen, err := webhook.ReadHistory(ctx, in.Store)
	return seen, errors.Join(err, in.Close())
}

// platformRepo works on a copy in dir, unless the embedded forge has the repo. It is nil if that cannot be read.
func (c *checkup) platformRepo(ctx context.Context, dir string, seen webhook.History) *platform.Snapshot {
	repo, err := gitrepo.Open(c.RepoDir())
	switch settings := c.Settings.Forge; {
	case settings.Hosted():
		remote, mirror, err := installation.Connect(settings, dir, time.Now)
		if err != nil {
			c.Fail("forge", err.Error(), "Check SUTLER_FORGE_CA_FILE and SUTLER_FORGE_APP_KEY_FILE.")
			return nil
		}
		setup, fetched := c.Report.Forge(ctx, settings, remote, time.Now())
		if !fetched {
			return nil
		}
		c.Webhook(settings, setup, c.url, seen)
		return c.catalog(mirror)
	case err != nil && c.Repo != "":
		repo, err = gitrepo.Import(dir, c.Repo, func(*gitrepo.Repo) error { return nil })
	}
	if err != nil {
		c.Fail("forge", "There is no platform repo: "+err.Error(),
			"Create one with `sutler init DIR`. Then push it to your git server and set SUTLER_FORGE, or pass --repo DIR.")
		return nil
	}
	c.OK("forge", "Sutler hosts the repo itself. Whoever can write to %s can change what Sutler runs.", c.RepoDir())
	return c.catalog(repo)
}

func (c *checkup) catalog(repo *gitrepo.Repo) *platform.Snapshot {
	main, err := platform.NewSource(repo, false).Main()
	if err != nil {
		c.Fail("platform repo", err.Error(), "Merge a valid sutler.hcl. The server cannot start without one.")
		return nil
	}
	c.Catalog(main)
	return main
}

func (c *checkup) signIn(ctx context.Context) {
	sso, err := c.discoverProvider(ctx)
	if err != nil {
		c.Fail("sign-in", err.Error(), "Register "+c.url+web.CallbackPath+" with your identity provider, and set SUTLER_OIDC_ISSUER, "+
			"SUTLER_OIDC_CLIENT_ID and SUTLER_OIDC_CLIENT_SECRET. The issuer is the URL before /.well-known/openid-configuration.")
		return
	}
	c.OK("sign-in", "%s answers. The client ID and secret were not tried.\nThe client's redirect URI must be %s",
		sso.Issuer(), c.url+web.CallbackPath)
}

func (c *checkup) discoverProvider(ctx context.Context) (*oidc.Provider, error) {
	sso, err := oidc.New(c.OIDC, c.url+web.CallbackPath, time.Now)
	if err != nil {
		return nil, err
	}
	return sso, sso.Discover(ctx)
}

// engine is nil if it does not run.
func (c *checkup) engine(ctx context.Context, dir string) *runner.Runner {
	engine, err := c.NewRunner(ctx, dir, nil)
	if err != nil {
		c.Fail("engine", err.Error(), "Check SUTLER_ENGINE, SUTLER_ENGINE_USER and SUTLER_PROVIDER_MIRROR.")
		return nil
	}
	c.EngineVersion(engine)
	return engine
}
