package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// The settings that tie a database to its key.
const (
	keyCheck   = "key_check"
	keyBequest = "key_bequest"
)

const ownKeyName = "secret.key"

var errWrongKey = errors.New("is not the key that this database was written with")

func (s Settings) keyFile() string { return cmp.Or(s.SecretKeyFile, filepath.Join(s.Data, ownKeyName)) }

func makeKey(path string) error {
	master := make([]byte, keys.Size)
	_, _ = rand.Read(master) // It never fails.
	return writeOnce(path, hex.EncodeToString(master)+"\n")
}

func readKey(path string) (*keys.Ring, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	master, err := hex.DecodeString(strings.TrimSpace(string(text)))
	ring, sizeErr := keys.New(master)
	if err != nil || sizeErr != nil {
		return nil, fmt.Errorf("%s must hold 64 hex digits, as `openssl rand -hex 32` prints them", path)
	}
	return ring, nil
}

// loadKeys makes a key only for a database that has none yet.
func (in *installation) loadKeys(ctx context.Context) error {
	check, err := in.store.ReadSetting(ctx, keyCheck)
	if err == nil && check == "" && in.SecretKeyFile == "" {
		err = makeKey(in.keyFile())
	}
	if err != nil {
		return err
	}
	ring, err := readKey(in.keyFile())
	if err != nil && in.SecretKeyFile == "" {
		return fmt.Errorf("%w; the database has been used with one, so name that with SUTLER_SECRET_KEY_FILE or restore it", err)
	} else if err != nil {
		return err
	}
	return in.useKey(ctx, ring, in.keyFile())
}

// useKey refuses any key but the database's own, which would otherwise show up later as unreadable state and void approvals.
func (in *installation) useKey(ctx context.Context, ring *keys.Ring, path string) error {
	ours := ring.Token("key check")
	theirs, err := in.store.ReadSetting(ctx, keyCheck)
	if err == nil && theirs == "" {
		theirs, err = in.store.Setting(ctx, keyCheck, ours)
	}
	bequest, bequestErr := in.store.ReadSetting(ctx, keyBequest)
	if err := errors.Join(err, bequestErr); err != nil {
		return err
	}
	if theirs != ours {
		return fmt.Errorf("%s %w; restore that file from your backup or, after a rotation, name the new one or run `sutler rotate-key` again", path, errWrongKey)
	}
	if in.keys = ring; bequest != "" {
		return ring.Inherit(bequest)
	}
	return nil
}

// RotateKey encrypts everything with the key in newFile, which it makes if need be. Without newFile it replaces the key in the
// data directory. Running it again finishes one that was cut off.
func RotateKey(ctx context.Context, s Settings, newFile string, out io.Writer, log *slog.Logger) (err error) {
	if newFile == "" && s.SecretKeyFile != "" {
		return errors.New("a key file of your own is never written over; name the next one with --new-key-file")
	}
	if _, noted, err := s.lastForge(); err != nil || !noted {
		return errors.Join(err, fmt.Errorf("%s %w", s.Data, errNoInstallation))
	}
	lock, err := s.takeDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	in, path := &installation{Settings: s, log: log}, cmp.Or(newFile, s.keyFile()+".new")
	if in.store, err = s.openStore(ctx, store.Attach, log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()
	if err := in.store.Exclusively(ctx, "join", func(ctx context.Context) error { return in.rotateTo(ctx, path, out) }); err != nil {
		return err
	}
	if newFile == "" {
		err = os.Rename(path, s.keyFile())
	} else {
		_, err = fmt.Fprintf(out, "Set SUTLER_SECRET_KEY_FILE to %s on every node before you start it.\n", newFile)
	}
	return errors.Join(err, in.store.Compact(ctx))
}

func (in *installation) rotateTo(ctx context.Context, path string, out io.Writer) error {
	former := in.loadKeys(ctx)
	if next, err := readKey(path); err == nil && in.useKey(ctx, next, path) == nil {
		if former == nil {
			return fmt.Errorf("%s holds the key that is in use", path)
		}
		_, err := fmt.Fprintln(out, "Everything has been encrypted with the new key already.")
		return err
	}
	if err := cmp.Or(former, in.checkAtRest(ctx)); err != nil {
		return err
	}
	err := makeKey(path)
	next, readErr := readKey(path)
	if err := cmp.Or(err, readErr); err != nil {
		return err
	}
	n, err := in.store.Reseal(ctx, in.keys, next, map[string]string{keyCheck: next.Token("key check"), keyBequest: in.keys.Bequeath(next)},
		audit.New(hostAct(), audit.RotateKey, audit.OK, ""))
	if err == nil {
		_, err = fmt.Fprintf(out, "Encrypted %s with the new key. Earlier backups still need the former one.\n", english.Plural(n, "value", ""))
	}
	return err
}

// checkAtRest finds whoever would go on with the former key.
func (in *installation) checkAtRest(ctx context.Context) error {
	nodes, err := in.store.Nodes(ctx)
	unfinished, unfinishedErr := in.store.Unfinished(ctx)
	own, _ := os.ReadFile(in.nodeFile()) // The caller has its lock.
	if i := slices.IndexFunc(nodes, func(n store.Node) bool { return n.Up(time.Now()) && n.ID != string(own) }); i >= 0 {
		return fmt.Errorf("a server is running on %s; stop every node first", nodes[i].Host)
	}
	if i := slices.IndexFunc(unfinished, func(u store.Unfinished) bool { return u.Next() == request.Follow }); i >= 0 {
		return fmt.Errorf("request %s is applying, and would lose its way to the state; start the server until that has ended", unfinished[i].ID)
	}
	return errors.Join(err, unfinishedErr)
}
