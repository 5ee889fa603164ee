package runner

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of each descendant whose own parent has ended, so that a daemon can be found too.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, the members of the session are still found.
}

// living lists the members of the tree that can still act.
func (p processTree) living() (pids []int) {
	entries, _ := os.ReadDir("/proc") // Without it, only the process group is killed.
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && pid != os.Getpid() && p.has(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (p processTree) has(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return false // It has just ended.
	}
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	var state string
	var parent, group, session int
	if _, err := fmt.Sscan(string(afterName), &state, &parent, &group, &session); err != nil {
		return false
	}
	ended := state == "Z" || state == "X"
	adopted := p.adopter != 0 && parent == p.adopter
	return !ended && (session == p.session || adopted)
}
