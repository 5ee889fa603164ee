//go:build lab

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const handRunRoot = `
terraform {
  required_providers {
    dns = { source = "registry.terraform.io/hashicorp/dns" }
  }
  backend "s3" {}
}
variable "zone" { type = string }
variable "hosts" { type = map(object({ address = string })) }
resource "dns_a_record_set" "host" {
  for_each  = var.hosts
  zone      = var.zone
  name      = "${each.key}.${terraform.workspace}"
  addresses = [each.value.address]
}
output "hosts" { value = { for key, host in dns_a_record_set.host : key => host.id } }`

// The platform team runs the root by hand before and after, with the other engine than the server's own.
func TestLabAdoptsARootWithItsStateWorkspaceLockFileAndEngine(t *testing.T) {
	t.Parallel()
	other := map[string]string{"tofu": "terraform", "terraform": "tofu"}[filepath.Base(EngineProgram())]
	otherPath, err := exec.LookPath(other)
	Must(t, err)
	repo := testrepo.Checkout{T: t, Dir: testrepo.New(t, testrepo.Existing(t,
		"net/main.tf", handRunRoot, "net/zone.auto.tfvars", `zone = "lab.test."`,
		"net/envs/dev.tfvars", "hosts = {\n  old = { address = \"192.0.2.1\" } # by hand\n}\n",
		"net/dev.tfbackend", fmt.Sprintf("bucket = \"tfstate\"\nkey = \"net.tfstate\"\nregion = \"us-east-1\"\nuse_lockfile = true\nuse_path_style = true\n"+
			"endpoints = { s3 = \"http://%s\" }\nskip_credentials_validation = true\nskip_metadata_api_check = true\nskip_requesting_account_id = true\n", lab(t, "S3")),
	))}
	workspace := "by-" + other
	repo.Replace("sutler.hcl", `kind "note"`, fmt.Sprintf("kind \"dns\" {\nshared \"dev\" {\nroot = \"net\"\nfile = \"envs/dev.tfvars\"\nvariable = \"hosts\"\noutput = \"hosts\"\n"+
		"workspace = %q\nbackend_config = \"dev.tfbackend\"\nengine = \"%s >= 1.10\"\n}\n}\nkind \"note\"", workspace, other))
	s := NewServer(t, "--real-providers", "--repo", repo.Dir)
	env := append(byHandEnv(s), "TF_DATA_DIR="+t.TempDir())
	byHand := func(dir, script string) string {
		t.Helper()
		out, err := Run(t, filepath.Join(dir, "net"), env, "sh", "-ec", strings.ReplaceAll(script, "ENGINE", other))
		Must(t, err)
		return out
	}
	byHand(repo.Dir, "ENGINE init -backend-config=dev.tfbackend; ENGINE workspace new "+workspace+"; ENGINE apply -auto-approve -var-file=envs/dev.tfvars")
	repo.Git("add", "--all")
	repo.Git("commit", "--quiet", "--message", "Lock the providers")

	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(lab(t, "DIR"), "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	r := s.Start().Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/dns/new", `{"address": "192.0.2.2"}`)), "held")
	Contains(t, r.WaitingFor, "is pinned to "+other+" >= 1.10", "SUTLER_MORE_ENGINES")
	s.Stop(syscall.SIGTERM)
	s.Env = append(s.Env, "SUTLER_MORE_ENGINES="+otherPath)
	s.Start().Decide(Alpha, "retry", r, nil).Expect(200)
	Equal(t, "the plan", *s.Land(s.Await(r, "in_review"), "done").Plan, api.Plan{Add: 1})
	name := s.Output("dev/alpha/dns/new", "hosts")
	host, port, _ := strings.Cut(lab(t, "DNS"), ":")
	answer, err := Run(t, "", nil, "dig", "+short", "@"+host, "-p", port, name)
	Must(t, err)
	Equal(t, name, answer, "192.0.2.2\n")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), map[string]string{"tofu": "OpenTofu 1.", "terraform": "Terraform 1."}[other])
	Contains(t, byHand(s.Clone().Dir, "ENGINE plan -no-color -var-file=envs/dev.tfvars"), "No changes.")
	Contains(t, planWithoutSutler(s, "dev/alpha/dns/new", env...), "No changes.", map[string]string{"tofu": "OpenTofu", "terraform": "Terraform"}[other]+" has compared")

	clone := s.Clone()
	clone.Write("net/more.tf", "module \"more\" { source = \"./more\" }")
	clone.Write("net/more/main.tf", "terraform {\nrequired_providers {\nhttp = { source = \"registry.terraform.io/hashicorp/http\" }\n}\n}")
	clone.Push()
	r = s.Await(s.AskTo("delete", "dev/alpha/dns/new"), "held")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "Provider dependency changes detected")
	clone.Write("net/more.tf", "")
	clone.Replace("net/.terraform.lock.hcl", `"h1:`, `"h1:AAAA`)
	clone.Push()
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Await(r, "held")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "checksums")
}
