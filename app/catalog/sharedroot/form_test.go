package sharedroot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAMapsRulesAreJudgedWithoutNamingTheNeighbours(t *testing.T) {
	const total = `variable "project" { type = string } => variable "project" {
  validation {
    condition     = sum(concat([0], [for s in var.stores : s.size])) <= 50
    error_message = "Too much, with ${join(", ", keys(var.stores))}."
  }
}`
	for _, tt := range []struct{ neighbour, typed, want string }{
		{"{}", "tier=COLD rules.#=n0 rules.n0.prefix=a rules.n0.action=Drop", `rules = [ { action = "drop" prefix = "a" }, ] tier = "cold"`},
		{"{}", "tier=warm", "tier: These have a wrong tier: mine."},
		{"{}", "sise=2", "sise: There is no such field. Check its spelling."},
		{"{ size = 45 }", "size=6", "size: This does not go together with the other entries of stores. Ask the platform team."},
		{`{ tier = "warm" }`, "size=2", "The platform team has to fix stacks/storage/dev.tfvars first: the other entries fail the rule at stacks/storage/main.tf:21."},
	} {
		form := catalogtest.FormOf(t, catalogtest.Existing(t, stack+"dev.tfvars", "stores = { theirs = "+tt.neighbour+" }", stack+"main.tf", total), "dev/alpha/store/mine")
		if got := catalogtest.Outcome(form.Check(nil, catalogtest.Posted(tt.typed))); got != tt.want {
			t.Errorf("%s beside %s gives\n%s, want\n%s", tt.typed, tt.neighbour, got, tt.want)
		}
	}
}

func TestACostlyNeighbourLeavesARuleToThePlan(t *testing.T) {
	rule := `contains(["hot", "cold"], store.tier) => ` + catalogtest.Costly("store.size * 10")
	form := catalogtest.FormOf(t, catalogtest.Existing(t, stack+"dev.tfvars", "stores = { theirs = { size = 100 } }", stack+"main.tf", rule), "dev/alpha/store/mine")
	verdict := form.Check(nil, catalogtest.Posted("size=1"))
	if len(verdict.Problems) > 0 || !strings.Contains(fmt.Sprint(verdict.Deferred), "main.tf:16") {
		t.Errorf("got the problems %v, and for the plan %v", verdict.Problems, verdict.Deferred)
	}
	if got := catalogtest.Outcome(form.Check(nil, catalogtest.Posted("size=100"))); !strings.HasPrefix(got, "size: Sutler cannot check") {
		t.Errorf("a costly entry gives %s", got)
	}
}

func TestAnEntryGetsItsIdentityOnlyWhenItIsMade(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Existing(t, stack+"main.tf", "    note  => name = string\nteam = optional(string)\n    note "), "dev/alpha/store/mine")
	made, _ := form.Render(request.Content{}, nil)
	form.Existing = true
	kept, _ := form.Render(made, catalogtest.Parsed(t, `name = "acme-mine"`))
	if made.Text != "name = \"mine\"\nteam = \"alpha\"\n" || kept.Text != "name = \"acme-mine\"\n" {
		t.Errorf("made as %q and kept as %q", made.Text, kept.Text)
	}
}

func TestAnotherMapsEntriesAreInNoMenuOrMessage(t *testing.T) {
	files := catalogtest.Existing(t, stack+"dev.tfvars", "stores = {}\nvaults = { payroll = {} }", stack+"vaults.tf", `variable "vaults" { type = map(object({ a = optional(string) })) }`,
		stack+"main.tf", `  default = {} =>   default = {}
  validation {
    condition     = alltrue([for s in var.stores : contains(keys(var.vaults), s.note)])
    error_message = "Not one of ${jsonencode(var.vaults)}."
  }`, "sutler.hcl", `kind "store" { => kind "vault" {
  shared "dev" {
    root      = "stacks/storage"
    file      = "dev.tfvars"
    variable  = "vaults"
    var_files = ["common.tfvars", "dev.tfvars"]
  }
}
kind "store" {`)
	form := catalogtest.FormOf(t, files, "dev/alpha/store/mine")
	note := form.Fields[slices.IndexFunc(form.Fields, func(f forms.Field) bool { return f.Name == "note" })]
	if got := fmt.Sprint(note.Choices, catalogtest.Outcome(form.Check(nil, catalogtest.Posted("note=x"))), catalogtest.Outcome(form.Check(nil, catalogtest.Posted("note=payroll")))); got != `[]note: The platform team's rules do not accept this value.note = "payroll"` {
		t.Error(got)
	}
}
