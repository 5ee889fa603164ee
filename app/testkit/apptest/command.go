package apptest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Run returns what a program printed. Its error has what it printed as errors.
func Run(t testing.TB, dir string, env []string, program string, args ...string) (string, error) {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = slices.Concat(programEnv(), []string{"HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true"}, env)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s%s", err, out, &complaints)
	}
	return string(out), err
}

// Command runs another of the program's commands on the same installation.
func (s *Server) Command(dir string, args ...string) (string, error) {
	return Run(s.T, dir, s.Env, Program(), args...)
}

// ClientEnv is the environment in which that person runs the command line.
func (s *Server) ClientEnv(who string) []string {
	return []string{
		"SUTLER_URL=" + s.URL + "/",
		"SUTLER_TOKEN=" + s.Tokens[who] + "\n",
		"PATH=" + filepath.Dir(Program()) + ":" + os.Getenv("PATH"),
	}
}

// CLI runs a client command with someone's token.
func (s *Server) CLI(who string, args ...string) (string, error) {
	return Run(s.T, s.Scratch, s.ClientEnv(who), Program(), args...)
}

// Offline runs a command that needs no server, and returns what it printed.
func Offline(t *testing.T, code int, dir string, args ...string) string {
	t.Helper()
	out, err := Run(t, dir, nil, Program(), args...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	}
	if got != code {
		t.Errorf("sutler %v ended with %d, want %d: %v%s", args, got, code, err, out)
	}
	return out
}
