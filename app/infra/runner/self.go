package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// RunSelf runs this program again, with name in place of its own, and returns the exit code: -1 if a signal ended it. The child
// gets only env, and is killed when ctx ends. The error is for a child that could not be run.
func RunSelf(ctx context.Context, name string, env []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	program := "/proc/self/exe" // An upgrade may have replaced the file.
	if runtime.GOOS != "linux" {
		var err error
		program, err = os.Executable()
		if err != nil {
			return 0, fmt.Errorf("find this program: %w", err)
		}
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Args = []string{name}
	cmd.Env = append([]string{}, env...)             // Nil would pass on the server's.
	if options, set := os.LookupEnv("GORACE"); set { // Without its options, a child with the race detector waits a second at its end.
		cmd.Env = append(cmd.Env, "GORACE="+options)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the server, which then drains.
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	if err != nil {
		return 0, fmt.Errorf("run %s: %w", name, err)
	}
	return 0, nil
}
