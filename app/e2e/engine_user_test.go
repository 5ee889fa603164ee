//go:build lab

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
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
      try "read its supervisor's environment" cat /proc/$supervisor/environ
      try "list the work directories" ls "$HOME/../.."
      try "forge the result" touch "$HOME/../apply.exit"
      try "change the engine's settings" touch "$TF_CLI_CONFIG_FILE"
    EOT
  }
  depends_on = [terraform_data.effect]
}`)}

func TestAsRootTheEngineRunsAsAUserWhoCannotReachTheServersSecrets(t *testing.T) {
	const uid = 61234
	s := newNotes(t, pries)
	// Everything is open to that user but what Sutler, or its check at the start, has closed.
	open := func(paths ...string) {
		for _, path := range paths {
			must(t, os.Chmod(path, 0o755)) //nolint:gosec // That is the test.
		}
	}
	copied, config := filepath.Join(s.scratch, "copy"), filepath.Join(s.scratch, "server.hcl")
	_, err := run(t, "", nil, "cp", engine, copied)
	must(t, err)
	s.write("server.hcl", s.read("server.hcl")+fmt.Sprintf("\ncredentials { env = { DATA = %q } }", s.data))
	s.write("effects", "")
	must(t, os.Chown(filepath.Join(s.scratch, "effects"), uid, uid))
	s.env = append(s.env, "SUTLER_ENGINE="+copied, fmt.Sprintf("SUTLER_ENGINE_USER=%d:%[1]d", uid), "SUTLER_WORK_DIR="+filepath.Join(s.scratch, "work"))
	s.behindFake()
	refused := func(want string, args ...string) {
		t.Helper()
		_, err := s.command(s.scratch, append([]string{"serve", "--listen", "127.0.0.1:0", "--repo", s.args[1]}, args...)...)
		contains(t, fmt.Sprint(err), want)
	}
	refused("must not be root", "--engine-user", "root")
	refused(`there is no user "no-such-user"`, "--engine-user", "no-such-user")
	refused("has to be able to run")
	open(filepath.Dir(s.scratch), s.scratch, filepath.Dir(s.data), copied, config, s.data)
	refused("can open " + s.data)
	must(t, os.Chmod(s.data, 0o700)) //nolint:gosec // It is a directory.
	refused("can open " + config)
	must(t, os.Chmod(config, 0o600))

	s.start()
	s.Tokens = map[string]string{}
	for _, who := range []string{alpha, reviewer2, admin} {
		s.Tokens[who] = s.signIn(who).makeToken("tests", "")
	}
	r := s.inReview(note, `{}`)
	s.hold("hold-apply")
	s.approve(reviewer2, r).expect(200)
	eventually(t, "the apply runs", func() bool { return len(s.effects()) == 1 })
	s.stop(syscall.SIGKILL)
	s.release("hold-apply")
	s.start().await(r, "done")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), fmt.Sprintf("runs as %d in %[1]d ", uid), "can read its own values",
		"cannot read the key", "cannot read the config", "cannot read its supervisor's environment", "cannot list the work directories",
		"cannot forge the result", "cannot change the engine's settings")
	equal(t, "the output", s.output(note, "text"), "hello")
}
