package app

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Restore makes an installation from a backup, in a data directory and a database that hold none.
func Restore(ctx context.Context, s Settings, file string, out io.Writer, log *slog.Logger) (err error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%s is not a backup by Sutler, or has been cut short", file)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	m, err := readManifest(archive)
	if err != nil {
		return fmt.Errorf("%s %w", file, err)
	}
	lock, err := s.takeDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	for _, used := range []string{s.sqliteFile(), s.RepoDir(), s.forgeFile(), filepath.Join(s.Data, ownKeyName)} {
		if _, err := os.Lstat(used); err == nil {
			return fmt.Errorf("%s exists, and restoring replaces nothing; move the data directory aside, or choose a new --data", used)
		}
	}
	staged := Settings{Data: filepath.Join(s.Data, "restoring"), SecretKeyFile: s.SecretKeyFile}
	defer func() { err = errors.Join(err, os.RemoveAll(staged.Data)) }()
	if err := staged.unpack(archive, m); err != nil {
		return fmt.Errorf("unpack %s: %w", file, err)
	}
	held, err := staged.revive(ctx, m, s, log)
	if err == nil {
		err = staged.moveInto(s)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Restored the backup of %s into %s. Start the server with the same settings.\n", request.Moment(m.Made), s.Data)
	for _, id := range held {
		_, err = fmt.Fprintf(out, "Request %s is on hold, since it may have been applied after the backup.\n", id)
	}
	return err
}

func readManifest(archive fs.FS) (m manifest, err error) {
	text, err := fs.ReadFile(archive, manifestEntry)
	if err != nil || json.Unmarshal(text, &m) != nil || m.Format < 1 {
		return m, errors.New("is not a backup by Sutler")
	}
	if m.Format > backupFormat {
		return m, fmt.Errorf("was written by Sutler %s, in a format that this one does not know; %w", m.Version, store.ErrNewer)
	}
	return m, nil
}

func (s Settings) unpack(archive fs.FS, m manifest) error {
	err := errors.Join(os.RemoveAll(s.Data), os.Mkdir(s.Data, 0o700), writeOnce(s.forgeFile(), m.Forge+"\n"), extract(archive, s.sqliteFile()))
	if err == nil && s.SecretKeyFile == "" {
		if err = extract(archive, s.keyFile()); errors.Is(err, fs.ErrNotExist) {
			return errors.New("it does not hold the secret key; name that with --secret-key-file")
		}
	}
	if objects, _ := fs.Sub(archive, objectsEntry); err == nil && m.Refs != nil {
		err = gitrepo.Rebuild(s.RepoDir(), objects, m.Refs)
	}
	return err
}

func extract(archive fs.FS, path string) error {
	content, err := archive.Open(filepath.Base(path))
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// revive brings the unpacked database up to date, and copies it if target's is PostgreSQL.
func (s Settings) revive(ctx context.Context, m manifest, target Settings, log *slog.Logger) (held []request.ID, err error) {
	in := &installation{Settings: s, log: log}
	if in.store, err = s.openStore(ctx, store.Open, log); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()
	if err := in.loadKeys(ctx); err != nil {
		return nil, err
	}
	held, err = in.store.Distrust(ctx, m.Made, audit.New(hostAct(), audit.Restore, audit.OK, "The backup of "+request.Moment(m.Made)))
	if err != nil || target.DatabaseURL == "" {
		return held, err
	}
	to, err := target.openStore(ctx, store.OpenEmpty, log)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	snapshot, err := in.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return held, to.Fill(ctx, snapshot)
}

// moveInto moves the repo last, since a server starts on nothing without it.
func (s Settings) moveInto(target Settings) error {
	err := filepath.WalkDir(s.Data, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, syncPath(path)) })
	for _, path := range []string{s.sqliteFile(), filepath.Join(s.Data, ownKeyName), s.forgeFile(), s.RepoDir()} {
		if _, missing := os.Stat(path); err == nil && missing == nil && (path != s.sqliteFile() || target.DatabaseURL == "") {
			err = os.Rename(path, filepath.Join(target.Data, filepath.Base(path)))
		}
	}
	return errors.Join(err, syncPath(target.Data))
}
