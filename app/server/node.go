package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/version"
)

// The roles of a node.
const (
	bothRoles  = "both"
	webRole    = "web"
	workerRole = "worker"
)

// NodeSettings say what this server does among others, and how it stops.
type NodeSettings struct {
	Role         string        `env:"SUTLER_ROLE" default:"both" help:"What this server does: web, worker or both. The roles web and worker need PostgreSQL and a git server."`
	Environments []string      `env:"SUTLER_ENVIRONMENTS" placeholder:"NAME" help:"Plan and apply only in these environments, separated by commas. The default is all."`
	LostAfter    time.Duration `env:"SUTLER_WORKER_LOST_AFTER" name:"worker-lost-after" default:"10m" help:"How long another worker may send no heartbeat before its applies are marked as interrupted."`
	Drain        time.Duration `env:"SUTLER_DRAIN" default:"20s" help:"How long a stopping server waits for running applies."`
	StopApplies  bool          `env:"SUTLER_STOP_APPLIES" help:"After --drain has passed, ask running applies to stop, and wait two more minutes. Use it in a container, where they would be killed with the server."`
}

// stopPatience is how long an apply that has been asked to stop gets to save its state.
const stopPatience = 2 * time.Minute

func (s *Settings) cleanNode() error {
	n := &s.Node
	n.Role = cmp.Or(strings.ToLower(strings.TrimSpace(n.Role)), bothRoles)
	isSeparator := func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) }
	n.Environments = strings.FieldsFunc(strings.ToLower(strings.Join(n.Environments, ",")), isSeparator)
	n.Environments = slices.Compact(slices.Sorted(slices.Values(n.Environments)))
	switch replica := n.Role != bothRoles || len(n.Environments) > 0; {
	case !slices.Contains([]string{bothRoles, webRole, workerRole}, n.Role):
		return fmt.Errorf("--role is %q, and has to be web, worker or both", n.Role)
	case n.Role == webRole && len(n.Environments) > 0:
		return errors.New("--environments is only for workers. A web node serves every environment, so leave it out here")
	case n.LostAfter < store.ClaimLife:
		return fmt.Errorf("--worker-lost-after must be %s or more, or a worker that is only busy would count as lost", store.ClaimLife)
	case n.Drain < 0:
		return errors.New("--drain cannot be negative")
	case replica && s.DatabaseURL == "":
		return errors.New("--role and --environments are for replicas, which cannot share SQLite. Set SUTLER_DATABASE_URL")
	case replica && !s.Forge.Hosted():
		return errors.New("--role and --environments are for replicas, which cannot share the embedded forge. Set SUTLER_FORGE")
	case replica && s.SecretKeyFile == "":
		return errors.New("all replicas need the same secret key. Set SUTLER_SECRET_KEY_FILE to its file")
	case replica && s.BaseURL == "":
		return errors.New("replicas need --base-url, so that their links lead to the same portal")
	}
	return nil
}

// node is this process among those that share the database.
type node struct {
	store *store.Store
	now   func() time.Time
	log   *slog.Logger
	// recorded is what the database was last told.
	recorded atomic.Pointer[store.Node]
}

// describeNode is what this process will be, on the forge at url or, for "", the embedded one.
func (s Settings) describeNode(url string, now time.Time) (store.Node, error) {
	id, err := installation.RandomOnce(s.NodeFile())
	if err != nil {
		return store.Node{}, err
	}
	host, err := os.Hostname()
	if err != nil {
		return store.Node{}, err
	}
	return store.Node{
		ID: id, Host: host, Boot: rand.Text(), Version: version.String(),
		Web: s.Node.Role != workerRole, Works: s.Node.Role != webRole, Environments: s.Node.Environments,
		Forge: cmp.Or(url, "the embedded forge of node "+id), ConnectedSince: now, Seen: now,
	}, nil
}

// join enters self among the nodes, once check has passed. It refuses to run beside a node that has another repo.
// Each embedded forge counts as a repo of its own.
func (n *node) join(ctx context.Context, self store.Node, check func() error) error {
	n.recorded.Store(&self)
	return n.store.WithMutex(ctx, "join", func(ctx context.Context) error {
		others, err := n.store.Nodes(ctx)
		if err != nil {
			return err
		}
		for _, other := range others {
			if other.ID != self.ID && other.Up(n.now()) && !strings.EqualFold(other.Forge, self.Forge) {
				return fmt.Errorf("a server on %s uses this database with %s. "+
					"Replicas need the same external forge. Stop that server, or set SUTLER_FORGE on all of them", other.Host, other.Forge)
			}
		}
		if err := check(); err != nil {
			return err
		}
		self.Seen = n.now()
		return n.store.Join(ctx, self)
	})
}

func (n *node) self() store.Node { return *n.recorded.Load() }

// beat writes the node's heartbeat every period until ctx ends. Once stopping is closed, it says that the node is leaving.
func (n *node) beat(ctx context.Context, period time.Duration, stopping <-chan struct{}) error {
	self := n.self()
	for stopping != nil || ctx.Err() == nil {
		select {
		case <-stopping:
			self.Leaving = true
			stopping = nil
		case <-time.After(period):
		case <-ctx.Done():
			continue // The others may still have to hear that it is leaving.
		}
		self.Seen = n.now()
		if !n.self().Alive(self.Seen) {
			self.ConnectedSince = self.Seen
		}
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.ClaimLife/4)
		err := n.store.NodeHeartbeat(brief, self)
		cancel()
		switch {
		case errors.Is(err, store.ErrReplaced), errors.Is(err, store.ErrNewer):
			return fmt.Errorf("this server may no longer use the database: %w", err)
		case err != nil:
			n.log.ErrorContext(ctx, "the database cannot be written to, and work waits", "error", err)
		default:
			n.recorded.Store(new(self))
		}
	}
	return nil
}
