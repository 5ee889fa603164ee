//go:build !linux

package runner

import "syscall"

// adoptOrphans does nothing, since only Linux offers that.
func adoptOrphans() {}

// living knows only the process group here, which it names as kill does.
func (p processTree) living() []int {
	if syscall.Kill(-p.group, 0) != nil {
		return nil
	}
	return []int{-p.group}
}
