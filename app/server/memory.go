package server

import (
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
)

// heedMemoryCap has garbage collected before the process meets a cap on its memory. Go does not look for one, and would let
// the heap grow to twice what a large plan needs. A third of the cap is left for the engine and for all that is not heap.
func heedMemoryCap() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit := min(containerMemory("/sys/fs/cgroup/memory.max"), containerMemory("/sys/fs/cgroup/memory/memory.limit_in_bytes"), dataLimit())
	if limit < math.MaxInt64 {
		debug.SetMemoryLimit(limit / 3 * 2)
	}
}

// containerMemory reads the file in which a container sees its own cap. Like dataLimit, it returns math.MaxInt64 for no cap.
func containerMemory(file string) int64 {
	text, err := os.ReadFile(file)
	if err != nil {
		return math.MaxInt64
	}
	limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil { // It says "max".
		return math.MaxInt64
	}
	return limit
}

// dataLimit is what `ulimit -d` has set.
func dataLimit() int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(limit.Cur)
}
