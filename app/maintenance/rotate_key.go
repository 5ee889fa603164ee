package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/installation"
)

// RotateKey encrypts everything with the key in newFile, which it makes if need be. Without newFile it replaces the key in the
// data directory. Running it again finishes one that was cut off.
func RotateKey(ctx context.Context, s installation.Settings, newFile string, out io.Writer, log *slog.Logger) (err error) {
	if newFile == "" && s.SecretKeyFile != "" {
		return errors.New("the file in SUTLER_SECRET_KEY_FILE is never overwritten. Choose a file for the new key with --new-key-file")
	}
	if _, started, err := s.LastForge(); err != nil || !started {
		return errors.Join(err, fmt.Errorf("%s %w", s.Data, installation.ErrMissing))
	}
	lock, err := s.LockDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	db, err := s.OpenStore(ctx, store.Attach, time.Now, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	path := cmp.Or(newFile, s.KeyFile()+".new")
	rotate := func(ctx context.Context) error { return rotateTo(ctx, s, db, path, out) }
	if err := db.WithMutex(ctx, "join", rotate); err != nil { // No server starts meanwhile.
		return err
	}
	if newFile == "" {
		err = os.Rename(path, s.KeyFile())
	} else {
		_, err = fmt.Fprintf(out, "Set SUTLER_SECRET_KEY_FILE to %s on every server before you start it.\n", newFile)
	}
	return errors.Join(err, db.Compact(ctx))
}

// rotateTo encrypts the database with the key at path, which it makes if need be.
func rotateTo(ctx context.Context, s installation.Settings, db *store.Store, path string, out io.Writer) error {
	former, formerErr := s.LoadKeys(ctx, db)
	if next, err := installation.ReadKey(path); err == nil && installation.UseKey(ctx, db, next, path) == nil {
		if formerErr == nil {
			return fmt.Errorf("%s holds the key that is in use. Choose another file for the new key", path)
		}
		_, err := fmt.Fprintln(out, "Everything has been encrypted with the new key already.")
		return err
	}
	if formerErr != nil {
		return formerErr
	}
	if err := checkNothingRuns(ctx, s, db); err != nil {
		return err
	}
	if err := checkNoSealedState(s); err != nil {
		return err
	}
	if err := installation.MakeKey(path); err != nil {
		return err
	}
	next, err := installation.ReadKey(path)
	if err != nil {
		return err
	}
	n, err := db.Reencrypt(ctx, former, next, installation.RotationSettings(former, next), audit.New(hostAct(), audit.RotateKey, audit.OK, ""))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Encrypted %s with the new key. Earlier backups still need the old key.\n", english.Plural(n, "value", ""))
	return err
}

// checkNothingRuns refuses while a server or an apply would go on with the former key.
func checkNothingRuns(ctx context.Context, s installation.Settings, db *store.Store) error {
	nodes, err := db.Nodes(ctx)
	if err != nil {
		return err
	}
	own, _ := os.ReadFile(s.NodeFile()) // That node is not running, since the caller has the data directory's lock.
	for _, n := range nodes {
		if n.Up(time.Now()) && n.ID != string(own) {
			return fmt.Errorf("a server is running on %s. Stop every Sutler server that uses this database, and try again", n.Host)
		}
	}
	unfinished, err := db.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, r := range unfinished {
		if r.Next() == request.Follow {
			return fmt.Errorf("request %s is being applied, and could not save its state after the key has changed. "+
				"Start the server, wait for that apply to end, stop the server, and try again", r.ID)
		}
	}
	return nil
}
