package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// erroredFile is what the engine leaves in the root module when the backend refuses a state.
const erroredFile = "errored.tfstate"

// UnsavedState returns the state that the engine could not save. It returns fs.ErrNotExist if there is none.
func (w *Workspace) UnsavedState(ctx context.Context) ([]byte, error) {
	if state, err := w.readLargeRecord(ctx, sealedStateFile, "apply"); !errors.Is(err, fs.ErrNotExist) {
		return state, err
	}
	file, err := os.OpenInRoot(w.dir, filepath.Join(rootLink, erroredFile)) // The engine's user may have made links in it.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return w.readDocument(ctx, file, "apply")
}

// DropUnsavedState removes the unsaved state, once the backend has it after all.
func (w *Workspace) DropUnsavedState() error {
	return errors.Join(os.RemoveAll(w.path(sealedStateFile)), os.RemoveAll(filepath.Join(w.path(rootLink), erroredFile)))
}

// RescueState moves the unsaved state out of the work directory, and returns where it now is, or "" if there was none.
func (w *Workspace) RescueState() (string, error) {
	if kept, err := w.rescue(w.path(sealedStateFile), SealedStateSuffix); kept != "" || err != nil {
		return kept, err
	}
	return w.rescue(filepath.Join(w.path(rootLink), erroredFile), ".tfstate")
}

// SealedStateSuffix ends the name of a rescued state that is encrypted, since it comes from a protected work directory.
const SealedStateSuffix = ".tfstate.sealed"

// SealedStates lists the encrypted states that were rescued from the work directories under dir, which is Config.Dir.
func SealedStates(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "rescued/*"+SealedStateSuffix) // The pattern is valid.
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// rescue passes over a link, which leads to the memory of an engine that has ended.
func (w *Workspace) rescue(errored, suffix string) (string, error) {
	info, err := os.Lstat(errored)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().Type() == fs.ModeSymlink {
		return "", nil
	}
	kept := filepath.Join(w.runner.config.Dir, "rescued", filepath.Base(w.dir)+"-"+rand.Text()[:6]+suffix)
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", fmt.Errorf("keep errored.tfstate: %w", err)
	}
	if err := os.Rename(errored, kept); err != nil {
		return "", fmt.Errorf("keep errored.tfstate: %w", err)
	}
	return kept, nil
}

// Lock is a lock on a state, in the engine's words.
type Lock struct {
	ID, Who string
	Taken   time.Time
}

var lockInfo = regexp.MustCompile(`(?s)Lock Info:\s+ID: +(\S+).*?Who: +([^\n]*).*?Created: +(\S+ \S+ \S+ \S+)`)

// FindLock returns the lock on the state, or nil. The engine has no command for that, so this runs one that asks for the lock
// and changes nothing.
func (w *Workspace) FindLock(ctx context.Context, env Env) (*Lock, error) {
	varFlags, err := w.varFlags("state")
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"state", "rm", "-dry-run", "-no-color"}, varFlags, []string{"sutler_nothing.here"})
	said, err := w.ask(ctx, env, args...)
	if info := lockInfo.FindStringSubmatch(said); info != nil {
		taken, err := time.Parse("2006-01-02 15:04:05 -0700 MST", info[3])
		return &Lock{ID: info[1], Who: info[2], Taken: taken}, err
	}
	if err == nil || strings.Contains(said, "No state file was found") {
		return nil, nil
	}
	return nil, fmt.Errorf("%w: %s", err, said)
}

// ForceUnlock releases that lock, and no later one.
func (w *Workspace) ForceUnlock(ctx context.Context, env Env, lock Lock) error {
	varFlags, err := w.varFlags("force-unlock")
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"force-unlock", "-force", "-no-color"}, varFlags, []string{"--", lock.ID})
	if said, err := w.ask(ctx, env, args...); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}
