package installation

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// The database's settings that tie it to its key.
const (
	// keyCheck holds a token that only the right key makes.
	keyCheck = "key_check"
	// keyBequest holds what the key in use needs from earlier ones, so that seals outlast a rotation.
	keyBequest = "key_bequest"
)

var errWrongKey = errors.New("is not the key that this database was written with")

// MakeKey writes a new secret key to path, unless that file exists.
func MakeKey(path string) error {
	master := make([]byte, keys.Size)
	_, _ = rand.Read(master) // It never fails.
	return WriteOnce(path, hex.EncodeToString(master)+"\n")
}

// ReadKey reads the secret key in a file.
func ReadKey(path string) (*keys.Ring, error) {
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

// LoadKeys returns the database's key. It makes one only for a database that has none yet.
func (s Settings) LoadKeys(ctx context.Context, db *store.Store) (*keys.Ring, error) {
	check, err := db.ReadSetting(ctx, keyCheck)
	if err != nil {
		return nil, err
	}
	inDataDir := s.SecretKeyFile == ""
	if check == "" && inDataDir {
		if err := MakeKey(s.KeyFile()); err != nil {
			return nil, err
		}
	}
	ring, err := ReadKey(s.KeyFile())
	if err != nil && inDataDir {
		return nil, fmt.Errorf("%w. The database is already encrypted with a key, so Sutler does not create a new one. "+
			"Set SUTLER_SECRET_KEY_FILE to that key's file, or restore the file from a backup", err)
	}
	if check == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w. Create the file with `openssl rand -hex 32`, "+
			"or leave SUTLER_SECRET_KEY_FILE out to have Sutler create a key in the data directory", err)
	}
	if err != nil {
		return nil, err
	}
	if err := UseKey(ctx, db, ring, s.KeyFile()); err != nil {
		return nil, err
	}
	return ring, nil
}

// UseKey refuses any key but the database's own, which would otherwise show up later as unreadable state and void approvals.
// A database that has no key yet takes this one. path is the key's file, for the error.
func UseKey(ctx context.Context, db *store.Store, ring *keys.Ring, path string) error {
	theirs, err := db.ReadSetting(ctx, keyCheck)
	if err != nil {
		return err
	}
	if theirs == "" {
		theirs, err = db.InitSetting(ctx, keyCheck, checkToken(ring))
		if err != nil {
			return err
		}
	}
	if theirs != checkToken(ring) {
		const advice = "Restore that file from your backup. If you have rotated the key, set SUTLER_SECRET_KEY_FILE to the new file. " +
			"If the rotation was cut off, run `sutler rotate-key` again"
		return fmt.Errorf("%s %w. %s", path, errWrongKey, advice)
	}
	bequest, err := db.ReadSetting(ctx, keyBequest)
	if err != nil || bequest == "" {
		return err
	}
	return ring.ImportDigestKey(bequest)
}

// RotationSettings are the database's settings that make next its key, in place of former.
func RotationSettings(former, next *keys.Ring) map[string]string {
	return map[string]string{keyCheck: checkToken(next), keyBequest: former.ExportDigestKey(next)}
}

func checkToken(ring *keys.Ring) string { return ring.Token("key check") }
