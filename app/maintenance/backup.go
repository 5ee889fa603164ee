package maintenance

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
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/version"
)

// A backup is a zip file with these entries, and secret.key where the key is the data directory's own.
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
func Backup(ctx context.Context, s installation.Settings, file string, out io.Writer, log *slog.Logger) (err error) {
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, fmt.Errorf("%s already exists, and a backup never overwrites a file. Choose a new name", file))
	}
	in, err := installation.Attach(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	// Beside the file, so that it appears whole and the server's own disk is spared.
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".sutler-backup-")
	if err != nil {
		return fmt.Errorf("write to %s: %w", filepath.Dir(file), errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := writeBackup(ctx, in, scratch, file, log); err != nil {
		return err
	}
	if err := in.Store.NoteBackup(ctx, audit.New(hostAct(), audit.Backup, audit.OK, file)); err != nil {
		return err
	}
	advice := "It holds the secret key, so whoever has the file can read every state in it. Store it as safely as the key."
	if s.SecretKeyFile != "" {
		advice = "It does not hold the secret key. To restore it, you also need " + s.SecretKeyFile + "."
	}
	_, err = fmt.Fprintf(out, "Wrote %s. %s\n", file, advice)
	return err
}

// writeBackup builds the backup in the scratch directory, and then moves it to file.
func writeBackup(ctx context.Context, in *installation.Installation, scratch, file string, log *slog.Logger) error {
	m := manifest{Format: backupFormat, Version: version.String(), Made: time.Now().UTC()}
	var err error
	m.Forge, _, err = in.LastForge()
	if err != nil {
		return err
	}
	repo, _ := gitrepo.Open(in.RepoDir()) // There is none if the embedded forge was never used.
	database := filepath.Join(scratch, databaseEntry)
	m.Refs, err = copyDatabase(ctx, in.Store, repo, database, log)
	if err != nil {
		return err
	}
	files := []string{database}
	if in.SecretKeyFile == "" {
		files = append(files, in.OwnKeyFile())
	}
	staged := filepath.Join(scratch, "backup.zip")
	if err := pack(staged, m, files, repo); err != nil {
		return err
	}
	if err := os.Rename(staged, file); err != nil {
		return err
	}
	return installation.Sync(filepath.Dir(file))
}

// copyDatabase copies db to a new SQLite file, and returns the refs that repo had at the same moment.
func copyDatabase(
	ctx context.Context, db *store.Store, repo *gitrepo.Repo, to string, log *slog.Logger,
) (refs map[string]string, err error) {
	copied, err := store.Open(ctx, to, time.Now, log)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	snapshot, refs, err := snapshotWithRefs(ctx, db, repo)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return refs, copied.Fill(ctx, snapshot)
}

// Together these outlast the lock that a killed writer leaves on a ref.
const (
	snapshotAttempts = 400
	snapshotPause    = 100 * time.Millisecond
)

// snapshotWithRefs finds a moment at which no ref moved. What it sees then is what a crash would have left, which Sutler can go on from.
func snapshotWithRefs(ctx context.Context, db *store.Store, repo *gitrepo.Repo) (store.Snapshot, map[string]string, error) {
	if repo == nil {
		snapshot, err := db.Snapshot(ctx)
		return snapshot, nil, err
	}
	for attempt := 1; ; attempt++ {
		before, beforeErr := repo.Refs()
		snapshot, err := db.Snapshot(ctx)
		if err != nil {
			return snapshot, nil, err
		}
		after, afterErr := repo.Refs()
		refsErr := errors.Join(beforeErr, afterErr)
		if refsErr == nil && maps.Equal(before, after) {
			return snapshot, after, nil
		}
		snapshot.Close()
		if attempt == snapshotAttempts {
			return snapshot, nil, errors.Join(errors.New("the repo's branches kept changing, so no backup was written. Try again"), refsErr)
		}
		time.Sleep(snapshotPause)
	}
}

// pack writes a new zip file with the manifest, the files and the objects of repo, which may be nil.
func pack(file string, m manifest, files []string, repo *gitrepo.Repo) (err error) {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	defer func() { err = errors.Join(err, archive.Close(), out.Sync(), out.Close()) }()
	add := func(name string, content io.Reader) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: m.Made}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		_, err = io.Copy(entry, content)
		return err
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if err := add(manifestEntry, bytes.NewReader(text)); err != nil {
		return err
	}
	for _, name := range files {
		content, err := os.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(add(filepath.Base(name), content), content.Close()); err != nil {
			return err
		}
	}
	if repo == nil {
		return nil
	}
	return repo.EachObjectFile(func(name string, content io.Reader) error { return add(path.Join(objectsEntry, name), content) })
}
