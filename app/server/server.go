// Package server wires a running Sutler together from its settings: the listeners, the portal, the worker and the monitors.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
)

// Serve runs the plain portal until ctx ends, and tells out where it is.
func Serve(ctx context.Context, settings Settings, out io.Writer, log *slog.Logger, options ...Option) error {
	if !settings.OIDC.Given() {
		return errors.New("single sign-on is not set up, so nobody could sign in. " +
			"Set SUTLER_OIDC_ISSUER, SUTLER_OIDC_CLIENT_ID and SUTLER_OIDC_CLIENT_SECRET, as docs/getting-started.md shows. " +
			"To try Sutler without them, run `sutler demo`")
	}
	server, err := New(settings, log)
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
	}.With(options))
	return errors.Join(err, server.Close())
}

// Server is a data directory that this process has to itself.
type Server struct {
	settings Settings
	lock     *flock.Flock
	log      *slog.Logger
}

// New takes the data directory. Close gives it up.
func New(settings Settings, log *slog.Logger) (*Server, error) {
	if err := settings.Clean(); err != nil {
		return nil, err
	}
	if _, err := os.Stat(settings.RepoDir()); err == nil && settings.Repo != "" {
		log.Warn("resuming with the platform repo that the data directory already has; --repo is read only on the first start",
			"repo", settings.RepoDir())
	}
	lock, err := settings.LockDataDir()
	if err != nil {
		return nil, err
	}
	return &Server{settings: settings, lock: lock, log: log}, nil
}

// Close gives up the data directory.
func (s *Server) Close() error { return s.lock.Close() }

// Run serves until ctx ends, and then drains. Applies that are still running go on by themselves, and the next Run
// records their result.
func (s *Server) Run(ctx context.Context, ext Extension) (err error) {
	heedMemoryCap()
	if ext.Now == nil {
		ext.Now = time.Now
	}
	public, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.Listen)
	if err != nil {
		return fmt.Errorf("%w. Choose another address with --listen", err)
	}
	defer func() { _ = public.Close() }()
	guard, err := s.newGuard(public.Addr().String())
	if err != nil {
		return err
	}
	sso, err := s.newIdentityProvider(ctx, guard, ext.Now)
	if err != nil {
		return err
	}
	// State has a listener of its own, which no proxy exposes and an apply finds again after a restart.
	private, _, err := listen.Loopback(ctx, filepath.Join(s.settings.Data, "state.port"))
	if err != nil {
		return err
	}
	defer func() { _ = private.Close() }()
	p, err := s.open(ctx, ext)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	p.guard, p.sso = guard, sso
	p.state = &tfstate.Backend{Store: p.Store, Keys: p.Keys, Log: s.log, URL: "http://" + private.Addr().String() + "/state"}
	return s.serve(ctx, p, public, private)
}

func (s *Server) serve(ctx context.Context, p *parts, public, private net.Listener) error {
	self := p.node.self()
	leave := func(cause error) error {
		self.Leaving = true
		return errors.Join(cause, p.Store.NodeHeartbeat(ctx, self))
	}
	if err := p.load(ctx); err != nil {
		return leave(err)
	}
	group, ctx := errgroup.WithContext(ctx)
	p.users = s.newDirectory(p)
	m, err := s.newMachine(ctx, p)
	if err != nil {
		return leave(err)
	}
	front := newPortal(p, m)
	probes := s.probes(ctx, p, m.worker)
	routes := probes.only(p.guard)
	if self.Web {
		var pages web.Extension
		if p.ext.Accounts != nil {
			pages = p.ext.Accounts(front)
		}
		routes, _ = Routes(front, p.guard, pages, m.hook, probes, s.log)
	}

	// These last through the drain: an apply needs its state, and people its page.
	lasting, drained := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return listen.Serve(lasting, private, p.state) })
	group.Go(func() error { return listen.Serve(lasting, public, routes) })
	group.Go(func() error { return p.node.beat(lasting, p.ext.period(store.ClaimLife/4), ctx.Done()) })
	group.Go(func() error {
		defer drained()
		return m.run(ctx, front)
	})
	group.Go(func() error {
		s.log.InfoContext(ctx, "started",
			"version", self.Version, "node", self.ID, "role", s.settings.Node.Role, "environments", self.Environments)
		return p.ext.Ready(ctx, front, p.guard.BaseURL)
	})
	return group.Wait()
}

// newGuard sets up what stands between the network and the portal, and notes the base URL for the maintenance commands.
func (s *Server) newGuard(listening string) (*httpguard.Guard, error) {
	baseURL, err := s.settings.PublicURL(listening)
	if err != nil {
		return nil, err
	}
	guard, err := httpguard.New(s.settings.Gate, baseURL)
	if err != nil {
		return nil, err
	}
	if noted, _ := os.ReadFile(s.settings.BaseURLFile()); string(noted) == baseURL+"\n" {
		return guard, nil // A server whose disk is full can still start.
	}
	return guard, os.WriteFile(s.settings.BaseURLFile(), []byte(baseURL+"\n"), 0o600)
}

// newIdentityProvider returns nil if none is configured. One that does not answer yet is only warned of.
func (s *Server) newIdentityProvider(ctx context.Context, guard *httpguard.Guard, now func() time.Time) (*oidc.Provider, error) {
	if !s.settings.OIDC.Given() {
		return nil, nil
	}
	if !guard.Secure() && !listen.IsLoopback(strings.TrimPrefix(guard.BaseURL, "http://")) {
		s.log.WarnContext(ctx, "the base URL is not https, so sign-ins and tokens are sent over the network without encryption")
	}
	sso, err := oidc.New(s.settings.OIDC, guard.BaseURL+web.CallbackPath, now)
	if err != nil {
		return nil, err
	}
	err = sso.Discover(ctx)
	if errors.Is(err, oidc.ErrWrongIssuer) {
		return nil, err
	}
	if err != nil {
		s.log.WarnContext(ctx, "nobody can sign in until the identity provider answers; check SUTLER_OIDC_ISSUER", "error", err)
	}
	return sso, nil
}
