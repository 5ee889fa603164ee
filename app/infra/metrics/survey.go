package metrics

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// survey reads the gauges that are in the database, and so the same on every node.
type survey struct {
	Sources
	log *slog.Logger

	mu   sync.Mutex
	last []prometheus.Collector
	at   time.Time
}

// Describe sends nothing, since most gauges are left out while the database is down.
func (*survey) Describe(chan<- *prometheus.Desc) {}

// Collect reads at most once a second, however many ask.
func (s *survey) Collect(out chan<- prometheus.Metric) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.at) > time.Second {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		up := gauge("sutler_database_up", "1 if this node could read the database.")
		gauges, err := s.read(ctx)
		if up.WithLabelValues().Set(1); err != nil {
			up.WithLabelValues().Set(0)
			s.log.WarnContext(ctx, "metrics could not be read from the database", "error", err)
		}
		gauges = append(gauges, up)
		s.last, s.at = gauges, time.Now()
	}
	for _, g := range s.last {
		g.Collect(out)
	}
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

func (s *survey) read(ctx context.Context) ([]prometheus.Collector, error) {
	unfinished, err := s.Store.Unfinished(ctx)
	ailing, ailingErr := s.Store.Ailing(ctx)
	nodes, nodesErr := s.Store.Nodes(ctx)
	backedUp, backupErr := s.Store.LastBackup(ctx)
	if err := errors.Join(err, ailingErr, nodesErr, backupErr); err != nil {
		return nil, err
	}
	drifted := gauge("sutler_drifted_resources", "Resources whose last check found drift.", "environment")
	unhealthy := gauge("sutler_unhealthy_resources", "Resources whose last probe failed.", "environment")
	workers := gauge("sutler_workers", "Nodes that take work.", "environment")
	backup := gauge("sutler_last_backup_timestamp_seconds", "When sutler backup last succeeded, or 0.")
	backup.WithLabelValues().Set(float64(max(backedUp.Unix(), 0)))
	for _, environment := range s.Environments() {
		drifted.WithLabelValues(environment)
		unhealthy.WithLabelValues(environment)
		serving := workers.WithLabelValues(environment)
		for _, n := range nodes {
			if n.Up(s.Now()) && n.Serves(environment) {
				serving.Inc()
			}
		}
	}
	for _, c := range ailing {
		if len(c.Drift.Changes) > 0 {
			drifted.WithLabelValues(c.ID.Environment).Inc()
		}
		if c.Health.Known && c.Health.Failures > 0 {
			unhealthy.WithLabelValues(c.ID.Environment).Inc()
		}
	}
	return append(s.requests(unfinished), drifted, unhealthy, workers, backup), nil
}

func (s *survey) requests(unfinished []store.Unfinished) []prometheus.Collector {
	open := gauge("sutler_open_requests", "Open requests.", "environment", "phase")
	waits := gauge("sutler_longest_wait_seconds", "The longest that an open request has waited, apart from freezes and grace periods.", "environment", "turn")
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
		environment, paused := r.Resource.Environment, r.Current.Pause != nil && r.Current.Pause.Until.After(s.Now())
		if step := r.Next(); step != request.Wait && !r.Claimed && !paused {
			depth.WithLabelValues(environment, string(store.QueueOf(step))).Inc()
		}
		if r.Closed != nil {
			continue
		}
		open.WithLabelValues(environment, string(r.Phase())).Inc()
		if key := [2]string{environment, string(r.Turn())}; !paused {
			longest[key] = max(longest[key], s.Now().Sub(r.WaitingSince()).Seconds())
			waits.WithLabelValues(key[:]...).Set(longest[key])
		}
	}
	return []prometheus.Collector{open, waits, depth}
}
