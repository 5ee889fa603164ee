package runner

import (
	"syscall"
	"time"
)

// processTree is the processes that one command has started, directly or not.
type processTree struct {
	// group is the command's process group, and session its session.
	group, session int
	// adopter is a process that has called adoptOrphans and has no other children, or 0.
	adopter int
}

// killPatience is how long a killed process may take to go. One that belongs to another user, or hangs in the kernel, never does.
const killPatience = 30 * time.Second

// kill ends what is left of the tree once its command has ended, and reports whether all of it has gone.
// A provider or a provisioner that lived on would change things with nobody to record them.
func (p processTree) kill() bool {
	_ = syscall.Kill(-p.group, syscall.SIGKILL) // The group is often empty.
	for deadline := time.Now().Add(killPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		living := p.living()
		if len(living) == 0 {
			return true
		}
		for _, pid := range living {
			_ = syscall.Kill(pid, syscall.SIGKILL) // The next round shows whether it has worked.
		}
	}
	return false
}
