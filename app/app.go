// Package app wires Sutler together from its settings.
package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// installation is what both the server and the admin's commands open.
type installation struct {
	Settings
	store *store.Store
	keys  *keys.Ring
	repo  *gitrepo.Repo
	// origin is what to give `git clone`.
	origin string
	log    *slog.Logger
}

// open opens an installation that has a repository. The caller closes its store.
func open(ctx context.Context, s Settings, log *slog.Logger) (*installation, error) {
	url, _, err := s.lastForge()
	if err != nil {
		return nil, err
	}
	return openWith(ctx, s, url, store.Attach, log)
}

// opener is store.Open or store.Attach.
type opener func(context.Context, string, func() time.Time, *slog.Logger) (*store.Store, error)

var errNoInstallation = errors.New("holds no Sutler installation; name the right directory with --data")

// openWith uses the mirror of the repo at url, or the embedded forge if that is "".
func openWith(ctx context.Context, s Settings, url string, how opener, log *slog.Logger) (*installation, error) {
	dir := s.RepoDir()
	if url != "" {
		dir = s.mirrorDir()
	}
	repo, err := gitrepo.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", s.Data, errNoInstallation)
	}
	if err != nil {
		return nil, err
	}
	in := &installation{Settings: s, repo: repo, origin: cmp.Or(url, dir), log: log}
	if in.store, err = s.openStore(ctx, how, log); err != nil {
		return nil, err
	}
	if err := in.loadKeys(ctx); err != nil {
		return nil, errors.Join(err, in.store.Close())
	}
	return in, nil
}

func (s Settings) openStore(ctx context.Context, how opener, log *slog.Logger) (*store.Store, error) {
	if s.DatabaseURL != "" {
		if !store.IsPostgres(s.DatabaseURL) {
			return nil, errors.New("the database URL must start with postgres://; leave it out to use SQLite")
		}
		return how(ctx, s.DatabaseURL, time.Now, log)
	}
	// SQLite would make the file readable by everyone.
	path := s.sqliteFile()
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return nil, err
	}
	return how(ctx, path, time.Now, log)
}

// RandomOnce returns the random text kept in a file, which it makes the first time.
func RandomOnce(path string) (string, error) {
	if err := writeOnce(path, rand.Text()); err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// writeOnce creates a file whole and durably, unless it is there.
func writeOnce(path, content string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(file.Name(), path), syncPath(filepath.Dir(path)))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SeedRepo starts the embedded forge from the repository at source, unless it has been started.
func (s Settings) SeedRepo(source string) error {
	if _, err := gitrepo.Open(s.RepoDir()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if source == "" {
		return errors.New("there is no platform repo yet: write one with `sutler init DIR`, and start once with --repo DIR")
	}
	_, err := gitrepo.Import(s.RepoDir(), source, func(repo *gitrepo.Repo) error {
		main, err := platform.NewSource(repo, true).Main()
		if err != nil {
			return err
		}
		return main.Broken
	})
	return err
}
