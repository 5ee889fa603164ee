package apptest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// startProgram starts the built program with those arguments, and closes log.
func (s *Server) startProgram(args []string, log *os.File) {
	s.T.Helper()
	defer func() { Must(s.T, log.Close()) }()
	cmd := exec.CommandContext(context.Background(), Program(), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = s.Env, log, log
	Must(s.T, cmd.Start())
	exited := s.Exited
	go func() {
		defer close(exited)
		_ = cmd.Wait() // stop reads the result.
	}()
	s.Process = cmd
	s.stop = func(signal syscall.Signal) error {
		_ = cmd.Process.Signal(signal) // It may have ended already, which the check below reports.
		<-exited
		if signal != syscall.SIGKILL && !cmd.ProcessState.Success() {
			return errors.New(cmd.ProcessState.String())
		}
		return nil
	}
}

// engineScript is the Engine of the built program: a script before the real engine, which obeys files in the scratch directory.
// The script also notes the process of an apply in apply.pid. While the file "impatient" exists, the engine gives up on its state
// at the first refusal.
type engineScript struct{ server *Server }

func (e engineScript) install() {
	s := e.server
	s.Write("engine", fmt.Sprintf(`#!/bin/sh
[ -z "$SCRATCH" ] || echo "$1" >> "$SCRATCH/commands"
[ ! -e "$SCRATCH/refuse-$1" ] || { cat "$SCRATCH/refuse-$1"; exit 1; }
[ "$1" != plan ] || while [ -e "$SCRATCH/hold-plan" ]; do sleep 0.05; done
[ "$1" != apply ] || echo $$ > "$SCRATCH/apply.pid"
[ ! -e "$SCRATCH/impatient" ] || export TF_HTTP_RETRY_MAX=0
exec %q "$@"
`, EngineProgram()))
	s.Env = append(s.Env, "SUTLER_ENGINE="+filepath.Join(s.Scratch, "engine"))
}

// Hold relies on the note module for an apply, whose provisioner waits while hold-apply exists.
func (e engineScript) Hold(command string) { e.server.Touch("hold-" + command) }

func (e engineScript) Fail(command, line string) { e.server.Write("refuse-"+command, line+"\n") }

func (e engineScript) Release(command string) {
	e.server.Remove("hold-" + command)
	e.server.Remove("refuse-" + command)
}

func (e engineScript) Count(command string) int {
	return strings.Count(e.server.Read("commands"), command+"\n")
}
