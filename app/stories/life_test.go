package stories

import (
	"fmt"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// startHosts starts the demo with one more kind: a hand-kept map of the sandbox's DNS records.
func startHosts(t *testing.T) *Server {
	s := StartSandbox(t)
	repo, kind := s.Clone(), "kind \"host\" {\nform = \"net/form.hcl\"\n"
	for _, environment := range []string{"dev", "prod"} {
		repo.Write("net/"+environment+".tfvars", fmt.Sprintf("zone = \"%s.test\"\n# By hand.\nhosts = {}\n", environment))
		kind += fmt.Sprintf("shared %q {\nroot = \"net\"\nfile = \"%[1]s.tfvars\"\nvariable = \"hosts\"\noutput = \"hosts\"\n}\n", environment)
	}
	repo.Write("net/main.tf", `
terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox" }
  }
}
variable "zone" { type = string }
variable "hosts" { type = map(object({ ttl = optional(number, 300), type = optional(string, "A") })) }
resource "sandbox_record" "host" {
  for_each = var.hosts
  name     = "${each.key}.${var.zone}"
  type     = each.value.type
  records  = ["192.0.2.1"]
  ttl      = each.value.ttl
}
output "hosts" { value = { for key, host in sandbox_record.host : key => { name = host.name, server = host.endpoint } } }
`)
	repo.Write("net/form.hcl", `
dns_lookup { name = "${var.name}.${var.environment}.test" }
import {
  to = "sandbox_record.host[\"${var.name}\"]"
  id = "${var.name}.${var.environment}.test"
}
health "dns" {
  name   = output.name
  server = output.server
}
`)
	repo.Replace("sutler.hcl", `kind "dns"`, kind+"}\nkind \"dns\"")
	repo.Push()
	return s
}

func TestAnEntryOfAMapLivesItsWholeLife(t *testing.T) {
	t.Parallel()
	s := startHosts(t)
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/host/next-door", `{}`)), "in_review"), "done")
	Life{
		Server: s, Kind: "host", Name: "api", Field: "ttl", File: "net/dev.tfvars",
		Real: func(environment string) int {
			return TimeToLive(t, s.SandboxAddress("dns"), "api."+environment+".test")
		},
		Tamper: func(ttl int) { s.Tamper("PUT", "record/api.dev.test", RecordJSON("api.dev.test", ttl)) },
	}.Live(60)
	Equal(t, "its neighbour", []string{s.Resource("dev/beta/host/next-door").Sync, fmt.Sprint(TimeToLive(t, s.SandboxAddress("dns"), "next-door.dev.test"))}, []string{"synced", "300"})
}
