//go:build lab

package runner_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

func TestLabAProviderBehindALauncherIsSealedAlikeAndMustNotChange(t *testing.T) {
	const provider = "registry.terraform.io/hashicorp/dns"
	mirror, dir := filepath.Join(t.TempDir(), "the team's mirror"), t.TempDir()
	if err := os.CopyFS(filepath.Join(mirror, provider), os.DirFS(filepath.Join(os.Getenv("LAB_PROVIDERS"), provider))); err != nil {
		t.Fatal(err)
	}
	program := must(filepath.Glob(filepath.Join(mirror, provider, "*/*/terraform-provider-*")))[0]
	spec := runner.Spec{Dir: "m", Backend: "terraform {}", Files: map[string]runner.File{
		"m/main.tf": {Content: []byte("terraform {\n required_providers {\n dns = { source = \"" + provider + "\" }\n }\n}\n" +
			"resource \"dns_a_record_set\" \"a\" {\n zone = \"lab.test.\"\n addresses = [\"192.0.2.1\"]\n}")},
	}}
	ws := must(runner.New(t.Context(), runner.Config{Engine: os.Getenv("SUTLER_ENGINE"), Dir: dir, Mirrors: []string{mirror}})).Workspace("w")
	var log bytes.Buffer
	initialise := func() error { return errors.Join(ws.Prepare(spec), ws.Init(t.Context(), runner.Env{}, &log)) }
	launched := func() bool {
		return must(os.Stat(must(filepath.Glob(filepath.Join(dir, "work/w/root/.terraform/providers", provider, "*/*/terraform-provider-*")))[0])).Size() < 1<<10
	}
	touch := func(at time.Time) {
		if err := os.Chtimes(program, at, at); err != nil {
			t.Fatal(err)
		}
	}

	touch(time.Now())
	if err := initialise(); err != nil || launched() {
		t.Fatalf("a provider that has just been written must be left to the engine (%v): %s", err, &log)
	}
	plain := must(ws.Resolved())
	spec.Files["m/.terraform.lock.hcl"] = runner.File{Content: must(os.ReadFile(filepath.Join(dir, "work/w/root/.terraform.lock.hcl")))}
	for deadline := time.Now().Add(time.Minute); !launched(); {
		if err := initialise(); err != nil || time.Now().After(deadline) {
			t.Fatalf("no launcher (%v): %s", err, &log)
		}
	}
	if sealed := must(ws.Resolved()); !slices.Equal(sealed, plain) {
		t.Errorf("resolved as %v, and without a launcher as %v", sealed, plain)
	}
	if planned, err := ws.Plan(t.Context(), runner.Env{}, runner.Scope{}, &log); !bytes.Contains(planned, []byte("dns_a_record_set.a")) {
		t.Fatalf("no plan (%v): %s", err, &log)
	}

	before, file := must(os.Stat(program)), must(os.OpenFile(program, os.O_WRONLY, 0))
	if _, err := file.WriteAt([]byte("other"), before.Size()-5); errors.Join(err, file.Close()) != nil {
		t.Fatal(err)
	}
	touch(before.ModTime())
	_, planErr := ws.Plan(t.Context(), runner.Env{}, runner.Scope{}, &log)
	for _, err := range []error{planErr, ws.StartApply(runner.Env{})} {
		if err == nil || !strings.Contains(err.Error(), "has changed since the engine verified it") {
			t.Errorf("with a provider of the same size and date, and other bytes: %v", err)
		}
	}
	if err := initialise(); !errors.Is(err, runner.ErrEngine) || !strings.Contains(log.String(), "checksum") {
		t.Errorf("the next init must hold it against the lock file (%v): %s", err, &log)
	}
}
