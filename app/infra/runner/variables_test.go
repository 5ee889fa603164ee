package runner_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

const encryptedRoot = `
variable "passphrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "gcm" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.gcm }
  }
}
`

func TestCommandsOnTheStateGetAKeyFromAVarFileAlsoAfterARestart(t *testing.T) {
	engine, err := runner.New(t.Context(), runner.Config{Engine: os.Getenv("SUTLER_ENGINE"), Dir: t.TempDir(), Mirrors: []string{t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	if engine.Command() != "tofu" {
		t.Skip("only OpenTofu encrypts a state")
	}
	var log bytes.Buffer
	check := func(command string, err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, &log)
		}
	}
	before := engine.Workspace("one")
	check("prepare", before.Prepare(runner.Spec{
		Dir: "root", VarFiles: []string{"keys/dev.tfvars"}, Backend: runner.LocalBackend,
		Files: map[string]runner.File{
			"root/main.tf":    {Content: []byte(encryptedRoot)},
			"keys/dev.tfvars": {Content: []byte(`passphrase = "only-for-this-test"`)},
		},
	}))
	check("init", before.Init(t.Context(), runner.Env{}, &log))

	after := engine.Workspace("one")
	_, err = after.ShowState(t.Context(), runner.Env{}, &log)
	check("show", err)
	_, err = after.PullState(t.Context(), runner.Env{}, &log)
	check("state pull", err)
	_, err = after.FindLock(t.Context(), runner.Env{})
	check("state rm", err)
}
