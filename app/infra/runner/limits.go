package runner

import (
	"cmp"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// Limits bound the engine's time and output. Each is a flag and an environment variable.
type Limits struct {
	PlanLimit  time.Duration `env:"SUTLER_PLAN_LIMIT" default:"30m" help:"How long each command of the engine other than apply may take."`
	ApplyLimit time.Duration `env:"SUTLER_APPLY_LIMIT" default:"2h" help:"How long an apply may take before it is asked to stop."`
	// PlanMiB keeps a plan from taking all of a small server's memory.
	PlanMiB uint32 `name:"plan-mib" env:"SUTLER_PLAN_MIB" default:"128" help:"How large a plan or a state may be as JSON, in MiB. A larger one needs more memory."`
}

// Check refuses a limit that would stop every run.
func (l Limits) Check() error {
	if min(l.PlanLimit, l.ApplyLimit) < time.Second {
		return errors.New("--plan-limit and --apply-limit must each be a second or more")
	}
	return nil
}

// Limits returns those in force.
func (r *Runner) Limits() Limits {
	return Limits{
		PlanLimit:  cmp.Or(r.config.PlanLimit, 30*time.Minute),
		ApplyLimit: cmp.Or(r.config.ApplyLimit, 2*time.Hour),
		PlanMiB:    cmp.Or(r.config.PlanMiB, 128),
	}
}

// maxDocument is the limit on a plan or a state as JSON, in bytes. A plan repeats each object of its state four times.
func (r *Runner) maxDocument() uint64 { return uint64(r.Limits().PlanMiB) << 20 }

// minRoom is kept free, so that an apply which has begun can still save its state and its result.
const minRoom = 64 << 20

// Room returns the bytes that can still be written on dir's file system.
func Room(dir string) (uint64, error) {
	var fs syscall.Statfs_t
	err := syscall.Statfs(dir, &fs)
	return fs.Bavail * uint64(fs.Bsize), err //nolint:gosec // A block's size is positive.
}

// CheckRoom says why no run should begin on dir's file system, or nil.
func CheckRoom(dir string) error {
	free, err := Room(dir)
	if err != nil {
		return err
	}
	if free < minRoom {
		return fmt.Errorf("the disk under %s is nearly full: %s are free, and Sutler keeps %s",
			dir, humanize.IBytes(free), humanize.IBytes(minRoom))
	}
	return nil
}

// CheckRoom is CheckRoom for the work directories.
func (r *Runner) CheckRoom() error { return CheckRoom(r.config.Dir) }
