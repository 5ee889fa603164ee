package stories

import (
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const archiveModule = `
variable "name" { type = string }
variable "days" { type = number }
variable "limit" { type = number }
variable "key" {
  default   = ""
  sensitive = true
}
variable "size" {
  type = number
  validation {
    condition     = var.size <= var.limit
    error_message = "The limit is ${var.limit}."
  }
}
resource "terraform_data" "archive" { input = { days = var.days, signed = "by ${nonsensitive(var.key)}" } }`

const archiveTeams = `
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" {
  groups = ["ml-alpha"]
  values {
    days  = 365
    limit = 100
  }
}
team "beta" {
  groups = ["ml-beta"]
  values {
    days  = 7
    limit = 50
  }
}
team "gamma" {
  groups = ["ml-gamma"]
  values {
    days  = 365
    limit = 2
  }
}
environment "dev" {
  price "archive" {
    field   = "days"
    monthly = 1
  }
}
kind "archive" { module = "modules/archive" }`

func TestATransferComparesTheTeamsValuesAndKeepsEachTeamsOwnPrivate(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const resource, alphasKey = "dev/alpha/archive/one", "key-of-alpha-83c1"
	s := NewNotes(t, scaffold.Files{
		"sutler.hcl": []byte(archiveTeams), "modules/archive/main.tf": []byte(archiveModule),
		"modules/archive/form.hcl": []byte("data_loss {\ntext = \"Older files expire.\"\nwhen = var.days < old.days\n}"),
		// A transfer that only git knows of.
		"environments/dev/beta/archive/moved.tfvars": []byte("# sutler: original_team = alpha\nsize = 1\n"),
	})
	s.AddConfig("credentials {\nteam = \"alpha\"\nsecrets = { TF_VAR_key = %q }\n}", alphasKey).Start()
	s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/archive/moved", `{"size": 1}`)).Expect(409, "has transferred")
	s.Land(s.InReview(resource, `{"size": 10}`), "done")

	Absent(t, s.Call(Alpha, "POST", "/requests", s.TransferOf(resource, "gamma")).Expect(422, "do not accept size").Body, "The limit is")
	Contains(t, s.SignIn(Alpha).Text("/resources/"+resource+"/transfer?to_team=beta"), "Older files expire.")
	r := s.AskToTransfer(Alpha, resource, "beta")
	Equal(t, "its loss and its cost", []any{r.LosesData, r.Cost.Before, r.Cost.After}, []any{true, 365.0, 7.0})
	Absent(t, s.SignIn(Beta).Page("/inbox/approve").Body, r.ID+" "+r.Seal)
	everything := s.EverythingAbout(Beta, r)
	Contains(t, everything, "input.signed")
	Absent(t, everything, alphasKey)
}

func TestATransferredEntryKeepsTheOriginalTeamThatItNames(t *testing.T) {
	t.Parallel()
	root, err := os.ReadFile("../testkit/testrepo/existing/stacks/storage/main.tf")
	Must(t, err)
	withTeams := strings.Replace(string(root), "    size ", "team = optional(string)\noriginal_team = optional(string)\nsize ", 1)
	s := StartStores(t, "stacks/storage/main.tf", withTeams, StoresFile, `stores = {
  moved  = { team = "alpha", original_team = "gamma" }
  home   = { team = "alpha", original_team = "beta" }
  legacy = { team = "research" }
}`)
	for key, want := range map[string]string{
		"moved": `original_team = "gamma" team = "beta"`, "home": `team = "beta"`, "legacy": `original_team = "research" team = "beta"`,
	} {
		s.Call(Admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: "store", Key: key, Team: "alpha"}).Expect(200)
		p := Decode[api.Preview](s.Call(Alpha, "POST", "/requests/preview", s.TransferOf("dev/alpha/store/"+key, "beta")).Expect(200))
		Equal(t, "the entry "+key, strings.Join(strings.Fields(p.File.After), " "), want)
	}
}
