package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/dispatch"
	"github.com/sutler-portal/sutler/app/forge/hosted"
	"github.com/sutler-portal/sutler/app/gate"
	"github.com/sutler-portal/sutler/app/listen"
	"github.com/sutler-portal/sutler/app/oidc"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/probe"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/app/tfstate"
	"github.com/sutler-portal/sutler/app/web"
)

// SuperviseCommand is the argument that makes the program call runner.Supervise.
const SuperviseCommand = "supervise"

// Extension is how a command adds to the plain server.
type Extension struct {
	// Accounts, which only the demo sets, adds its accounts to the ways to sign in.
	Accounts    func(*portal.Portal) web.Extension
	Credentials config.Credentials
	Mirrors     []string
	InitAdvice  string
	// Prober adds to where health checks may go, and may name the one DNS server to ask.
	Prober probe.Prober
	// BuiltInState ignores the state backends that the repo configures, and plans no code that would reach one.
	BuiltInState bool
	// Ready is called once the portal answers.
	Ready func(ctx context.Context, p *portal.Portal, baseURL string) error
}

// Serve runs the plain portal until ctx ends, and tells out where it is.
func Serve(ctx context.Context, settings ServerSettings, out io.Writer, log *slog.Logger) error {
	if !settings.OIDC.Given() {
		return errors.New("nobody could sign in: set SUTLER_OIDC_ISSUER, SUTLER_OIDC_CLIENT_ID and SUTLER_OIDC_CLIENT_SECRET, " +
			"or try Sutler with `sutler demo`, which has accounts of its own")
	}
	server, err := NewServer(settings, log)
	if err != nil {
		return err
	}
	err = server.Run(ctx, Extension{
		Ready: func(_ context.Context, _ *portal.Portal, url string) error {
			_, err := fmt.Fprintf(out, "Sutler is serving %s\nIts redirect URI at the identity provider is %[1]s%s\n", url, web.CallbackPath)
			return err
		},
	})
	return errors.Join(err, server.Close())
}

// Server is a data directory that this process has to itself.
type Server struct {
	settings ServerSettings
	lock     *flock.Flock
	log      *slog.Logger
}

// NewServer takes the data directory. Close gives it up.
func NewServer(settings ServerSettings, log *slog.Logger) (*Server, error) {
	if err := settings.Clean(); err != nil {
		return nil, err
	}
	if _, err := os.Stat(settings.Data); errors.Is(err, fs.ErrNotExist) {
		// It may be inside a checkout of the platform repo, and it will hold the secret key.
		if err := errors.Join(os.MkdirAll(settings.Data, 0o700), os.WriteFile(filepath.Join(settings.Data, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
			return nil, err
		}
	}
	if _, err := os.Stat(settings.RepoDir()); err == nil && settings.Repo != "" {
		log.Warn("resuming with the platform repo that the data directory already has; --repo is read only on the first start", "repo", settings.RepoDir())
	}
	lock := flock.New(filepath.Join(settings.Data, "server.lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, errors.Join(fmt.Errorf("another Sutler is using %s; stop it, or choose another --data", settings.Data), err)
	}
	return &Server{settings: settings, lock: lock, log: log}, nil
}

// Close gives up the data directory.
func (s *Server) Close() error { return s.lock.Close() }

// Run serves until ctx ends. Applies that are running then go on by themselves, and the next Run
// records their result.
func (s *Server) Run(ctx context.Context, ext Extension) (err error) {
	public, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer func() { _ = public.Close() }()
	entrance, sso, err := s.entrance(ctx, public.Addr().String())
	if err != nil {
		return err
	}
	// State has a listener of its own, which no proxy exposes and an apply finds again after a restart.
	private, _, err := listen.Loopback(ctx, filepath.Join(s.settings.Data, "state.port"))
	if err != nil {
		return err
	}
	defer func() { _ = private.Close() }()
	in, remote, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()

	state := &tfstate.Backend{Store: in.store, Keys: in.keys, Log: s.log, URL: "http://" + private.Addr().String() + "/state"}
	p, worker, err := in.assemble(ctx, state, remote, ext)
	if err != nil {
		return err
	}
	p.SSO, p.Demo, p.Lifetimes = sso, ext.Accounts != nil, s.settings.Lifetimes
	worker.BaseURL = entrance.BaseURL
	watcher, hook := s.watch(worker)
	p.ForgeFailure = watcher.Failure
	var pages web.Extension
	if p.Demo {
		pages = ext.Accounts(p)
	}
	routes, _ := Routes(p, entrance, pages, hook, s.log)
	dispatcher := &dispatch.Dispatcher{Store: in.store, Targets: p.Targets, Audience: p.Audience, Mailbox: p.Mailbox, BaseURL: entrance.BaseURL, Log: s.log}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return listen.Serve(ctx, private, state) })
	group.Go(func() error { return listen.Serve(ctx, public, routes) })
	group.Go(func() error {
		return in.store.RunJobs(ctx, store.Jobs{Advance: worker.Advance, Workers: s.settings.Workers})
	})
	group.Go(func() error { dispatcher.Run(ctx); return nil })
	group.Go(func() error { watcher.Run(ctx); return nil })
	group.Go(func() error { reconcile.Inspector{Worker: worker, Schedule: s.settings.Schedule}.Run(ctx); return nil })
	group.Go(func() error { return ext.Ready(ctx, p, entrance.BaseURL) })
	return group.Wait()
}

// entrance sets up what stands between the network and the portal. The provider is nil if none is configured.
func (s *Server) entrance(ctx context.Context, listening string) (*gate.Gate, *oidc.Provider, error) {
	baseURL, err := s.settings.baseURL(listening)
	if err != nil {
		return nil, nil, err
	}
	g, err := gate.New(s.settings.Gate, baseURL)
	if err == nil {
		err = os.WriteFile(s.settings.baseURLFile(), []byte(baseURL+"\n"), 0o600)
	}
	if err != nil || !s.settings.OIDC.Given() {
		return g, nil, err
	}
	if !g.Secure() && !listen.IsLoopback(strings.TrimPrefix(baseURL, "http://")) {
		s.log.WarnContext(ctx, "the base URL is not https, so sign-ins and tokens cross the network in clear")
	}
	sso, err := oidc.New(s.settings.OIDC, baseURL+web.CallbackPath, time.Now)
	if err != nil {
		return nil, nil, err
	}
	if err := sso.Discover(ctx); errors.Is(err, oidc.ErrWrongIssuer) {
		return nil, nil, err
	} else if err != nil {
		s.log.WarnContext(ctx, "nobody can sign in until the identity provider answers; check SUTLER_OIDC_ISSUER", "error", err)
	}
	return g, sso, nil
}

// assemble builds the two use cases, and takes up whatever the last process left unfinished.
func (in *installation) assemble(ctx context.Context, state *tfstate.Backend, remote *hosted.Forge, ext Extension) (*portal.Portal, *reconcile.Worker, error) {
	source := platform.NewSource(in.repo, ext.BuiltInState)
	if _, err := source.Main(); err != nil {
		return nil, nil, fmt.Errorf("read the platform repo at %s: %w", in.origin, err)
	}
	file, err := config.Load(in.Config)
	if err != nil {
		return nil, nil, err
	}
	if err := in.makeWorkDir(); err != nil {
		return nil, nil, err
	}
	engine, err := in.runner(ctx, filepath.Join(in.workDir(), "engine"), ext.Mirrors)
	if err != nil {
		return nil, nil, err
	}
	node, err := RandomOnce(filepath.Join(in.Data, "node.id"))
	if err != nil {
		return nil, nil, err
	}
	p := &portal.Portal{Store: in.store, Source: source, State: state, Keys: in.keys, Targets: file.Targets, Now: time.Now, Logger: in.log}
	if p.Forge, p.Embedded, err = in.forges(remote); err != nil {
		return nil, nil, err
	}
	worker := &reconcile.Worker{
		Store: in.store, Repo: in.repo, Source: source, Forge: p.Forge, Hosted: remote, Reviewer: p.Reviewer, Runner: engine, Keys: in.keys,
		Credentials: slices.Concat(ext.Credentials, file.Credentials), State: state, InitAdvice: ext.InitAdvice, Sandboxed: ext.BuiltInState,
		Prober: probe.Prober{Allowed: slices.Concat(ext.Prober.Allowed, file.Probed), Resolver: ext.Prober.Resolver},
		Node:   node, Now: time.Now, Log: in.log,
	}
	return p, worker, errors.Join(in.store.Recover(ctx, node), in.store.WakeDue(ctx))
}
