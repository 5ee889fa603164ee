package runner

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// memoryFile returns an empty file that is on no disk.
func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("sutler", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("make a file in memory: %w", err)
	}
	return os.NewFile(uintptr(fd), "memory"), nil
}

// release frees the memory of the file's first bytes. The file keeps its size.
func release(file *os.File, bytes int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes) // It only saves memory.
}
