package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// HelperLimit is how long a credentials command may take.
const HelperLimit = time.Minute

// Helper runs a credentials command in dir, with no shell, and returns what it printed. It is the
// admin's own program and runs as the server does, with the server's environment apart from
// Sutler's settings, plus extra.
func Helper(ctx context.Context, dir string, command, extra []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, HelperLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	isSetting := func(entry string) bool { return strings.HasPrefix(entry, "SUTLER_") }
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isSetting), extra...)
	var answer, complaints bytes.Buffer
	stdout := &watched{to: &capped{to: &answer, command: command[0], limit: maxAnswer}, stop: cancel}
	stderr := &watched{to: &capped{to: &complaints, command: command[0], limit: maxAnswer}, stop: cancel}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := runInSession(cmd)
	if overflow := cmp.Or(stdout.failure, stderr.failure); overflow != nil {
		return nil, errors.New(overflow.Error()) // A TooLargeError is about the engine. This may pass, like the command's other failures.
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, fmt.Errorf("%w: %.500s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	return answer.Bytes(), nil
}
