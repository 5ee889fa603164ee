package apptest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// The resource that most tests ask for, and its file.
const (
	Note     = "dev/alpha/note/one"
	NoteFile = "environments/dev/alpha/note/one.tfvars"
)

// The secrets that notes are planned and applied with.
const (
	SecretToken = `s3cr3t "tok<en>" 91c2`
	CloudKey    = "cloud-key-5d1e"
	ServerOnly  = "server-only-c40b"
)

// Private is in the names and values of what only some visitors may see.
const Private = "classified"

// StartNotes starts the demo on the test repo.
func StartNotes(t testing.TB, extra scaffold.Files) *Server {
	t.Helper()
	return NewNotes(t, extra).Start()
}

// NewNotes sets a server up on the test repo.
func NewNotes(t testing.TB, extra scaffold.Files) *Server {
	t.Helper()
	return NewServer(t, "--repo", testrepo.New(t, extra)).ForNotes()
}

// ForNotes gives the server the credentials that the note module uses, and an Engine that can be steered.
func (s *Server) ForNotes() *Server {
	s.T.Helper()
	if script, onProgram := s.Engine.(engineScript); onProgram {
		script.install()
	}
	s.Write("token", SecretToken)
	s.Write("server.hcl", fmt.Sprintf(`
credentials {
  env     = { SCRATCH = %q, PHASE = "plan", TF_VAR_token = file("token") }
  secrets = { CLOUD_KEY = %q }
}
credentials {
  phase = "apply"
  env   = { PHASE = "apply" }
}`, s.Scratch, CloudKey))
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(s.Scratch, "server.hcl"))
	return s
}

// Company is the test repo with every role, and a prod that demands a second factor.
var Company = scaffold.Files{"sutler.hcl": []byte(`
contact = "#platform-help"
reviewers { groups = ["platform"] }
reviewers {
  groups       = ["sre"]
  environments = ["prod"]
}
admins { groups = ["platform-admins"] }
auditors { groups = ["audit"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {}
environment "prod" {
  apply = "manual"
  teams = ["alpha"]
  sign_in {
    max_age = "15m"
    acr     = ["mfa"]
  }
}
kind "note" { module = "modules/note" }`)}

// StartCompany starts `sutler serve` on the company's repo, and has everyone with a role make a token.
func StartCompany(t *testing.T, env ...string) *Server {
	t.Helper()
	s := NewNotes(t, Company).BehindFakeSSO()
	s.Env = append(s.Env, env...)
	return s.Start().MakeTokens()
}

const (
	// StoresFile has the map of the stores in dev.
	StoresFile = "stacks/storage/dev.tfvars"
	// HandKept has an entry that no state holds yet.
	HandKept = "stores = {\n  # Not to be shown to other teams.\n  payroll = {\n    note = \"" + Private + "\"\n  }\n}\n"
)

// StartStores starts the demo on a repo with hand-kept maps. more are further files, as pairs of name and content.
func StartStores(t *testing.T, more ...string) *Server {
	t.Helper()
	return StartNotes(t, testrepo.Existing(t, more...))
}

// NotePolicy denies more than 8 GPUs, and warns of a short text.
const NotePolicy = `package main

deny contains msg if {
	data.sutler.request.values.gpus > 8
	msg := sprintf("Team %s may have 8 GPUs in %s. <b>%s</b>",
		[data.sutler.team.name, data.sutler.environment.name, input.variables.token.value])
}

warn contains {"msg": "Say more."} if data.sutler.request.values.text == "short"
`

// StartPoliced starts the demo with NotePolicy, and returns a clone of its repo too.
func StartPoliced(t *testing.T) (*Server, testrepo.Checkout) {
	s := StartNotes(t, scaffold.Files{"policies/note.rego": []byte(NotePolicy)})
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, "policy {\ntimeout = \"2s\"\nwaivers { groups = [\"platform\"] }\n}\nkind \"note\"")
	repo.Push()
	return s, repo
}

// PickyModule has rules that only the engine can decide.
const PickyModule = `
variable "size" {
  type    = number
  default = 1
}
variable "checksum" {
  type    = string
  default = "a"
  validation {
    condition     = sha1(var.checksum) != sha1("wrong")
    error_message = "That checksum is known to be wrong."
  }
}
module "part" {
  source = "../picky-part"
  input  = var.size
}`

const costlyModule = `
variable "names" {
  type    = list(string)
  default = []
}
variable "anything" { default = "" }
variable "told" { default = 1 }
variable "turns" {
  default = 1
  validation {
    condition     = length([for a in range(var.turns) : [for b in range(var.turns) : [for c in range(var.turns) : a]]]) > 0
    error_message = "Take a turn."
  }
}
variable "floored" {
  type    = string
  default = "1"
  validation {
    condition     = floor(tonumber(var.floored)) > 0
    error_message = "Give a number."
  }
}
variable "decoded" {
  type    = string
  default = "1"
  validation {
    condition     = jsondecode(var.decoded) != 0
    error_message = "Give JSON."
  }
}
resource "terraform_data" "this" { input = var.anything }
output "anything" { value = terraform_data.this.output }
`

// CostlyHints is the form of the costly module.
const CostlyHints = `
field "told" { label = "Told" }
consequence {
  text = "It has ${length([for a in range(var.told) : [for b in range(var.told) : [for c in range(var.told) : a]]])} parts."
}
`

// CostlyFiles adds a kind whose rules cost as much as its values ask for.
func CostlyFiles(t testing.TB) scaffold.Files {
	t.Helper()
	settings, err := os.ReadFile("../testkit/testrepo/repo/sutler.hcl")
	Must(t, err)
	return scaffold.Files{
		"sutler.hcl":              append(settings, `kind "costly" { module = "modules/costly" }`...),
		"modules/costly/main.tf":  []byte(costlyModule),
		"modules/costly/form.hcl": []byte(CostlyHints),
	}
}
