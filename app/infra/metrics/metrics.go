// Package metrics tells operators what Sutler does: to Prometheus, and event by event in the log.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/version"
)

// Sources are what the gauges are read from, at each scrape.
type Sources struct {
	Store *store.Store
	// Environments lists those in sutler.hcl.
	Environments func() []string
	// Pools lists the totals of the capacities, apart from those of single teams.
	Pools       func(context.Context) ([]Pool, error)
	ForgeErrors func() uint64
	FreeBytes   func() uint64
	Now         func() time.Time
}

// Metrics serves /metrics, and is a store.Observer. Its counters are of this process alone. No label holds a team, a name or a person.
type Metrics struct {
	sources            Sources
	log                *slog.Logger
	registry           *prometheus.Registry
	runs, reviews      *prometheus.HistogramVec
	outcomes, failures *prometheus.CounterVec
}

var (
	outcomes = []request.Phase{request.Done, request.Failed, request.Interrupted, request.Held, request.Rejected, request.Cancelled}
	steps    = []request.Step{
		request.Resolve, request.Propose, request.MakePlan, request.TakeLane, request.Land, request.Follow, request.Publish,
		request.Unlock, request.Report,
	}
)

// New registers every metric.
func New(sources Sources, log *slog.Logger) *Metrics {
	m := &Metrics{sources: sources, log: log, registry: prometheus.NewRegistry()}
	m.registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		&databaseGauges{Sources: sources, log: log},
	)
	with := promauto.With(m.registry)
	m.runs = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "sutler_run_duration_seconds", Help: "How long the engine's runs took.",
		Buckets: []float64{0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 7200},
	}, []string{"environment", "purpose", "result"})
	m.reviews = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "sutler_review_duration_seconds", Help: "How long each stay in review took.",
		Buckets: []float64{60, 300, 900, 1800, 3600, 4 * 3600, 8 * 3600, 86400, 3 * 86400, 7 * 86400},
	}, []string{"environment"})
	m.outcomes = with.NewCounterVec(prometheus.CounterOpts{
		Name: "sutler_request_outcomes_total", Help: "Times that a request ended or stopped.",
	}, []string{"environment", "outcome"})
	m.failures = with.NewCounterVec(prometheus.CounterOpts{
		Name: "sutler_step_errors_total", Help: "Steps that failed and are tried again.",
	}, []string{"step"})
	with.NewCounterFunc(prometheus.CounterOpts{
		Name: "sutler_forge_errors_total", Help: "Calls to the forge that got no answer, or 401, 429 or 5xx.",
	}, func() float64 { return float64(sources.ForgeErrors()) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "sutler_work_dir_free_bytes", Help: "Room on the work directory's disk."},
		func() float64 { return float64(sources.FreeBytes()) })
	with.NewGauge(prometheus.GaugeOpts{
		Name: "sutler_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	return m
}

// ServeHTTP answers a scrape. It first creates the known series at zero, since Prometheus's increase() misses a series' first value.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, step := range steps {
		m.failures.WithLabelValues(string(step))
	}
	for _, environment := range m.sources.Environments() {
		m.reviews.WithLabelValues(environment)
		for _, purpose := range []store.RunPurpose{store.PlanRun, store.FinalPlanRun, store.ApplyRun} {
			m.runs.WithLabelValues(environment, string(purpose), string(request.Succeeded))
		}
		for _, outcome := range outcomes {
			m.outcomes.WithLabelValues(environment, string(outcome))
		}
	}
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// StepFailed counts a step that will be tried again.
func (m *Metrics) StepFailed(step request.Step) { m.failures.WithLabelValues(string(step)).Inc() }

// Saved implements store.Observer. People's own words stay out of the log.
func (m *Metrics) Saved(ctx context.Context, r *request.Request, before request.PhaseEntry, news []request.Event) {
	environment, phase := r.Resource.Environment, r.Phase()
	for _, event := range news {
		level := slog.LevelInfo
		attrs := append(logAttrs(r), "event", event.Kind, "revision", event.Revision, "phase", phase, "actor", event.By.ID)
		if apply := r.Current.Apply; apply != nil {
			attrs = append(attrs, "run", apply.Run)
		}
		if event.Kind == request.EventFailed || event.Kind == request.EventInterrupted {
			level = slog.LevelWarn
		}
		m.log.Log(ctx, level, "request "+strings.ReplaceAll(string(event.Kind), "_", " "), attrs...)
	}
	if !slices.ContainsFunc(news, func(event request.Event) bool { return event.Moves }) {
		return
	}
	if before.Phase == request.InReview && phase != request.InReview {
		m.reviews.WithLabelValues(environment).Observe(r.PhaseEntry.Since.Sub(before.Since).Seconds())
	}
	if slices.Contains(outcomes, phase) {
		m.outcomes.WithLabelValues(environment, string(phase)).Inc()
	}
}

// RunEnded implements store.Observer.
func (m *Metrics) RunEnded(ctx context.Context, r *request.Request, run store.Run) {
	took := run.Ended.Sub(run.Started).Seconds()
	m.runs.WithLabelValues(r.Resource.Environment, string(run.Purpose), string(run.Result)).Observe(took)
	m.log.InfoContext(ctx, "run ended", append(logAttrs(r), "run", run.ID, "purpose", run.Purpose, "result", run.Result, "seconds", took)...)
}

func logAttrs(r *request.Request) []any {
	return []any{"request", r.ID, "environment", r.Resource.Environment, "resource", r.Resource.String()}
}
