//go:build lab

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// snippetsOf returns the snippets in one language from a resource's usage notes.
func snippetsOf(s *Server, resource, language string) []string {
	s.T.Helper()
	page := s.SignIn(Alpha).Page("/resources/" + resource).Expect(200)
	page.Body, _, _ = strings.Cut(page.Body, `id="elsewhere"`)
	return page.All(`<code class="language-` + language + `">(.*?)</code>`)
}

// quiet switches off what the clients would report to their makers.
const quiet = "export DVC_NO_ANALYTICS=1 MLFLOW_DISABLE_TELEMETRY=true DO_NOT_TRACK=true\n"

// as runs a script with a team's own identity, or with none if team is "".
func as(t testing.TB, team, script string) (string, error) {
	t.Helper()
	if team != "" {
		script = ". " + filepath.Join(lab(t, "DIR"), team+".env") + "\n" + script
	}
	return Run(t, t.TempDir(), []string{"CLIENTS=" + lab(t, "CLIENTS")}, "sh", "-ec", quiet+script)
}

// useBucket runs each of a bucket's snippets as it stands, and checks what they leave in the bucket.
func useBucket(s *Server, resource, team string) {
	t := s.T
	t.Helper()
	shell, python := snippetsOf(s, resource, "sh"), snippetsOf(s, resource, "python")
	Equal(t, "snippets for a shell and for Python", []int{len(shell), len(python)}, []int{2, 3})
	for _, program := range python {
		_, err := as(t, team, `"$CLIENTS/python" - <<'END'`+"\n"+program+"END")
		Must(t, err)
	}
	listing, err := as(t, team, strings.TrimSpace(shell[0])+" --recursive")
	Must(t, err)
	Contains(t, listing, " hello.txt", " scores.csv", "/artifacts/hello.txt")

	// DVC's plugin for S3 is not to be had from the lab's sources, so this stops short of a push.
	remote, err := as(t, team, `PATH=$CLIENTS:$PATH; dvc config --global core.check_update false; dvc init --quiet --no-scm`+"\n"+shell[1]+"cat .dvc/config")
	Must(t, err)
	Contains(t, remote, "url = "+s.Output(resource, "uri")+"/dvc", "endpointurl = "+s.Output(resource, "endpoint"))
}

// readInTerraform applies each Terraform snippet of a resource's page, and returns the output that each finds.
func readInTerraform(s *Server, resource, output string, env ...string) (found []string) {
	t := s.T
	t.Helper()
	s.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", lab(t, "PROVIDERS")))
	b := s.SignIn(Alpha)
	env = append(env, "TF_CLI_CONFIG_FILE="+filepath.Join(s.Scratch, "cli.tfrc"), "TF_VAR_sutler_token="+b.MakeToken("Terraform", "alpha"))
	for _, snippet := range b.Page("/resources/" + resource).All(`<code class="language-hcl">(.*?)</code>`) {
		dir, local := t.TempDir(), Reply{T: t, Body: snippet}.Find(`locals {\s*(\w+)`)
		Must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(snippet), 0o600))
		// The lab's mirror files providers under Terraform's registry.
		Must(t, os.WriteFile(filepath.Join(dir, "use.tf"), fmt.Appendf(nil, `terraform {
  required_providers {
    http = { source = "registry.terraform.io/hashicorp/http" }
  }
}
output "found" { value = local.%s.%s }
`, local, output), 0o600))
		value, err := Run(t, dir, env, "sh", "-ec", `{ "$0" fmt -check -diff && "$0" init && "$0" apply -auto-approve; } >&2 && "$0" output -raw found`, EngineProgram())
		Must(t, err)
		found = append(found, value)
	}
	return found
}

func TestLabClientsRunTheSandboxsSnippetsUnedited(t *testing.T) {
	tier.Exhaustive(t)
	t.Parallel()
	s := StartSandbox(t)
	const bucket, quota, record = "dev/alpha/bucket/datasets", "dev/alpha/quota/training", "dev/alpha/dns/api"
	for resource, values := range map[string]string{bucket: `{}`, quota: `{"gpus": 2}`, record: `{"records": ["192.0.2.10"]}`} {
		s.Land(s.InReview(resource, values), "done")
	}
	useBucket(s, bucket, "")
	out, err := as(t, "", strings.Join(append(snippetsOf(s, quota, "sh"), snippetsOf(s, record, "sh")...), ""))
	Must(t, err)
	Contains(t, strings.Join(strings.Fields(out), " "), "requests.nvidia.com/gpu 0 2", "pod/sandbox created", "192.0.2.10")
	Equal(t, "what Terraform reads", readInTerraform(s, bucket, "bucket"), []string{"alpha-dev-datasets"})
}
