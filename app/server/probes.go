package server

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/metrics"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/reconcile"
)

// Probes answer the machines that watch a node.
type Probes struct {
	stopping <-chan struct{}
	// checks are keyed by what to say if they fail. The cause goes only to the log, since anyone can ask.
	checks  map[string]func(context.Context) error
	metrics http.Handler
	token   string
	log     *slog.Logger
}

var probePaths = []string{"/healthz", "/readyz", "/metrics"}

// probes also has the store and the worker report to the metrics.
func (s *Server) probes(ctx context.Context, p *parts, worker *reconcile.Worker) *Probes {
	sources := metrics.Sources{
		Store: p.Store, Now: p.ext.Now, ForgeErrors: func() uint64 { return 0 },
		FreeBytes: func() uint64 { free, _ := runner.Room(s.settings.EngineDir()); return free },
		Pools:     p.sharedPools,
		Environments: func() []string {
			if main, err := p.source.Main(); err == nil {
				return environmentsOf(main)
			}
			return nil
		},
	}
	if p.hosted != nil {
		sources.ForgeErrors = p.hosted.Failures.Load
	}
	m := metrics.New(sources, s.log)
	p.Store.Observer, worker.StepFailed = m, m.StepFailed
	checks := map[string]func(context.Context) error{
		"the database does not answer": p.Store.Ping,
		"the database takes no writes": func(context.Context) error {
			if !p.node.self().Alive(p.ext.Now()) {
				return errors.New("no heartbeat gets through")
			}
			return nil
		},
		"the platform repo cannot be read": func(context.Context) error {
			_, err := p.source.Main()
			return err
		},
		"the disk is nearly full": func(context.Context) error {
			return errors.Join(runner.CheckRoom(s.settings.Data), runner.CheckRoom(s.settings.EngineDir()))
		},
	}
	return &Probes{stopping: ctx.Done(), metrics: m, token: strings.TrimSpace(s.settings.MetricsToken), log: s.log, checks: checks}
}

// only is all that a worker serves.
func (p *Probes) only(g *httpguard.Guard) http.Handler { return g.Protect(p.router()) }

func (p *Probes) router() *echo.Echo {
	e := echo.New()
	methods := []string{http.MethodGet, http.MethodHead}
	e.Match(methods, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(methods, "/readyz", func(c echo.Context) error {
		if faults := p.faults(c.Request().Context()); len(faults) > 0 {
			return c.String(http.StatusServiceUnavailable, "not ready: "+strings.Join(faults, "; ")+"\n")
		}
		return c.String(http.StatusOK, "ok\n")
	})
	e.GET("/metrics", func(c echo.Context) error {
		if !p.mayReadMetrics(c.Request()) {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return c.String(http.StatusUnauthorized, "Send SUTLER_METRICS_TOKEN as a bearer token.\n")
		}
		p.metrics.ServeHTTP(c.Response(), c.Request())
		return nil
	})
	return e
}

func (p *Probes) mayReadMetrics(r *http.Request) bool {
	if p.token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(p.token)) == 1
}

// faults lists why the node is not ready.
// It leaves out the forge and the identity provider. They are down for every node at once, and pages and outputs work without them.
func (p *Probes) faults(ctx context.Context) (faults []string) {
	select {
	case <-p.stopping:
		return []string{"it is stopping"}
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for _, fault := range slices.Sorted(maps.Keys(p.checks)) {
		if err := p.checks[fault](ctx); err != nil {
			p.log.ErrorContext(ctx, "not ready: "+fault, "error", err)
			faults = append(faults, fault)
		}
	}
	return faults
}
