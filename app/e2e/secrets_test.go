package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestSensitiveValuesReachNoPageReplyLogCommitOrRow(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	var seen strings.Builder
	refusal := s.Call(Alpha, "POST", "/requests", s.Submission("create", Note, `{"token": "pasted-91c2"}`)).Expect(422, "secret")
	seen.WriteString(refusal.Body)

	// The second plan holds the secret unmarked, and a failed apply quotes what it printed.
	s.Touch("fail-apply")
	r := s.Land(s.InReview(Note, `{}`), "failed")
	s.Remove("fail-apply")
	s.Stop(syscall.SIGTERM)
	s.Write("token", "rotated-token-22aa")
	s.Start()
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")

	browser := s.SignIn(Admin)
	page := browser.Text("/requests/" + r.ID)
	Contains(t, page, "input (sensitive) → (sensitive)", "token: (sensitive), key: (sensitive), server: , phase: apply.",
		"not published, because they contain a secret: unmarked.")
	for _, path := range []string{"/requests/" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + Note} {
		seen.WriteString(browser.Page(path).Body)
	}
	seen.WriteString(s.SignIn(Alpha).Page("/new/note").Expect(200).Body)
	for _, path := range []string{"/requests", "/resources/" + Note, "/resources/" + Note + "/outputs?format=env"} {
		seen.WriteString(s.Call(Admin, "GET", path, nil).Expect(200).Body)
	}
	Equal(t, "outputs", s.Call(Admin, "GET", "/resources/"+Note+"/outputs", nil).Body, `{"gpus":0,"text":"hello"}`+"\n")
	seen.WriteString(s.Git("log", "--all", "--patch", "--min-parents=1"))
	seen.WriteString(s.Read("server.log"))

	exported := filepath.Join(s.Scratch, "exported")
	_, err := s.Command(s.Scratch, "state", "export", Note, "--out", exported)
	Must(t, err)
	Contains(t, s.Read("exported"), "rotated-token-22aa")

	Eventually(t, "the work directory is gone", func() bool {
		entries, err := os.ReadDir(filepath.Join(s.Data, "engine", "work"))
		return err == nil && len(entries) == 0
	})
	s.Stop(syscall.SIGTERM)
	Absent(t, seen.String()+s.OnDisk(), "s3cr3t", "pasted-91c2", "rotated-token", "default-token", CloudKey, ServerOnly)
}

// printsEnvironment is the company's repo with a module that prints its environment into the log,
// and writes it to a file, where nothing is scrubbed.
var printsEnvironment = scaffold.Files{"sutler.hcl": Company["sutler.hcl"], "modules/note/print.tf": []byte(`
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
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, printsEnvironment).BehindFakeSSO()
	s.Write("server.hcl", s.Read("server.hcl")+leases)
	s.Write("lease", `#!/bin/sh
echo $SUTLER_RUN_PHASE >> leased
printf '{"secrets": {"LEASED_KEY": "leased-%s-%s-%s"}}' $SUTLER_RUN_TEAM $SUTLER_RUN_PHASE $$`)
	s.Env = append(s.Env, "BETA_KEY=beta-key-44dd", "VAULT_TOKEN=vault-token-55ee", "https_proxy="+strings.Replace(s.SSO.URL, "//", "//sutler:proxy-key-66ff@", 1))
	r := s.Start().MakeTokens().InReview(Note, `{}`)
	Equal(t, "leases before the approval", s.Read("leased"), "plan\n")

	// The server that reads the log is not the one that fetched the key.
	s.Engine.Hold("apply")
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "the apply runs", func() bool { return len(s.Effects()) == 1 })
	s.Stop(syscall.SIGKILL)
	s.Engine.Release("apply")
	s.Start().Await(r, "done")
	Equal(t, "leases", strings.Fields(s.Read("leased")), []string{"plan", "plan", "apply", "plan"})

	got := s.Read("env-alpha")
	Contains(t, got, "TEAM_KEY=alpha-key-11aa\n", "LEASED_KEY=leased-alpha-apply-", "PHASE=apply\n")
	ours := regexp.MustCompile(`^(TF_\w+|PLUGIN_\w+|PATH|HOME|TMPDIR|PWD|OLDPWD|SHLVL|_|GOGC|CHECKPOINT_DISABLE|AWS_EC2_METADATA_DISABLED|https_proxy)=`)
	var names []string
	for line := range strings.Lines(got) {
		if name, _, _ := strings.Cut(line, "="); !ours.MatchString(line) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	Equal(t, "what the module gets beside the engine's own settings", names, []string{"CLOUD_KEY", "LEASED_KEY", "PHASE", "SCRATCH", "TEAM_KEY"})
	Absent(t, got, oidctest.ClientSecret, ServerOnly, "vault-token", "beta-key", "prod-key", "postgres://")

	page := s.SignIn(Alpha).Text("/requests/" + r.ID)
	Contains(t, page, "LEASED_KEY=(sensitive)", "TEAM_KEY=(sensitive)", "TF_HTTP_PASSWORD=(sensitive)", "http://sutler:(sensitive)@")
	Absent(t, page+s.Read("server.log")+fmt.Sprint(s.AuditLog("")), "leased-alpha", "bGVhc2VkLWFscGhh", "alpha-key", "proxy-key")

	// Nor does anything that opens a door rest in clear on the server's disk.
	s.Stop(syscall.SIGTERM)
	Absent(t, s.OnDisk(), "leased-alpha", "fake-refresh_token", s.Tokens[Alpha], oidctest.ClientSecret)
}
