package apptest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/demo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/testkit/replay"
)

// Server is one `sutler demo` or `sutler serve`, which a test may stop and start again.
type Server struct {
	*Client
	// Repo is what to give `git clone`.
	Repo string
	// Data is its data directory. Scratch has its config file and its log, and is where modules note their effects.
	Data, Scratch string
	// Env and Args are the settings of the next start. Of two entries for one variable, the later wins.
	Env, Args []string
	// Serve is false for the demo.
	Serve  bool
	Engine Engine

	// Process is nil for a server that is stopped, or that runs in the test's process.
	Process *exec.Cmd
	// Exited is closed once the server has ended.
	Exited chan struct{}
	// stop is nil unless the server runs. It returns an error for one that did not end cleanly.
	stop func(syscall.Signal) error
	// skipped is how far the clock is ahead, in nanoseconds.
	skipped atomic.Int64
	// postgres is the URL of its database, or "" on SQLite.
	postgres string
}

// Engine lets a test steer the engine's commands, such as "plan" and "apply". On the built program it needs ForNotes.
type Engine interface {
	// Hold makes each plan wait before it begins, or each apply once its effect has begun.
	Hold(command string)
	// Fail makes the command print a line and fail.
	Fail(command, line string)
	// Release undoes Hold and Fail.
	Release(command string)
	// Count returns how often the command has been started.
	Count(command string) int
}

// NewServer sets up a demo with those arguments. It is stopped when the test ends.
func NewServer(t testing.TB, args ...string) *Server {
	t.Helper()
	s := &Server{Client: &Client{T: t}, Data: filepath.Join(t.TempDir(), "data dir"), Scratch: t.TempDir(), Args: args}
	s.Env = append(programEnv(), "SUTLER_DATA="+s.Data, "SUTLER_ENGINE="+EngineProgram(), "SERVER_ONLY="+ServerOnly)
	// Scheduled drift checks follow the time of day, so a test that wants them sets its own interval.
	s.Env = append(s.Env, "SUTLER_DRIFT_EVERY=0")
	if location := storetest.Location(t); store.IsPostgres(location) {
		s.postgres = location
		s.Env = append(s.Env, "SUTLER_DATABASE_URL="+location)
	}
	s.Engine = engineScript{s}
	if recordings != nil {
		s.Engine = replay.New(t, recordings, buildProgram)
	}
	t.Cleanup(func() {
		s.Engine.Release("plan")
		s.Engine.Release("apply")
		s.Stop(syscall.SIGTERM)
		if t.Failed() {
			t.Logf("the server's log:\n%s", s.Read("server.log"))
		}
	})
	return s
}

// Start returns once the server answers.
func (s *Server) Start() *Server {
	s.T.Helper()
	s.reserveStatePort()
	infoFile := filepath.Join(s.Data, "demo.json")
	_ = os.Remove(infoFile) // It is missing before the first start.
	log, err := os.OpenFile(filepath.Join(s.Scratch, "server.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	Must(s.T, err)
	logged := len(s.Read("server.log"))
	args := []string{"demo", "--listen", "127.0.0.1:0"}
	if s.Serve {
		args = []string{"serve", "--listen", strings.TrimPrefix(s.URL, "http://")}
	}
	args = append(args, s.Args...)
	s.Exited = make(chan struct{})
	if executor, inProcess := s.Engine.(*replay.Executor); inProcess {
		s.startInProcess(args, executor, log)
	} else {
		s.startProgram(args, log)
	}

	Eventually(s.T, "the server answers", func() bool {
		select {
		case <-s.Exited:
			s.T.Fatal("the server ended")
		default:
		}
		if s.Serve {
			return strings.Contains(s.Read("server.log")[logged:], "Sutler is serving")
		}
		return s.readInfo(infoFile)
	})
	return s
}

// readInfo reports whether the demo has written its address and its tokens yet.
func (s *Server) readInfo(file string) bool {
	text, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	info := demo.Info{Tokens: s.Tokens}
	Must(s.T, json.Unmarshal(text, &info))
	s.URL, s.Repo, s.Tokens = info.URL, info.Repo, info.Tokens
	return true
}

// Stop sends the signal, unless that is 0, and waits for the end. A server in the test's process takes only SIGTERM.
func (s *Server) Stop(signal syscall.Signal) {
	s.T.Helper()
	if s.stop == nil {
		return
	}
	if err := s.stop(signal); err != nil {
		s.T.Errorf("the server did not stop cleanly: %v", err)
	}
	s.Process, s.stop = nil, nil
}

// AwaitExit waits for a server that gives up by itself.
func (s *Server) AwaitExit() {
	<-s.Exited
	s.Process, s.stop = nil, nil
}
