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
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/monitor/dispatch"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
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
			if server.settings.Node.Role == workerRole {
				_, err := fmt.Fprintln(out, "Sutler is serving as a worker for", url)
				return err
			}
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
	if _, err := os.Stat(settings.RepoDir()); err == nil && settings.Repo != "" {
		log.Warn("resuming with the platform repo that the data directory already has; --repo is read only on the first start", "repo", settings.RepoDir())
	}
	lock, err := settings.takeDataDir()
	if err != nil {
		return nil, err
	}
	return &Server{settings: settings, lock: lock, log: log}, nil
}

// takeDataDir makes the data directory if need be, and keeps every other Sutler out of it.
func (s Settings) takeDataDir() (*flock.Flock, error) {
	if _, err := os.Stat(s.Data); errors.Is(err, fs.ErrNotExist) {
		// It may be inside a checkout of the platform repo, and it will hold the secret key.
		if err := errors.Join(os.MkdirAll(s.Data, 0o700), os.WriteFile(filepath.Join(s.Data, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(s.Data, "server.lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, errors.Join(fmt.Errorf("another Sutler is using %s; stop it, or choose another --data", s.Data), err)
	}
	return lock, nil
}

// Close gives up the data directory.
func (s *Server) Close() error { return s.lock.Close() }

// Run serves until ctx ends, and then drains. Applies that are still running go on by themselves, and the next Run
// records their result.
func (s *Server) Run(ctx context.Context, ext Extension) (err error) {
	heedMemoryCap()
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
	in, remote, n, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()

	state := &tfstate.Backend{Store: in.store, Keys: in.keys, Log: s.log, URL: "http://" + private.Addr().String() + "/state"}
	self := n.self()
	p, worker, err := in.assemble(ctx, self, state, remote, ext)
	if err != nil {
		self.Leaving = true
		return errors.Join(err, in.store.Beat(ctx, self))
	}
	p.SSO, p.Demo, p.Lifetimes = sso, ext.Accounts != nil, s.settings.Lifetimes
	group, ctx := errgroup.WithContext(ctx)
	worker.BaseURL, worker.LostAfter, worker.Stopping = entrance.BaseURL, s.settings.Node.LostAfter, ctx.Done()
	probes := s.probes(ctx, n, worker)

	routes := probes.only(entrance)
	if self.Web {
		watcher, hook := s.watch(worker)
		p.ForgeFailure, p.CatchUp = watcher.Failure, worker.CatchUp
		var pages web.Extension
		if p.Demo {
			pages = ext.Accounts(p)
		}
		routes, _ = Routes(p, entrance, pages, hook, probes, s.log)
		dispatcher := &dispatch.Dispatcher{Store: in.store, Targets: p.Targets, Audience: p.Audience, Mailbox: p.Mailbox, BaseURL: entrance.BaseURL, Log: s.log}
		group.Go(func() error { dispatcher.Run(ctx); return nil })
		group.Go(func() error { watcher.Run(ctx); return nil })
	}
	// These last through the drain: an apply needs its state, and people its page.
	lasting, drained := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return listen.Serve(lasting, private, state) })
	group.Go(func() error { return listen.Serve(lasting, public, routes) })
	group.Go(func() error { return n.beat(lasting, ctx.Done()) })
	group.Go(func() error { defer drained(); return s.work(ctx, self, worker) })
	group.Go(func() error {
		s.log.InfoContext(ctx, "started", "version", self.Version, "node", self.ID, "role", s.settings.Node.Role, "environments", self.Environments)
		return ext.Ready(ctx, p, entrance.BaseURL)
	})
	return group.Wait()
}

// work does what a worker does, if this is one, and returns once ctx has ended and that is drained.
func (s *Server) work(ctx context.Context, self store.Node, worker *reconcile.Worker) error {
	if !self.Works {
		<-ctx.Done()
		return nil
	}
	drain := s.settings.Node.Drain
	jobs := store.Jobs{Advance: worker.Advance, Workers: s.settings.Workers, Node: self, Drain: drain}
	if s.settings.Node.StopApplies {
		overdue := make(chan struct{})
		worker.Overdue, jobs.Drain = overdue, drain+stopPatience
		context.AfterFunc(ctx, func() { time.AfterFunc(drain, func() { close(overdue) }) })
	}
	context.AfterFunc(ctx, func() { s.log.InfoContext(ctx, "stopping, once running applies have ended", "drain", drain.String()) })
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return worker.Store.RunJobs(ctx, jobs) })
	group.Go(func() error { reconcile.Inspector{Worker: worker, Schedule: s.settings.Schedule}.Run(ctx); return nil })
	group.Go(func() error { reconcile.Janitor{Worker: worker, LogDays: s.settings.LogDays}.Run(ctx); return nil })
	return group.Wait()
}

// entrance sets up what stands between the network and the portal. The provider is nil if none is configured.
func (s *Server) entrance(ctx context.Context, listening string) (*httpguard.Guard, *oidc.Provider, error) {
	baseURL, err := s.settings.baseURL(listening)
	if err != nil {
		return nil, nil, err
	}
	g, err := httpguard.New(s.settings.Gate, baseURL)
	if noted, _ := os.ReadFile(s.settings.baseURLFile()); err == nil && string(noted) != baseURL+"\n" {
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
