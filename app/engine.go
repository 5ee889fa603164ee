package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

// makeWorkDir leaves the mode of one that exists alone.
func (s Settings) makeWorkDir() error {
	if s.EngineUser != "" && s.WorkDir == "" {
		return errors.New("--engine-user needs --work-dir, outside the data directory, which has to stay closed to that user")
	}
	return os.MkdirAll(s.workDir(), 0o711) //nolint:gosec // The engine's user has to pass through it.
}

// runner refuses an engine user who could read the server's secrets after all.
func (in *installation) runner(ctx context.Context, dir string, mirrors []string) (*runner.Runner, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	engine, err := runner.New(ctx, runner.Config{
		Engine: in.Engine, More: in.MoreEngines, User: in.EngineUser, Dir: dir, Mirrors: slices.Concat(mirrors, in.mirrors()), Supervisor: []string{self, SuperviseCommand},
		Limits: in.Limits,
	})
	if err != nil {
		return nil, err
	}
	for _, path := range []string{in.Data, in.SecretKeyFile, in.Config} {
		switch exposed, err := engine.Exposes(ctx, path); {
		case err != nil:
			return nil, err
		case exposed:
			return nil, fmt.Errorf("the engine's user %s can open %s; make root its owner, and close it with chmod go=", in.EngineUser, path)
		}
	}
	return engine, nil
}
