//go:build lab

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/signing/signingtest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// A module that tries what the engine's own user must not be able to do, and says how each went.
var pries = scaffold.Files{"modules/note/pry.tf": []byte(`
resource "terraform_data" "pry" {
  provisioner "local-exec" {
    command = <<-EOT
      try() { what=$1; shift; if "$@" >/dev/null 2>&1; then echo "can $what"; else echo "cannot $what"; fi; }
      echo "runs as $(id -u) in $(id -G)"
      supervisor=$(cut -d' ' -f4 /proc/$PPID/stat)
      try "read its own values" cat ../../sutler.tfvars
      try "read the key" cat "$DATA/secret.key"
      try "read the config" cat "$SCRATCH/server.hcl"
      try "read the signing key" cat "$SCRATCH/signing.key"
      try "see its passphrase" sh -c 'env | grep SUTLER_SIGNING'
      try "read its supervisor's environment" cat /proc/$supervisor/environ
      try "list the work directories" ls "$HOME/../.."
      try "forge the result" touch "$HOME/../apply.exit"
      try "change the engine's settings" touch "$TF_CLI_CONFIG_FILE"
    EOT
  }
  depends_on = [terraform_data.effect]
}`)}

func TestAsRootTheEngineRunsAsAUserWhoCannotReachTheServersSecrets(t *testing.T) {
	if !tier.AsRoot(t) {
		return
	}
	const uid = 61234
	files := WithLogins(t, nil, RandomPassword)
	maps.Copy(files, pries)
	s := NewNotes(t, files)
	// Everything is open to that user but what Sutler, or its check at the start, has closed.
	open := func(paths ...string) {
		for _, path := range paths {
			Must(t, os.Chmod(path, 0o755)) //nolint:gosec // That is the test.
		}
	}
	copied, config := filepath.Join(s.Scratch, "copy"), filepath.Join(s.Scratch, "server.hcl")
	_, err := Run(t, "", nil, "cp", EngineProgram(), copied)
	Must(t, err)
	s.Write("server.hcl", s.Read("server.hcl")+fmt.Sprintf("\ncredentials { env = { DATA = %q } }", s.Data))
	s.Write("effects", "")
	Must(t, os.Chown(filepath.Join(s.Scratch, "effects"), uid, uid))
	s.Env = append(s.Env, "SUTLER_ENGINE="+copied, fmt.Sprintf("SUTLER_ENGINE_USER=%d:%[1]d", uid), "SUTLER_WORK_DIR="+filepath.Join(s.Scratch, "work"))
	s.BehindFakeSSO()
	refused := func(want string, args ...string) {
		t.Helper()
		_, err := s.Command(s.Scratch, append([]string{"serve", "--listen", "127.0.0.1:0", "--repo", s.Args[1]}, args...)...)
		Contains(t, fmt.Sprint(err), want)
	}
	refused("must not be root", "--engine-user", "root")
	refused(`there is no user "no-such-user"`, "--engine-user", "no-such-user")
	refused("has to be able to run")
	open(filepath.Dir(s.Scratch), s.Scratch, filepath.Dir(s.Data), copied, config, s.Data)
	refused("can open " + s.Data)
	Must(t, os.Chmod(s.Data, 0o700)) //nolint:gosec // It is a directory.
	refused("can open " + config)
	Must(t, os.Chmod(config, 0o600))
	signingKey := filepath.Join(s.Scratch, "signing.key")
	s.Write("signing.key", signingtest.SSH(t, "open up").Private)
	s.Env = append(s.Env, "SUTLER_COMMITTER=S <s@example.com>", "SUTLER_SIGNING_KEY_FILE="+signingKey, "SUTLER_SIGNING_KEY_PASSPHRASE=open up")
	open(signingKey)
	refused("can open " + signingKey)
	Must(t, os.Chmod(signingKey, 0o600))

	s.Start()
	s.Tokens = map[string]string{}
	for _, who := range []string{Alpha, Reviewer2, Admin} {
		s.Tokens[who] = s.SignIn(who).MakeToken("tests", "")
	}
	r := s.InReview(Note, `{}`)
	s.Engine.Hold("apply")
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "the apply runs", func() bool { return len(s.Effects()) == 1 })
	s.Stop(syscall.SIGKILL)
	s.Engine.Release("apply")
	s.Start().Await(r, "done")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), fmt.Sprintf("runs as %d in %[1]d ", uid), "can read its own values",
		"cannot read the key", "cannot read the config", "cannot read its supervisor's environment", "cannot list the work directories",
		"cannot forge the result", "cannot change the engine's settings", "cannot read the signing key", "cannot see its passphrase")
	Equal(t, "the output", s.Output(Note, "text"), "hello")

	// That user can open the files in memory that take the place of a plan with secrets.
	values, _ := newKey()
	s.Land(s.InReview(Login, values), "done")
	Equal(t, "the password", s.Revealed(Alpha, Login, "password"), s.Effects()[2])
}
