package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sutler-portal/sutler/app/infra/store"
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
	Role         string        `env:"SUTLER_ROLE" default:"both" help:"web, worker or both. Any but both needs PostgreSQL and an external forge."`
	Environments []string      `env:"SUTLER_ENVIRONMENTS" placeholder:"NAME" help:"Work only on these environments, with commas between them. The default is all."`
	LostAfter    time.Duration `env:"SUTLER_WORKER_LOST_AFTER" name:"worker-lost-after" default:"10m" help:"How long another worker may be silent before its applies count as interrupted."`
	Drain        time.Duration `env:"SUTLER_DRAIN" default:"20s" help:"How long a stopping server waits for running applies."`
	StopApplies  bool          `env:"SUTLER_STOP_APPLIES" help:"After the drain, ask applies to stop and wait two more minutes. For containers, where nothing outlives the server."`
}

// stopPatience is how long an apply that has been asked to stop gets to save its state.
const stopPatience = 2 * time.Minute

func (s *ServerSettings) cleanNode() error {
	n := &s.Node
	n.Role = cmp.Or(strings.ToLower(strings.TrimSpace(n.Role)), bothRoles)
	n.Environments = strings.FieldsFunc(strings.ToLower(strings.Join(n.Environments, ",")), func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) })
	n.Environments = slices.Compact(slices.Sorted(slices.Values(n.Environments)))
	switch replica := n.Role != bothRoles || len(n.Environments) > 0; {
	case !slices.Contains([]string{bothRoles, webRole, workerRole}, n.Role):
		return fmt.Errorf("--role is %q, and has to be web, worker or both", n.Role)
	case n.Role == webRole && len(n.Environments) > 0:
		return errors.New("--environments limits a worker, and a web node serves them all; leave it out here")
	case n.LostAfter < store.ClaimLife:
		return fmt.Errorf("--worker-lost-after must be %s or more, or a worker that is only busy would count as lost", store.ClaimLife)
	case n.Drain < 0:
		return errors.New("--drain cannot be negative")
	case replica && s.DatabaseURL == "":
		return errors.New("--role and --environments are for replicas, which cannot share SQLite; set SUTLER_DATABASE_URL")
	case replica && !s.Forge.Hosted():
		return errors.New("--role and --environments are for replicas, which cannot share the embedded forge; set SUTLER_FORGE")
	case replica && s.SecretKeyFile == "":
		return errors.New("replicas need one secret key between them; name it with SUTLER_SECRET_KEY_FILE")
	case replica && s.BaseURL == "":
		return errors.New("replicas need --base-url, for their links to lead to the same portal")
	}
	return nil
}

func (s Settings) nodeFile() string { return filepath.Join(s.Data, "node.id") }

// node is this process among those that share the database.
type node struct {
	store *store.Store
	log   *slog.Logger
	// recorded is what the database was last told.
	recorded atomic.Pointer[store.Node]
}

// describeNode is what this process will be, on the forge at url or, for "", the embedded one.
func (s ServerSettings) describeNode(url string) (store.Node, error) {
	id, err := RandomOnce(s.nodeFile())
	host, hostErr := os.Hostname()
	return store.Node{
		ID: id, Host: host, Boot: rand.Text(), Version: version.String(), Web: s.Node.Role != workerRole, Works: s.Node.Role != webRole,
		Environments: s.Node.Environments, Forge: cmp.Or(url, "the embedded forge of node "+id), Steady: time.Now(), Seen: time.Now(),
	}, errors.Join(err, hostErr)
}

// join refuses to run beside a node that has another repo. Each embedded forge is one.
func (in *installation) join(ctx context.Context, self store.Node, settle func() error) (*node, error) {
	n := &node{store: in.store, log: in.log}
	n.recorded.Store(&self)
	return n, in.store.Exclusively(ctx, "join", func(ctx context.Context) error {
		others, err := in.store.Nodes(ctx)
		for _, other := range others {
			if other.ID != self.ID && other.Up(time.Now()) && !strings.EqualFold(other.Forge, self.Forge) {
				return fmt.Errorf("a server on %s uses this database with %s. Replicas need the same external forge; stop that server, or set SUTLER_FORGE on all of them", other.Host, other.Forge)
			}
		}
		if err == nil {
			err = settle()
		}
		if err != nil {
			return err
		}
		self.Seen = time.Now()
		return in.store.Join(ctx, self)
	})
}

func (n *node) self() store.Node { return *n.recorded.Load() }

// beat goes on until ctx ends, and says that the node is leaving once stopping is closed.
func (n *node) beat(ctx context.Context, stopping <-chan struct{}) error {
	for self := n.self(); stopping != nil || ctx.Err() == nil; {
		select {
		case <-stopping:
			self.Leaving, stopping = true, nil
		case <-time.After(store.ClaimLife / 4):
		case <-ctx.Done():
			continue
		}
		if self.Seen = time.Now(); !n.self().Heard(self.Seen) {
			self.Steady = self.Seen
		}
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.ClaimLife/4)
		err := n.store.Beat(brief, self)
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
