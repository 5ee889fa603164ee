package runner

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// sealedStateFile is the state that the apply of a protected directory could not save.
const sealedStateFile = "unsaved.sealed"

// applyFiles are what an engine reads and writes while it applies.
type applyFiles struct {
	// log takes the engine's output.
	log *os.File
	// inherited are the engine's Command.Files.
	inherited []*os.File
	// finish has to be called once the engine has ended, and before its exit code is recorded.
	finish func() error
}

// openApplyFiles returns files in memory if the directory is protected, and otherwise only its log.
func (w *Workspace) openApplyFiles() (applyFiles, error) {
	p, err := w.protection()
	if err != nil {
		return applyFiles{}, err
	}
	log, err := os.OpenFile(w.path(applyLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return applyFiles{}, err
	}
	if p == nil {
		return applyFiles{log: log, finish: log.Close}, nil
	}
	files, err := w.openInMemory(p, log)
	if err != nil {
		return applyFiles{}, errors.Join(err, log.Close())
	}
	return files, nil
}

// openInMemory gives the engine files, and no pipes, so that it goes on and saves its state even if its supervisor is killed.
func (w *Workspace) openInMemory(p *protection, log *os.File) (applyFiles, error) {
	saved, err := w.readRecord(sealedPlanFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // An apply that only takes objects out of the state has no plan file.
		return applyFiles{}, fmt.Errorf("read the saved plan: %w", err)
	}
	plan, planErr := memoryFileWith(saved)
	state, stateErr := memoryFile()
	output, outputErr := memoryFile()
	if err := errors.Join(planErr, stateErr, outputErr, w.divertUnsavedState()); err != nil {
		discard(plan)
		discard(state)
		discard(output)
		return applyFiles{}, err
	}
	stopCopying := (&logCopier{from: output, to: log, stream: p.logStream()}).start()
	finish := func() error {
		stopCopying()
		err := w.keepUnsavedState(state)
		discard(plan)
		discard(state)
		discard(output)
		return errors.Join(err, log.Close())
	}
	return applyFiles{log: output, inherited: []*os.File{plan, state}, finish: finish}, nil
}

// divertUnsavedState puts a link in the place where the engine writes a state that the backend has refused.
func (w *Workspace) divertUnsavedState() error {
	dir, err := os.OpenRoot(w.dir) // The engine's user may have made links in it.
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return dir.Symlink(stateInMemory, filepath.Join(rootLink, erroredFile))
}

// keepUnsavedState encrypts the state that the engine has written to memory, if it has written one.
func (w *Workspace) keepUnsavedState(memory *os.File) error {
	state, err := contentOf(memory)
	if len(state) == 0 || err != nil {
		return err
	}
	return untilThereIsRoom(func() error {
		staged := sealedStateFile + ".new"
		if err := w.writeRecord(staged, state); err != nil {
			return err
		}
		return os.Rename(w.path(staged), w.path(sealedStateFile))
	})
}

// logCopier encrypts the engine's output from memory into the log on the disk.
type logCopier struct {
	from, to *os.File
	stream   cipher.Stream
	// read counts the bytes that have been encrypted. unwritten are those of them that the disk has not taken yet.
	read      int64
	unwritten []byte
}

// start copies until stop is called, which copies the rest.
func (c *logCopier) start() (stop func()) {
	ended := make(chan struct{})
	var copying sync.WaitGroup
	copying.Go(func() {
		for tick := time.Tick(logCheck); ; c.catchUp() {
			select {
			case <-ended:
				return
			case <-tick:
			}
		}
	})
	return func() {
		close(ended)
		copying.Wait()
		c.catchUp()
	}
}

// catchUp leaves for the next time what a full disk does not take.
func (c *logCopier) catchUp() {
	piece := make([]byte, 64<<10)
	for c.read < 2*maxOutput {
		written, err := c.to.Write(c.unwritten)
		c.unwritten = c.unwritten[written:]
		if err != nil {
			return
		}
		n, _ := c.from.ReadAt(piece, c.read) // Its end is no error.
		if n == 0 {
			return
		}
		c.stream.XORKeyStream(piece[:n], piece[:n])
		c.unwritten = piece[:n]
		c.read += int64(n)
		release(c.from, c.read)
	}
}

// readableLog returns a reader of the apply's output in clear.
func (w *Workspace) readableLog(log *os.File) (io.Reader, error) {
	p, err := w.protection()
	if p == nil || err != nil {
		return log, err
	}
	return cipher.StreamReader{S: p.logStream(), R: log}, nil
}

// keyForSupervisor lists a file in memory with the directory's key, or nothing if the directory is not protected.
func (w *Workspace) keyForSupervisor() (files []*os.File, err error) {
	p, err := w.protection()
	if p == nil || err != nil {
		return nil, err
	}
	key, err := memoryFileWith([]byte(p.secret))
	if err != nil {
		return nil, err
	}
	return []*os.File{key}, nil
}

// supervisedWorkspace is the work directory as its supervisor knows it. That has the key of this directory alone, as its file 4.
func supervisedWorkspace(dir string) (*Workspace, error) {
	w := &Workspace{dir: dir, runner: &Runner{}}
	if _, err := os.Stat(w.path(protectedFile)); errors.Is(err, fs.ErrNotExist) {
		return w, nil
	}
	file := os.NewFile(4, "key")
	defer discard(file)
	secret, err := contentOf(file)
	if err != nil {
		return nil, fmt.Errorf("read the key of the work directory: %w", err)
	}
	w.runner.config.Keys = func(string) string { return string(secret) }
	return w, nil
}
