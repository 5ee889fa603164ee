package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
)

// Node is a server with a data directory of its own. The JSON names are a stored format.
type Node struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	// Boot is new for each process.
	Boot    string `json:"boot"`
	Version string `json:"version"`
	// Web is true if it serves the portal, and Works if it is a worker.
	Web   bool `json:"web,omitempty"`
	Works bool `json:"works,omitempty"`
	// Environments are the only ones that it works on, sorted. None means all.
	Environments []string `json:"environments,omitempty"`
	// Forge is the repo's URL, or names the node that has the embedded forge.
	Forge string `json:"forge"`
	// ConnectedSince is since when it has reached the database without a break.
	ConnectedSince time.Time `json:"steady"`
	// Seen is the time of its last heartbeat.
	Seen time.Time `json:"seen"`
	// Leaving is true once it has been told to stop.
	Leaving bool `json:"leaving,omitempty"`
}

// Serves reports whether the node works on that environment.
func (n Node) Serves(environment string) bool {
	return n.Works && (len(n.Environments) == 0 || slices.Contains(n.Environments, environment))
}

// covers reports whether --environments leaves that environment to the node.
func (n Node) covers(environment string) bool {
	return environment == anyEnvironment || len(n.Environments) == 0 || slices.Contains(n.Environments, environment)
}

// Alive reports whether the node's heartbeat is recent.
func (n Node) Alive(now time.Time) bool { return now.Sub(n.Seen) < ClaimLife }

// Up reports whether the node takes new work.
func (n Node) Up(now time.Time) bool { return n.Alive(now) && !n.Leaving }

// ErrReplaced means that a later process has joined as the same node.
var ErrReplaced = errors.New("another server has started with the same node.id; a data directory must not be copied or shared")

// Join records that this process is now that node.
func (s *Store) Join(ctx context.Context, n Node) error {
	s.node = n.ID
	_, err := s.write.ExecContext(ctx, `
		INSERT INTO nodes (id, boot, seen_at, facts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET boot = excluded.boot, seen_at = excluded.seen_at, facts = excluded.facts`,
		n.ID, n.Boot, n.Seen.UnixMilli(), document{n})
	return wrap(err, "join as node %s", n.ID)
}

// NodeHeartbeat records the node's heartbeat. After ErrReplaced or ErrNewer, its process has to stop.
func (s *Store) NodeHeartbeat(ctx context.Context, n Node) error {
	var schema int64
	err := s.write.QueryRowContext(ctx, `
		INSERT INTO nodes (id, boot, seen_at, facts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, facts = excluded.facts WHERE nodes.boot = excluded.boot
		RETURNING (SELECT MAX(version_id) FROM goose_db_version)`, n.ID, n.Boot, n.Seen.UnixMilli(), document{n}).Scan(&schema)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrReplaced
	}
	if err != nil {
		return wrap(err, "record the heartbeat")
	}
	if schema > s.schema {
		return errNewer(schema, s.schema)
	}
	return nil
}

// Nodes lists every node that has not been forgotten.
func (s *Store) Nodes(ctx context.Context) ([]Node, error) {
	list, err := listNodes(ctx, s.read)
	return list, wrap(err, "list the nodes")
}

func listNodes(ctx context.Context, q querier) ([]Node, error) {
	return collect(ctx, q, scanJSON[Node], `SELECT facts FROM nodes ORDER BY id`)
}

// ForgetNodes drops the nodes that have been silent since then, and the wake-ups of chores that only they would have taken.
func (s *Store) ForgetNodes(ctx context.Context, since time.Time) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		ids, err := collect(ctx, tx, scanOne[string], `DELETE FROM nodes WHERE seen_at < $1 RETURNING id`, since.UnixMilli())
		if err != nil {
			return err
		}
		for _, id := range ids {
			const mostAtOnce = 10_000 // River's limit.
			left := river.NewJobDeleteManyParams().Queues(Node{ID: id}.choreQueue()).First(mostAtOnce)
			if _, err := s.inserter.JobDeleteManyTx(ctx, tx, left); err != nil {
				return err
			}
		}
		return nil
	}), "forget silent nodes")
}
