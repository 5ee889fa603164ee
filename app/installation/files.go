package installation

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// LockDataDir makes the data directory if need be, and keeps every other Sutler out of it until the lock is closed.
func (s Settings) LockDataDir() (*flock.Flock, error) {
	if _, err := os.Stat(s.Data); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(s.Data, 0o700); err != nil {
			return nil, err
		}
		// It may be inside a checkout of the platform repo, and it will hold the secret key.
		if err := os.WriteFile(filepath.Join(s.Data, ".gitignore"), []byte("*\n"), 0o600); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(s.Data, "server.lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, errors.Join(fmt.Errorf("another Sutler is using %s. Stop it, or choose another directory with --data", s.Data), err)
	}
	return lock, nil
}

// RandomOnce returns the random text kept in a file, which it makes the first time.
func RandomOnce(path string) (string, error) {
	if err := WriteOnce(path, rand.Text()); err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// WriteOnce creates a file whole and durably, unless it is there.
func WriteOnce(path, content string) error {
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
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// Sync flushes a file or a directory to the disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
