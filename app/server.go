package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/forge/embedded"
	"github.com/sutler-portal/sutler/app/listen"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/app/tfstate"
	"github.com/sutler-portal/sutler/app/web"
)

// SuperviseCommand is the argument that makes the program call runner.Supervise.
const SuperviseCommand = "supervise"

// ServerSettings are the settings of a running portal.
type ServerSettings struct {
	Settings `embed:""`
	Listen   string `env:"SUTLER_LISTEN" default:"127.0.0.1:8080" help:"Address to listen on."`
	BaseURL  string `env:"SUTLER_BASE_URL" placeholder:"URL" help:"The portal's URL as people reach it. The default is the listen address."`
	Forge    string `env:"SUTLER_FORGE" default:"embedded" enum:"embedded" help:"Where the platform repo lives. This version has only the embedded forge."`
	Repo     string `env:"SUTLER_REPO" placeholder:"PATH" type:"path" help:"On the first start, fill the embedded forge from a copy of this git repo's HEAD."`
	Workers  int    `env:"SUTLER_WORKERS" default:"4" help:"How many plans run at once, and likewise applies."`
}

// Extension is how a command adds to the plain server.
type Extension struct {
	// Issuer names the identity provider whose users may sign in.
	Issuer      string
	Web         func(*portal.Portal) web.Extension
	Credentials config.Credentials
	Mirrors     []string
	InitAdvice  string
	// BuiltInState ignores the state backends that the repo configures.
	BuiltInState bool
	// Ready is called once the portal answers.
	Ready func(ctx context.Context, p *portal.Portal, baseURL string) error
}

// Serve runs the plain portal until ctx ends, and tells out where it is.
func Serve(ctx context.Context, settings ServerSettings, out io.Writer, log *slog.Logger) error {
	server, err := NewServer(settings, log)
	if err != nil {
		return err
	}
	err = server.Run(ctx, Extension{
		Web: func(*portal.Portal) web.Extension { return web.Extension{} },
		Ready: func(_ context.Context, _ *portal.Portal, url string) error {
			_, err := fmt.Fprintf(out, "Sutler is serving %s\nThis version has no single sign-on, so nobody can sign in; `sutler demo` has accounts.\n", url)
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
	if u, err := url.Parse(settings.BaseURL); settings.BaseURL != "" &&
		(err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "") {
		return nil, errors.New("the base URL must look like https://sutler.example.com, with no path")
	}
	if settings.Workers < 1 {
		return nil, errors.New("there must be at least one worker")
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
	// State has a listener of its own, which no proxy exposes and an apply finds again after a restart.
	private, _, err := listen.Loopback(ctx, filepath.Join(s.settings.Data, "state.port"))
	if err != nil {
		return err
	}
	defer func() { _ = private.Close() }()
	if err := s.settings.SeedRepo(s.settings.Repo); err != nil {
		return err
	}
	in, err := open(ctx, s.settings.Settings, s.log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()

	state := &tfstate.Backend{Store: in.store, Keys: in.keys, Log: s.log, URL: "http://" + private.Addr().String() + "/state"}
	p, worker, err := in.assemble(ctx, state, ext)
	if err != nil {
		return err
	}
	baseURL := strings.TrimSuffix(cmp.Or(s.settings.BaseURL, "http://"+public.Addr().String()), "/")

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return listen.Serve(ctx, private, state) })
	group.Go(func() error { return listen.Serve(ctx, public, in.routes(p, baseURL, ext.Web(p))) })
	group.Go(func() error {
		return in.store.RunJobs(ctx, store.Jobs{Advance: worker.Advance, Sweep: worker.Sweep, Workers: s.settings.Workers})
	})
	group.Go(func() error { return ext.Ready(ctx, p, baseURL) })
	return group.Wait()
}

// assemble builds the two use cases, and takes up whatever the last process left unfinished.
func (in *installation) assemble(ctx context.Context, state *tfstate.Backend, ext Extension) (*portal.Portal, *reconcile.Worker, error) {
	source := platform.NewSource(in.repo, ext.BuiltInState)
	if _, err := source.Main(); err != nil {
		return nil, nil, fmt.Errorf("read the platform repo at %s: %w", in.RepoDir(), err)
	}
	credentials, err := config.Load(in.Config)
	if err != nil {
		return nil, nil, err
	}
	engine, err := in.runner(ctx, filepath.Join(in.Data, "engine"), ext.Mirrors)
	if err != nil {
		return nil, nil, err
	}
	node, err := RandomOnce(filepath.Join(in.Data, "node.id"))
	if err != nil {
		return nil, nil, err
	}
	forge := embedded.New(in.repo, in.store, time.Now)
	worker := &reconcile.Worker{
		Store: in.store, Repo: in.repo, Source: source, Forge: forge, Runner: engine, Keys: in.keys,
		Credentials: slices.Concat(ext.Credentials, credentials), StateEnv: state.Env, InitAdvice: ext.InitAdvice,
		Node: node, Now: time.Now, Log: in.log,
	}
	p := &portal.Portal{Store: in.store, Source: source, Forge: forge, Keys: in.keys, Issuer: ext.Issuer, Now: time.Now}
	return p, worker, errors.Join(in.store.Recover(ctx, node), in.store.WakeDue(ctx))
}

func (in *installation) runner(ctx context.Context, dir string, mirrors []string) (*runner.Runner, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return runner.New(ctx, runner.Config{
		Engine: in.Engine, Dir: dir, Mirrors: slices.Concat(mirrors, in.mirrors()), Supervisor: []string{self, SuperviseCommand},
	})
}
