package runner

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// The names by which the engine opens the Files of its Command.
const (
	// PlanInMemory is the saved plan of a protected work directory.
	PlanInMemory = "/dev/fd/3"
	// stateInMemory takes the state that its apply could not save.
	stateInMemory = "/dev/fd/4"
)

// memoryFileWith returns a file in memory with that content.
func memoryFileWith(content []byte) (*os.File, error) {
	file, err := memoryFile()
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteAt(content, 0); err != nil {
		return nil, errors.Join(fmt.Errorf("fill a file in memory: %w", err), file.Close())
	}
	return file, nil
}

// contentOf reads a whole file, wherever the processes that share it have left its offset.
func contentOf(file *os.File) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
}

// discard empties a file in memory before it closes it, since a daemon that a provisioner has started may still have it open.
func discard(file *os.File) {
	_, _ = file.Truncate(0), file.Close() // The memory is freed in any case once nobody has the file.
}

// scratchFile returns a file without a name, which ends with this process. In a protected directory it is in memory.
func (w *Workspace) scratchFile() (*os.File, error) {
	p, err := w.protection()
	if err != nil {
		return nil, err
	}
	if p != nil {
		return memoryFile()
	}
	return unnamedFile(w.dir)
}

func unnamedFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "output")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
