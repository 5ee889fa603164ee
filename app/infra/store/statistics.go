package store

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// CountOpen counts the open requests by phase.
func (s *Store) CountOpen(ctx context.Context) (map[request.Phase]int, error) {
	counts := map[request.Phase]int{}
	_, err := collect(ctx, s.read, func(row scanner) (phase request.Phase, err error) {
		var n int
		err = row.Scan(&phase, &n)
		counts[phase] = n
		return phase, err
	}, `SELECT phase, COUNT(*) FROM requests WHERE is_open = 1 GROUP BY phase`)
	return counts, wrap(err, "count open requests")
}

// Completion is when a request was done, and how long after it was submitted.
type Completion struct {
	At   time.Time
	Took time.Duration
}

// Completions lists the requests that were done since then, the quickest first.
func (s *Store) Completions(ctx context.Context, since time.Time) ([]Completion, error) {
	list, err := collect(ctx, s.read, func(row scanner) (c Completion, err error) {
		var took int64
		err = row.Scan(millis{&c.At}, &took)
		c.Took = time.Duration(took) * time.Millisecond
		return c, err
	}, `SELECT closed_at, closed_at - created_at FROM requests WHERE phase = $1 AND closed_at >= $2 ORDER BY 2`,
		request.Done, since.UnixMilli())
	return list, wrap(err, "list completed requests")
}

// Failures lists the moments since then at which a fault stopped a request.
func (s *Store) Failures(ctx context.Context, since time.Time) ([]time.Time, error) {
	list, err := collect(ctx, s.read, func(row scanner) (at time.Time, err error) {
		err = row.Scan(millis{&at})
		return at, err
	}, `SELECT at FROM notices WHERE topic = $1 AND at >= $2`, request.TopicFailed, since.UnixMilli())
	return list, wrap(err, "list failures")
}

// Unfinished is a request that is open, or is closed and has yet to be reported on.
type Unfinished struct {
	request.Request
	// Claimed is true while a worker has it.
	Claimed bool
}

// Unfinished lists every such request.
func (s *Store) Unfinished(ctx context.Context) ([]Unfinished, error) {
	list, err := collect(ctx, s.read, func(row scanner) (u Unfinished, err error) {
		err = row.Scan(document{&u.Request}, &u.Claimed)
		return u, err
	}, `SELECT facts, claim_until > $1 FROM requests WHERE is_open = 1
		UNION ALL SELECT facts, claim_until > $1 FROM requests WHERE due_at IS NOT NULL AND is_open = 0`, s.now().UnixMilli())
	return list, wrap(err, "list unfinished requests")
}

// DriftedOrUnhealthy lists the resources whose last drift check found drift, or whose last probe failed.
func (s *Store) DriftedOrUnhealthy(ctx context.Context) ([]Checked, error) {
	list, err := collect(ctx, s.read, scanChecked,
		`SELECT `+checkedColumns+` FROM resources WHERE drift LIKE '%"changes":%' OR health LIKE '%"failures":%'`)
	return list, wrap(err, "list ailing resources")
}
