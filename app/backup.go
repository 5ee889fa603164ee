package app

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/version"
)

// A backup is a zip file with these entries, and ownKeyName where the key is the data directory's own.
const (
	manifestEntry = "backup.json"
	// databaseEntry is SQLite, whichever database it came from.
	databaseEntry = "sutler.db"
	objectsEntry  = "objects"
)

const backupFormat = 1

// manifest is a stored format.
type manifest struct {
	Format  int       `json:"format"`
	Version string    `json:"version"`
	Made    time.Time `json:"made"`
	// Forge is the repo's URL, or "" for the embedded forge.
	Forge string `json:"forge"`
	// Refs are the embedded repo's, if there is one.
	Refs map[string]string `json:"refs,omitempty"`
}

// Backup writes the installation as it is at one moment to a new file. It works beside a running server.
func Backup(ctx context.Context, s Settings, file string, out io.Writer, log *slog.Logger) (err error) {
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, fmt.Errorf("%s exists, and a backup replaces nothing; choose a new name", file))
	}
	in, err := open(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()
	// Beside the file, so that it appears whole and the server's own disk is spared.
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".sutler-backup-")
	if err != nil {
		return fmt.Errorf("write to %s: %w", filepath.Dir(file), errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	repo, _ := gitrepo.Open(s.RepoDir()) // There is none if the embedded forge was never used.
	m, err := in.copyDatabase(ctx, repo, filepath.Join(scratch, databaseEntry))
	staged := filepath.Join(scratch, "backup.zip")
	if err == nil {
		err = in.pack(staged, m, repo)
	}
	if err == nil {
		err = os.Rename(staged, file)
	}
	if err == nil {
		err = errors.Join(syncPath(filepath.Dir(file)), in.store.NoteBackup(ctx, audit.New(hostAct(), audit.Backup, audit.OK, file)))
	}
	if err != nil {
		return err
	}
	advice := "It holds the secret key, and so every state. Keep it as you would that key."
	if s.SecretKeyFile != "" {
		advice = "It does not hold the secret key. Restoring it takes " + s.SecretKeyFile + "."
	}
	_, err = fmt.Fprintf(out, "Wrote %s. %s\n", file, advice)
	return err
}

// snapshot finds a moment at which no ref moved. What it saw then is what a crash would have left, which Sutler goes on from.
func (in *installation) snapshot(ctx context.Context, repo *gitrepo.Repo) (store.Snapshot, map[string]string, error) {
	if repo == nil {
		snapshot, err := in.store.Snapshot(ctx)
		return snapshot, nil, err
	}
	for attempt := 1; ; attempt++ {
		before, beforeErr := repo.Refs()
		snapshot, err := in.store.Snapshot(ctx)
		if err != nil {
			return snapshot, nil, err
		}
		after, err := repo.Refs()
		if err = errors.Join(beforeErr, err); err == nil && maps.Equal(before, after) {
			return snapshot, after, nil
		}
		if snapshot.Close(); attempt == 400 { // Longer than the lock of a killed writer lasts.
			return snapshot, nil, errors.Join(errors.New("the repo's branches never stood still"), err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (in *installation) copyDatabase(ctx context.Context, repo *gitrepo.Repo, to string) (m manifest, err error) {
	m = manifest{Format: backupFormat, Version: version.String(), Made: time.Now().UTC()}
	if m.Forge, _, err = in.lastForge(); err != nil {
		return m, err
	}
	copied, err := store.Open(ctx, to, time.Now, in.log)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	snapshot, refs, err := in.snapshot(ctx, repo)
	if m.Refs = refs; err != nil {
		return m, err
	}
	defer snapshot.Close()
	return m, copied.Fill(ctx, snapshot)
}

// pack takes the database from beside file.
func (in *installation) pack(file string, m manifest, repo *gitrepo.Repo) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	add := func(name string, content io.Reader) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: m.Made}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.Copy(entry, content)
		}
		return err
	}
	addFile := func(name string) error {
		content, err := os.Open(name)
		if err != nil {
			return err
		}
		return errors.Join(add(filepath.Base(name), content), content.Close())
	}
	text, err := json.MarshalIndent(m, "", "  ")
	err = errors.Join(err, add(manifestEntry, bytes.NewReader(text)), addFile(filepath.Join(filepath.Dir(file), databaseEntry)))
	if err == nil && in.SecretKeyFile == "" {
		err = addFile(in.keyFile())
	}
	if err == nil && repo != nil {
		err = repo.EachObjectFile(func(name string, content io.Reader) error { return add(path.Join(objectsEntry, name), content) })
	}
	return errors.Join(err, archive.Close(), out.Sync(), out.Close())
}
