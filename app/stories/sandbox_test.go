package stories

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAQuotaIsServedAsItWasAskedFor(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	const resource = "dev/alpha/quota/training"
	s.Land(s.InReview(resource, `{"cpu": 16, "memory": "64 GiB", "gpus": 2}`), "done")
	target := s.Output(resource, "cluster_url") + "/api/v1/namespaces/" + s.Output(resource, "namespace") + "/resourcequotas/team"
	Send(t, s.SignedOut().HTTP, "GET", target, nil).
		Expect(200, `"requests.cpu":"16"`, `"requests.memory":"64Gi"`, `"requests.nvidia.com/gpu":"2"`, `"namespace":"alpha-dev-training"`)
}

func TestRecordsOfEveryTypeResolve(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	CheckRecordTypes(t, StartSandbox(t), "")
}

func TestAFourthKindIsAFolderAndOneBlock(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	repo := s.Clone()
	repo.Write("modules/topic/main.tf", `
variable "name" { type = string }
variable "partitions" {
  type    = number
  default = 3
}
variable "labels" { type = map(string) }
resource "terraform_data" "this" { input = [var.name, var.partitions, var.labels] }
output "topic" { value = "${var.name}-${var.partitions}-${var.labels.tier}" }
`)
	repo.Replace("sutler.hcl", `kind "dns"`, "kind \"topic\" { module = \"modules/topic\" }\nkind \"dns\"")
	repo.Push()

	Contains(t, s.SignIn(Alpha).Text("/new/topic"), "Topic", "Partitions", "Labels (required)")
	s.Land(s.InReview("dev/alpha/topic/events", `{"labels": {"tier": "gold"}}`), "done")
	Equal(t, "output", s.Output("dev/alpha/topic/events", "topic"), "events-3-gold")
}
