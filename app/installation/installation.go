// Package installation opens what one Sutler keeps: its data directory, its database, its secret key and its repo.
// The server and the maintenance commands both start from here.
package installation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Installation is an open database, with the key and the repo that belong to it.
type Installation struct {
	Settings
	Store *store.Store
	Keys  *keys.Ring
	Repo  *gitrepo.Repo
	// Origin is what to give `git clone`.
	Origin string
}

// ErrMissing completes a sentence that starts with the data directory.
var ErrMissing = errors.New("holds no Sutler installation. Set --data or SUTLER_DATA to the data directory that the server uses")

// Attach opens an installation that a server has used, and migrates nothing. It works beside a running server.
func Attach(ctx context.Context, s Settings, log *slog.Logger) (*Installation, error) {
	url, _, err := s.LastForge()
	if err != nil {
		return nil, err
	}
	return s.open(ctx, url, store.Attach, time.Now, log)
}

// Open is for the server, and brings the database up to date. forgeURL is "" for the embedded forge.
func Open(ctx context.Context, s Settings, forgeURL string, now func() time.Time, log *slog.Logger) (*Installation, error) {
	return s.open(ctx, forgeURL, store.Open, now, log)
}

// Close closes the database.
func (in *Installation) Close() error { return in.Store.Close() }

// StoreOpener is store.Open, store.OpenEmpty or store.Attach.
type StoreOpener func(ctx context.Context, location string, now func() time.Time, log *slog.Logger) (*store.Store, error)

func (s Settings) open(
	ctx context.Context, forgeURL string, opener StoreOpener, now func() time.Time, log *slog.Logger,
) (*Installation, error) {
	dir := s.RepoDir()
	if forgeURL != "" {
		dir = s.MirrorDir()
	}
	repo, err := gitrepo.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", s.Data, ErrMissing)
	}
	if err != nil {
		return nil, err
	}
	db, err := s.OpenStore(ctx, opener, now, log)
	if err != nil {
		return nil, err
	}
	ring, err := s.LoadKeys(ctx, db)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Installation{Settings: s, Store: db, Keys: ring, Repo: repo, Origin: cmp.Or(forgeURL, dir)}, nil
}

// OpenStore opens the database alone.
func (s Settings) OpenStore(ctx context.Context, opener StoreOpener, now func() time.Time, log *slog.Logger) (*store.Store, error) {
	if s.DatabaseURL != "" {
		if !store.IsPostgres(s.DatabaseURL) {
			return nil, errors.New("SUTLER_DATABASE_URL must start with postgres://. Leave it out to use SQLite")
		}
		return opener(ctx, s.DatabaseURL, now, log)
	}
	// The file is made here, because SQLite would make it readable by everyone.
	file, err := os.OpenFile(s.SQLiteFile(), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	return opener(ctx, s.SQLiteFile(), now, log)
}
