// Package sandbox gives the demo something to manage, inside its own process. All its servers are
// fakes, though real clients can talk to them: an S3 server that stores objects but acts on no
// lifecycle or versioning setting, a DNS responder, a table of quotas and Secrets that kubectl can read,
// and a PostgreSQL server that only checks passwords.
package sandbox

import (
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3bolt"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/infra/listen"
)

// Sandbox keeps its data and its ports across restarts.
type Sandbox struct {
	// token guards the control API, so that only the provider changes anything.
	token   string
	cipher  cipher.AEAD
	db      *bolt.DB
	objects *bolt.DB
	s3      gofakes3.Backend

	control, storage, cluster, postgres, dnsTCP net.Listener
	dnsUDP                                      net.PacketConn
}

// Open opens the sandbox in dir and takes its ports. Run serves on them, and releases everything.
func Open(ctx context.Context, dir, token string, log *slog.Logger) (s *Sandbox, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s = &Sandbox{token: token}
	s.cipher, err = newCipher(token)
	if err != nil {
		return nil, fmt.Errorf("open the sandbox: %w", err)
	}
	s.db, err = bolt.Open(filepath.Join(dir, "resources.db"), 0o600, nil)
	if err != nil {
		return nil, fmt.Errorf("open the sandbox: %w", err)
	}
	s.objects, err = bolt.Open(filepath.Join(dir, "objects.db"), 0o600, nil)
	if err != nil {
		return nil, fmt.Errorf("open the sandbox: %w", err)
	}
	s.s3 = s3bolt.New(s.objects)
	listeners := map[string]*net.Listener{
		"control": &s.control, "s3": &s.storage, "cluster": &s.cluster, "postgres": &s.postgres, "dns": &s.dnsTCP,
	}
	for name, field := range listeners {
		listener, moved, err := listen.Loopback(ctx, filepath.Join(dir, name+".port"))
		if err != nil {
			return nil, err
		}
		*field = listener
		if moved {
			log.WarnContext(ctx, "a sandbox port was taken, so endpoints published earlier are stale until their next apply", "server", name)
		}
	}
	s.dnsUDP, err = new(net.ListenConfig).ListenPacket(ctx, "udp", s.dnsTCP.Addr().String())
	return s, err
}

// ControlURL is where the provider reaches the sandbox.
func (s *Sandbox) ControlURL() string { return "http://" + s.control.Addr().String() }

// Run serves until ctx ends.
func (s *Sandbox) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	handlers := map[net.Listener]http.Handler{s.control: s.controlAPI(), s.storage: s.storageAPI(), s.cluster: s.clusterAPI()}
	for listener, handler := range handlers {
		group.Go(func() error { return listen.Serve(ctx, listener, handler) })
	}
	group.Go(func() error { return s.serveDNS(ctx) })
	group.Go(func() error { return s.servePostgres(ctx) })
	return errors.Join(group.Wait(), s.db.Close(), s.objects.Close())
}
