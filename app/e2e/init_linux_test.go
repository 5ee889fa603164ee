package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// onTerminal runs the program on a real pseudo-terminal, and presses each string of keys at a prompt of its own.
func onTerminal(t *testing.T, keys []string, args ...string) (screen string, code int) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)
	defer func() { _ = keyboard.Close() }()
	Must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)
	cmd := exec.CommandContext(t.Context(), Program(), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	Must(t, cmd.Start())
	Must(t, terminal.Close())

	var shown strings.Builder
	output := bufio.NewReader(io.TeeReader(keyboard, &shown))
	for {
		if _, err := output.ReadString(']'); err != nil { // A prompt ends with its default, in brackets.
			break
		}
		if len(keys) == 0 {
			t.Fatalf("one question too many:\n%s", &shown)
		}
		_, err = keyboard.WriteString(keys[0])
		Must(t, err)
		keys = keys[1:]
	}
	_ = cmd.Wait() // The exit code says how it ended.
	return shown.String(), cmd.ProcessState.ExitCode()
}

func TestInitAsksOnATerminalAndWritesNothingIfItIsStopped(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "platform")
	for _, stop := range []string{"\x03", "\x04"} {
		screen, code := onTerminal(t, []string{"gitlab\r", stop}, "init", dir)
		_, err := os.Stat(dir)
		if code != 1 || !os.IsNotExist(err) || !strings.Contains(screen, "nothing was written") {
			t.Fatalf("%q ends with %d, and the directory gives %v:\n%s", stop, code, err, screen)
		}
	}

	keys := []string{"\r", "git@github.com:acme/platform.git\r", "Octa\r", "Okta\r", "acme.okta.com\r", "\r", "Research\r", "ML Research\r", "\r"}
	screen, code := onTerminal(t, keys, "init", dir, "--admins", "Sutler Admins")
	Equal(t, "the exit code", code, 0)
	Contains(t, screen, "Choose okta", "https://github.com/acme/platform", "sutler doctor --prove")
	repo := testrepo.Checkout{T: t, Dir: dir}
	Contains(t, repo.Git("show", "HEAD:sutler.hcl"), "team \"research\" {\n  groups = [\"ML Research\"]", `admins { groups = ["Sutler Admins"] }`)
	Equal(t, "what is not committed", repo.Git("status", "--porcelain", "--ignored"), "!! .sutler/")
	Contains(t, Offline(t, 0, dir, "check"), "No faults, and 0 warnings.")

	screen, code = onTerminal(t, nil, "init", dir)
	Equal(t, "the exit code of a second run", code, 1)
	Contains(t, screen, "already exists")
	screen, _ = onTerminal(t, nil, "init", "--yes", t.TempDir())
	Contains(t, screen, "Put your teams and groups in sutler.hcl")
	Offline(t, 2, t.TempDir(), "init", "--forge", "bitbucket")
}
