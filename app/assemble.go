package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
)

// assemble builds the two use cases, and takes up whatever the last process left unfinished. A node that does not work needs no engine.
func (in *installation) assemble(ctx context.Context, self store.Node, state *tfstate.Backend, remote *hosted.Forge, ext Extension) (*portal.Portal, *reconcile.Worker, error) {
	source := platform.NewSource(in.repo, ext.BuiltInState)
	main, err := source.Main()
	if err != nil {
		return nil, nil, fmt.Errorf("read the platform repo at %s: %w", in.origin, err)
	}
	if err := in.checkEnvironments(ctx, self, main); err != nil {
		return nil, nil, err
	}
	file, err := config.Load(in.Config)
	if err != nil {
		return nil, nil, err
	}
	if err := in.makeWorkDir(); err != nil {
		return nil, nil, err
	}
	var engine *runner.Runner
	if self.Works {
		if engine, err = in.runner(ctx, filepath.Join(in.workDir(), "engine"), ext.Mirrors); err != nil {
			return nil, nil, err
		}
	}
	p := &portal.Portal{Store: in.store, Source: source, State: state, Keys: in.keys, Targets: file.Targets, Now: time.Now, Logger: in.log}
	if p.Forge, p.Embedded, err = in.forges(remote); err != nil {
		return nil, nil, err
	}
	worker := &reconcile.Worker{
		Store: in.store, Repo: in.repo, Source: source, Forge: p.Forge, Hosted: remote, Reviewer: p.Reviewer, Runner: engine, Keys: in.keys,
		Credentials: slices.Concat(ext.Credentials, file.Credentials), State: state, InitAdvice: ext.InitAdvice, Sandboxed: ext.BuiltInState,
		Prober: probe.Prober{Allowed: slices.Concat(ext.Prober.Allowed, file.Probed), Resolver: ext.Prober.Resolver},
		Node:   self.ID, Environments: self.Environments, Now: time.Now, Log: in.log,
	}
	p.Desk, worker.Buttons = reconcile.Desk{Worker: worker}, p
	return p, worker, errors.Join(in.store.Recover(ctx, self.ID), in.store.WakeDue(ctx))
}

// checkEnvironments refuses a worker that would have nothing to do. One that has lost an environment must still start for the others.
func (in *installation) checkEnvironments(ctx context.Context, self store.Node, main *platform.Snapshot) error {
	known := environmentsOf(main)
	unknown := slices.DeleteFunc(slices.Clone(self.Environments), func(name string) bool { return slices.Contains(known, name) })
	if readable := main.Broken == nil; len(unknown) == 0 || !readable {
		return nil
	}
	problem := fmt.Errorf("--environments names %s, and sutler.hcl has only %s", strings.Join(unknown, ", "), strings.Join(known, ", "))
	if len(unknown) == len(self.Environments) {
		return problem
	}
	in.log.WarnContext(ctx, problem.Error())
	return nil
}

func environmentsOf(main *platform.Snapshot) (names []string) {
	for _, environment := range main.Catalog.Environments {
		names = append(names, environment.Name)
	}
	return names
}
