//go:build lab

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// wideModule has 100 variables that the form asks for, and objects nested five deep.
func wideModule() string {
	module := `
variable "cluster_version" {
  type        = string
  description = "The Kubernetes version."
  validation {
    condition     = contains(["1.32", "1.33"], var.cluster_version)
    error_message = "Choose a supported version."
  }
}
variable "subnet_ids" { type = list(string) }
variable "node_groups" {
  description = "Each group of machines, by its name."
  type = map(object({
    instance_type = string
    size          = optional(number, 1)
    launch = optional(object({
      image = optional(string)
      disks = optional(list(object({
        gib = number
        encryption = optional(object({
          key      = string
          rotation = optional(object({ days = number, notify = optional(bool, false) }))
        }))
      })), [])
    }))
  }))
}
variable "extra_manifests" {
  default     = null
  description = <<-EOT
    Manifests that are applied once the cluster answers. They are applied in the order of their keys, and a failure stops the rest.

    ` + strings.Repeat("Each is an object with apiVersion, kind and metadata, as kubectl would take it. ", 12) + `
  EOT
}
resource "terraform_data" "cluster" { input = var.node_groups }
`
	shapes := [][3]string{
		{"enabled", "bool", "false"}, {"role_arn", "string", "null"}, {"timeout", "number", "600"}, {"tags", "map(string)", "{}"}, {"log_types", "list(string)", `["api"]`},
		{"version", "string", `"latest"`}, {"limits", "object({ cpu = string, memory = optional(string) })", "null"}, {"managed", "bool", "null"},
	}
	for _, part := range strings.Fields("autoscaler dns ingress metrics logging storage registry mesh backup gpu_operator secrets policy") {
		for _, shape := range shapes {
			module += fmt.Sprintf("variable \"%s_%s\" {\n type = %s\n default = %s\n description = \"For the %[1]s add-on.\"\n}\n", part, shape[0], shape[1], shape[2])
		}
	}
	return module
}

const deepValues = `{"cluster_version": "1.33", "subnet_ids": ["subnet-a", "subnet-b"], "dns_timeout": 30, "node_groups": {"gpu": {"instance_type": "p5.48xlarge", "size": 2,
	"launch": {"disks": [{"gib": 500, "encryption": {"key": "ключ-모델", "rotation": {"days": 90}}}]}}}}`

// addWideAndShared offers the wide module as "cluster", and hand-kept maps as "store".
func addWideAndShared(t *testing.T, repo testrepo.Checkout) {
	t.Helper()
	files := testrepo.Existing(t, "modules/cluster/main.tf", wideModule(), StoresFile, `stores = {
  features = { size = 50, tier = "cold", readers = ["ci"], tags = { cost = "4711" } }
  "Отчёты_2026" = { note = "주간 보고서" }
  broken = { size = 1, size = 2 }
}
`)
	delete(files, "sutler.hcl")
	for name, content := range files {
		repo.Write(name, string(content))
	}
	repo.Replace("sutler.hcl", `kind "dns"`, "kind \"cluster\" { module = \"modules/cluster\" }\n"+storeKind(t)+`kind "dns"`)
}

func TestBrowserFillsInAFormFiveLevelsDeep(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	repo := s.Clone()
	addWideAndShared(t, repo)
	repo.Push()
	b := openBrowser(t)
	b.become(s, Alpha)
	b.do(chromedp.Navigate(s.URL + "/new/cluster"))
	click := func(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }
	Equal(t, "the fields", evaluate[int](b, `document.querySelectorAll("#fields > .field, #fields > .more > div > .field").length`), 102)
	b.fill("#input-name", "training")
	b.fill("#input-v-cluster_version", "1.33")
	b.fill("#input-v-subnet_ids", "subnet-a, subnet-b")

	// Each press puts the cursor where typing goes on.
	group := "v-node_groups"
	for _, step := range []struct{ add, focus, text string }{
		{"", "--n0--key", "gpu" + kb.Tab + "p5"}, {"--n0--launch", "--n0--launch--image", ""}, {"--n0--launch--disks", "--n0--launch--disks--n0--gib", "500"},
		{"--n0--launch--disks--n0--encryption", "--n0--launch--disks--n0--encryption--key", "k1"},
		{"--n0--launch--disks--n0--encryption--rotation", "--n0--launch--disks--n0--encryption--rotation--days", "1,000"},
	} {
		click("#add-" + group + step.add)
		b.focusIs("input-" + group + step.focus)
		b.press(step.text)
	}
	b.sees("#problem-"+group+"--n0--launch--disks--n0--encryption--rotation--days", "thousands or decimals")
	b.press(strings.Repeat(kb.Backspace, 5) + "90")
	b.sees("#tfvars", "days = 90")
	click("#add-" + group)
	b.focusIs("input-" + group + "--n1--key")
	click("#remove-" + group + "--n1")
	b.focusIs("add-" + group)

	click(".more > summary")
	b.fill("[data-filter]", "mesh role"+kb.Enter)
	Equal(t, "settings that match", evaluate[int](b, `document.querySelectorAll(".more .field:not([hidden]):not(.field .field)").length`), 1)
	b.fill("#input-v-mesh_role_arn", kb.Tab+"a") // For "an empty value".
	b.sees("#tfvars", `mesh_role_arn = ""`)
	b.photograph("deep-filled")
	b.fill("#input-reason", "For the ranker")
	_, err := chromedp.RunResponse(b.ctx, chromedp.SendKeys(chromedp.CSS("#input-name"), kb.Enter))
	Must(t, err)
	b.sees("#waiting-for", "Waiting for 1 approval")
	b.sees("#asked", `gpu = { instance_type = "p5" launch = { disks = [ { encryption = { key = "k1" rotation = { days = 90 } } gib = 500 }, ] } }`)
	b.sees("#asked", "96 settings left at the default")

	b.do(chromedp.Navigate(s.URL + "/new/store"))
	days := func(shown bool) {
		Eventually(t, "the conditional field follows", func() bool {
			return evaluate[bool](b, `document.getElementById("input-v-days").checkVisibility()`) == shown
		})
	}
	days(false)
	click("#preset-0")
	days(true)
	b.sees("#tfvars", "days = 7")
	click("#input-v-expires")
	days(false)
	Equal(t, "the preview", b.text("#tfvars"), `+ "" = { + size = 10 + }`)
}
