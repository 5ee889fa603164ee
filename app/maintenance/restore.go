package maintenance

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
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/installation"
)

// Restore makes an installation from a backup, in a data directory and a database that hold none.
func Restore(ctx context.Context, s installation.Settings, file string, out io.Writer, log *slog.Logger) (err error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%s is not a Sutler backup, or it is incomplete", file)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	m, err := readManifest(archive)
	if err != nil {
		return fmt.Errorf("%s %w", file, err)
	}
	lock, err := s.LockDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	for _, used := range []string{s.SQLiteFile(), s.RepoDir(), s.ForgeFile(), s.OwnKeyFile()} {
		if _, err := os.Lstat(used); err == nil {
			return fmt.Errorf("%s already exists, and a restore never overwrites an installation. "+
				"Move the data directory away, or choose a new one with --data", used)
		}
	}
	staged := installation.Settings{Data: filepath.Join(s.Data, "restoring"), SecretKeyFile: s.SecretKeyFile}
	defer func() { err = errors.Join(err, os.RemoveAll(staged.Data)) }()
	if err := unpack(archive, m, staged); err != nil {
		return fmt.Errorf("unpack %s: %w", file, err)
	}
	held, err := revive(ctx, m, staged, s, log)
	if err != nil {
		return err
	}
	if err := moveInto(staged, s); err != nil {
		return err
	}
	made := request.Moment(m.Made)
	_, err = fmt.Fprintf(out, "Restored the backup of %s into %s. Start the server with the same settings.\n", made, s.Data)
	for _, id := range held {
		_, err = fmt.Fprintf(out, "Request %s is on hold, because it may have been applied after the backup. "+
			"Check its resource, and then retry it.\n", id)
	}
	return err
}

func readManifest(archive fs.FS) (m manifest, err error) {
	text, err := fs.ReadFile(archive, manifestEntry)
	if err != nil || json.Unmarshal(text, &m) != nil || m.Format < 1 {
		return m, errors.New("is not a Sutler backup")
	}
	if m.Format > backupFormat {
		return m, fmt.Errorf("was written by Sutler %s, in a format that this version cannot read; %w", m.Version, store.ErrNewer)
	}
	return m, nil
}

// unpack makes a data directory of the archive.
func unpack(archive fs.FS, m manifest, into installation.Settings) error {
	if err := os.RemoveAll(into.Data); err != nil {
		return err
	}
	if err := os.Mkdir(into.Data, 0o700); err != nil {
		return err
	}
	if err := installation.WriteOnce(into.ForgeFile(), m.Forge+"\n"); err != nil {
		return err
	}
	if err := extract(archive, into.SQLiteFile()); err != nil {
		return err
	}
	if into.SecretKeyFile == "" {
		err := extract(archive, into.OwnKeyFile())
		if errors.Is(err, fs.ErrNotExist) {
			return errors.New("the backup does not hold the secret key. Set --secret-key-file to the key file that the server used")
		}
		if err != nil {
			return err
		}
	}
	if m.Refs == nil {
		return nil
	}
	objects, err := fs.Sub(archive, objectsEntry)
	if err != nil {
		return err
	}
	return gitrepo.Rebuild(into.RepoDir(), objects, m.Refs)
}

// extract writes the archive's entry that is named like the file at path.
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

// revive brings the unpacked database up to date, and copies it if the target's is PostgreSQL.
// It returns the requests that it has put on hold.
func revive(ctx context.Context, m manifest, staged, target installation.Settings, log *slog.Logger) (held []request.ID, err error) {
	db, err := staged.OpenStore(ctx, store.Open, time.Now, log)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := staged.LoadKeys(ctx, db); err != nil {
		return nil, err
	}
	held, err = db.AfterRestore(ctx, m.Made, audit.New(hostAct(), audit.Restore, audit.OK, "The backup of "+request.Moment(m.Made)))
	if err != nil || target.DatabaseURL == "" {
		return held, err
	}
	to, err := target.OpenStore(ctx, store.OpenEmpty, time.Now, log)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	snapshot, err := db.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return held, to.Fill(ctx, snapshot)
}

// moveInto moves the staged files to the target's data directory. The repo goes last, since no server starts without it.
func moveInto(staged, target installation.Settings) error {
	err := filepath.WalkDir(staged.Data, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return installation.Sync(path)
	})
	if err != nil {
		return err
	}
	var paths []string
	if target.DatabaseURL == "" {
		paths = append(paths, staged.SQLiteFile())
	}
	for _, path := range append(paths, staged.OwnKeyFile(), staged.ForgeFile(), staged.RepoDir()) {
		err := os.Rename(path, filepath.Join(target.Data, filepath.Base(path)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // A backup may have no key, and no repo.
			return err
		}
	}
	return installation.Sync(target.Data)
}
