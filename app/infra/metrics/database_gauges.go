package metrics

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// databaseGauges collects the gauges that are read from the database, and so are the same on every node.
type databaseGauges struct {
	Sources
	log *slog.Logger

	mu sync.Mutex
	// last holds the gauges as they were read at readAt.
	last   []prometheus.Collector
	readAt time.Time
}

// Describe sends nothing, since most gauges are left out while the database is down.
func (*databaseGauges) Describe(chan<- *prometheus.Desc) {}

// Collect sends the gauges. It reads the database at most once a second, however many scrapes there are.
func (s *databaseGauges) Collect(out chan<- prometheus.Metric) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.readAt) > time.Second {
		s.refresh()
	}
	for _, g := range s.last {
		g.Collect(out)
	}
}

func (s *databaseGauges) refresh() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	up := gauge("sutler_database_up", "1 if this node could read the database.")
	gauges, err := s.read(ctx)
	if err != nil {
		up.WithLabelValues().Set(0)
		s.log.WarnContext(ctx, "metrics could not be read from the database", "error", err)
	} else {
		up.WithLabelValues().Set(1)
	}
	gauges = append(gauges, up)
	s.last, s.readAt = gauges, time.Now()
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

func (s *databaseGauges) read(ctx context.Context) ([]prometheus.Collector, error) {
	unfinished, err := s.Store.Unfinished(ctx)
	if err != nil {
		return nil, err
	}
	failing, err := s.Store.DriftedOrUnhealthy(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := s.Store.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	backedUp, err := s.Store.LastBackup(ctx)
	if err != nil {
		return nil, err
	}
	pools, err := s.Pools(ctx)
	if err != nil {
		return nil, err
	}
	backup := gauge("sutler_last_backup_timestamp_seconds", "When sutler backup last succeeded, or 0.")
	backup.WithLabelValues().Set(float64(max(backedUp.Unix(), 0)))
	gauges := slices.Concat(s.requests(unfinished), s.checks(failing), capacityGauges(pools))
	return append(gauges, s.workers(nodes), backup), nil
}

func (s *databaseGauges) checks(failing []store.Checked) []prometheus.Collector {
	drifted := gauge("sutler_drifted_resources", "Resources whose last check found drift.", "environment")
	unhealthy := gauge("sutler_unhealthy_resources", "Resources whose last probe failed.", "environment")
	for _, environment := range s.Environments() {
		drifted.WithLabelValues(environment)
		unhealthy.WithLabelValues(environment)
	}
	for _, c := range failing {
		if len(c.Drift.Changes) > 0 {
			drifted.WithLabelValues(c.ID.Environment).Inc()
		}
		if c.Health.Known && c.Health.Failures > 0 {
			unhealthy.WithLabelValues(c.ID.Environment).Inc()
		}
	}
	return []prometheus.Collector{drifted, unhealthy}
}

func (s *databaseGauges) workers(nodes []store.Node) prometheus.Collector {
	workers := gauge("sutler_workers", "Nodes that take work.", "environment")
	for _, environment := range s.Environments() {
		serving := workers.WithLabelValues(environment)
		for _, n := range nodes {
			if n.Up(s.Now()) && n.Serves(environment) {
				serving.Inc()
			}
		}
	}
	return workers
}

func (s *databaseGauges) requests(unfinished []store.Unfinished) []prometheus.Collector {
	open := gauge("sutler_open_requests", "Open requests.", "environment", "phase")
	waits := gauge("sutler_longest_wait_seconds",
		"The longest that an open request has waited, apart from freezes and grace periods.", "environment", "turn")
	depth := gauge("sutler_queue_depth", "Requests with a step to do that no worker has.", "environment", "queue")
	for _, environment := range s.Environments() {
		for _, phase := range request.OpenPhases() {
			open.WithLabelValues(environment, string(phase))
		}
		for _, turn := range []request.Turn{request.TeamsTurn, request.ReviewersTurn, request.SutlersTurn} {
			waits.WithLabelValues(environment, string(turn))
		}
		for _, queue := range []store.Queue{store.Plans, store.Applies, store.Reports} {
			depth.WithLabelValues(environment, string(queue))
		}
	}
	longest := map[[2]string]float64{}
	for _, r := range unfinished {
		environment := r.Resource.Environment
		paused := r.Current.Pause != nil && r.Current.Pause.Until.After(s.Now())
		if step := r.Next(); step != request.Wait && !r.Claimed && !paused {
			depth.WithLabelValues(environment, string(store.QueueOf(step))).Inc()
		}
		if r.Closed != nil {
			continue
		}
		open.WithLabelValues(environment, string(r.Phase())).Inc()
		if !paused {
			key := [2]string{environment, string(r.Turn())}
			longest[key] = max(longest[key], s.Now().Sub(r.WaitingSince()).Seconds())
			waits.WithLabelValues(key[:]...).Set(longest[key])
		}
	}
	return []prometheus.Collector{open, waits, depth}
}
