package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/sutler-portal/sutler/app/cli"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func TestValidateTakesEveryVariableFromTheFile(t *testing.T) {
	t.Parallel()
	repo := testrepo.Checkout{T: t, Dir: t.TempDir()}
	repo.Write("m/main.tf", PickyModule+`
variable "name" { type = string }
variable "token" {
  sensitive = true
  default   = "long enough"
  validation {
    condition     = length(var.token) > 8
    error_message = "${var.token} is too short."
  }
}`)
	validate := func(code int, values string) (v cli.Validation) {
		t.Helper()
		repo.Write("values.json", values)
		if out := Offline(t, code, repo.Dir, "validate", "m", "--values", "values.json"); code != 2 {
			Must(t, json.Unmarshal([]byte(out), &v))
		}
		return v
	}
	deferred := []cli.Finding{{Field: "checksum", Message: "The plan decides the rule at main.tf:9."}}
	Equal(t, "accepted", validate(0, "\ufeff{\"name\": \"Any Name\"}\r\n"), cli.Validation{Fields: 4, Errors: []cli.Finding{}, Deferred: deferred})
	Equal(t, "rejected", validate(1, `{"sise": 1, "token": "hunter2"}`).Errors, []cli.Finding{
		{Field: "sise", Message: "There is no such field. Check its spelling."}, {Field: "name", Message: "Fill this in."},
		{Field: "token", Message: "The platform team's rules do not accept this value."},
	})
	for _, values := range []string{`[]`, `null`, `{"name": `, `{"name": "a", "name": "b"}`} {
		validate(2, values)
	}
	repo.Write("values.json", `{}`)
	Offline(t, 2, repo.Dir, "validate", "missing", "--values", "values.json")
	Offline(t, 2, repo.Dir, "validate", "m", "--values", "missing.json")
}

func TestCheckFindsWhatWouldBreakAForm(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, testrepo.Existing(t,
		StoresFile, "stores = {\n  a = { sise = 1 }\n  b = { rules = [{ prefix = \"x\" }] }\n}\n",
		"stacks/storage/prod.tfvars.json", `{"stores": {"c": {"tier": "warm"}}}`,
		"stacks/storage/common.tfvars", "",
		"environments/dev/alpha/note/big.tfvars", "gpus = 99\n", "environments/dev/beta/note/leak.tfvars", "token = \"x\"\n",
		"environments/prod/note.tfvars", "regoin = \"north\"\n",
	))
	Contains(t, Offline(t, 1, "", "check", dir),
		`dev.tfvars:2: "a": sise: There is no such field`, `dev.tfvars:3: "b": rules: This does not fit the field`, "In prod: The root fails its own rule at stacks/storage/main.tf:16",
		"Nothing in the repo sets the variable project", "big.tfvars: gpus: Ask for 64 GPUs at most.", "leak.tfvars: token: This is a secret", `note.tfvars sets "regoin"`)
	Offline(t, 2, "", "check", filepath.Join(dir, "missing"))
	fresh := t.TempDir()
	Offline(t, 0, fresh, "init")
	Contains(t, Offline(t, 0, fresh, "check"), "No faults, and 0 warnings.")
}

func TestCheckRunsThePoliciesTests(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Run(t, dir, nil, Program(), "init")
	Must(t, err)
	out, err := Run(t, dir, nil, Program(), "check")
	Must(t, err)
	Contains(t, out, "They compile, and pass ")
	Must(t, os.WriteFile(dir+"/policies/mine_test.rego", []byte("package main\ntest_mine if 1 > 2\n"), 0o600))
	out, err = Run(t, dir, nil, Program(), "check")
	exits(t, err, 1)
	Contains(t, out+err.Error(), "policies/mine_test.rego:2", "test_mine")
}
