package apptest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/sutler-portal/sutler/app/demo"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/server"
	"github.com/sutler-portal/sutler/app/testkit/replay"
)

// tick is how often a server in the test's process looks for due work. Each look costs a query of every queue, in every test.
const tick = 900 * time.Millisecond

// commands has the settings of the two commands that start a server.
type commands struct {
	Demo  demo.Settings   `cmd:""`
	Serve server.Settings `cmd:""`
}

// startInProcess does what the program would do with those arguments, and closes log at the end.
func (s *Server) startInProcess(args []string, executor *replay.Executor, log *os.File) {
	s.T.Helper()
	var settings commands
	parser, err := kong.New(&settings, kong.Resolvers(kong.ResolverFunc(s.lookUpSetting)))
	Must(s.T, err)
	_, err = parser.Parse(args)
	Must(s.T, err)
	s.copyMigratedDatabase()

	forTest := func(ext *server.Extension) {
		ext.Now, ext.Tick = s.Now, tick
		usual := ext.Engine
		ext.Engine = func(config *runner.Config) {
			if usual != nil {
				usual(config)
			}
			config.Executor = executor.Wrap
		}
	}
	logger := func(level slog.Level) *slog.Logger {
		return slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: level}))
	}
	ctx, cancel := context.WithCancel(context.Background())
	exited, serve := s.Exited, s.Serve
	var failure error
	go func() {
		defer close(exited)
		defer func() { _ = log.Close() }()
		if serve {
			failure = server.Serve(ctx, settings.Serve, log, logger(slog.LevelInfo), forTest)
		} else {
			failure = demo.Run(ctx, settings.Demo, log, logger(slog.LevelWarn), forTest)
		}
	}()
	s.stop = func(signal syscall.Signal) error {
		cancel()
		<-exited
		awaitForks()
		if signal != syscall.SIGTERM {
			return fmt.Errorf("%q needs a process, so this test belongs in app/e2e", signal)
		}
		return failure
	}
}

// awaitForks returns once no child is half started. Such a child has copies of the listeners that the next start wants.
func awaitForks() {
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
}

// lookUpSetting gives a flag the value of its variable in Env, since the test's own environment is shared by all servers.
func (s *Server) lookUpSetting(_ *kong.Context, _ *kong.Path, setting *kong.Flag) (any, error) {
	for _, name := range setting.Envs {
		if value := s.getenv(name); strings.TrimSpace(value) != "" {
			return value, nil
		}
	}
	return nil, nil
}

func (s *Server) getenv(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// copyMigratedDatabase spares a first start on SQLite the migrations.
func (s *Server) copyMigratedDatabase() {
	file := filepath.Join(s.Data, "sutler.db")
	if _, err := os.Stat(file); err == nil || s.getenv("SUTLER_DATABASE_URL") != "" {
		return
	}
	Must(s.T, os.MkdirAll(s.Data, 0o700))
	storetest.WriteMigrated(s.T, file)
}

// Now is the server's clock. It runs like the real one, and is ahead of it by all that Skip has added.
func (s *Server) Now() time.Time { return time.Now().Add(time.Duration(s.skipped.Load())) }

// Skip moves the clock forward, once no run is under way: to that run, the jump would look like the loss of its worker.
func (s *Server) Skip(d time.Duration) {
	s.T.Helper()
	if recordings == nil {
		s.T.Fatal("the clock of the built program cannot be moved")
	}
	s.awaitNoRun()
	s.advanceHeartbeat(d)
	s.skipped.Add(int64(d))
}

// advanceHeartbeat records the heartbeat that the server would have sent by the end of a skip. Until its next one it would otherwise
// count as down, and a request that is woken just then would wait half a minute for the sweep.
func (s *Server) advanceHeartbeat(d time.Duration) {
	s.T.Helper()
	ctx := s.T.Context()
	db, err := store.Open(ctx, cmp.Or(s.postgres, filepath.Join(s.Data, "sutler.db")), s.Now, slog.New(slog.DiscardHandler))
	Must(s.T, err)
	s.T.Cleanup(func() { Must(s.T, db.Close()) })
	nodes, err := db.Nodes(ctx)
	Must(s.T, err)
	for _, node := range nodes {
		node.Seen = s.Now().Add(d)
		Must(s.T, db.NodeHeartbeat(ctx, node))
	}
}
