package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// printsEnvironment is the company's repo with a module that prints its environment into the log,
// and writes it to a file, where nothing is scrubbed.
var printsEnvironment = scaffold.Files{"sutler.hcl": company["sutler.hcl"], "modules/note/print.tf": []byte(`
resource "terraform_data" "print" {
  provisioner "local-exec" { command = "env | tee $SCRATCH/env-${var.team}; echo $LEASED_KEY | base64" }
  depends_on = [terraform_data.effect]
}`)}

// leases gives each team keys of its own, and through a command a new key for each run.
const leases = `
credentials {
  team    = "alpha"
  secrets = { TEAM_KEY = "alpha-key-11aa" }
}
credentials {
  team    = "beta"
  secrets = { TEAM_KEY = "beta-key-22bb", BETA_KEY = env("BETA_KEY") }
}
credentials {
  environment = "prod"
  secrets     = { PROD_KEY = "prod-key-33cc" }
}
credentials { command = ["./lease"] }`

func TestAModuleThatPrintsItsEnvironmentGetsOnlyItsOwnCredentialsAndLogsNone(t *testing.T) {
	t.Parallel()
	s := newNotes(t, printsEnvironment).behindFake()
	s.write("server.hcl", s.read("server.hcl")+leases)
	s.write("lease", `#!/bin/sh
echo $SUTLER_RUN_PHASE >> leased
printf '{"secrets": {"LEASED_KEY": "leased-%s-%s-%s"}}' $SUTLER_RUN_TEAM $SUTLER_RUN_PHASE $$`)
	s.env = append(s.env, "BETA_KEY=beta-key-44dd", "VAULT_TOKEN=vault-token-55ee", "https_proxy="+strings.Replace(s.idp.URL, "//", "//sutler:proxy-key-66ff@", 1))
	r := s.start().makeTokens().inReview(note, `{}`)
	equal(t, "leases before the approval", s.read("leased"), "plan\n")

	// The server that reads the log is not the one that fetched the key.
	s.hold("hold-apply")
	s.approve(reviewer2, r).expect(200)
	eventually(t, "the apply runs", func() bool { return len(s.effects()) == 1 })
	s.stop(syscall.SIGKILL)
	s.release("hold-apply")
	s.start().await(r, "done")
	equal(t, "leases", strings.Fields(s.read("leased")), []string{"plan", "plan", "apply", "plan"})

	got := s.read("env-alpha")
	contains(t, got, "TEAM_KEY=alpha-key-11aa\n", "LEASED_KEY=leased-alpha-apply-", "PHASE=apply\n")
	ours := regexp.MustCompile(`^(TF_\w+|PLUGIN_\w+|PATH|HOME|TMPDIR|PWD|OLDPWD|SHLVL|_|GOGC|CHECKPOINT_DISABLE|AWS_EC2_METADATA_DISABLED|https_proxy)=`)
	var names []string
	for line := range strings.Lines(got) {
		if name, _, _ := strings.Cut(line, "="); !ours.MatchString(line) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	equal(t, "what the module gets beside the engine's own settings", names, []string{"CLOUD_KEY", "LEASED_KEY", "PHASE", "SCRATCH", "TEAM_KEY"})
	absent(t, got, oidctest.ClientSecret, serverOnly, "vault-token", "beta-key", "prod-key", "postgres://")

	page := s.signIn(alpha).text("/requests/" + r.ID)
	contains(t, page, "LEASED_KEY=(sensitive)", "TEAM_KEY=(sensitive)", "TF_HTTP_PASSWORD=(sensitive)", "http://sutler:(sensitive)@")
	absent(t, page+s.read("server.log")+fmt.Sprint(s.audited("")), "leased-alpha", "bGVhc2VkLWFscGhh", "alpha-key", "proxy-key")

	// Nor does anything that opens a door rest in clear on the server's disk.
	s.stop(syscall.SIGTERM)
	absent(t, s.onDisk(), "leased-alpha", "fake-refresh_token", s.Tokens[alpha], oidctest.ClientSecret)
}
