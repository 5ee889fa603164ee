package demo

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/platform"
)

func TestEachAccountHasOnlyTheRolesThatItsNameSays(t *testing.T) {
	repo := platform.Read(fstest.MapFS{"sutler.hcl": {Data: []byte(`
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" {
  members = ["lead@example.com", "member@example.com"]
  leads { members = ["lead@example.com"] }
}
team "beta" { groups = ["ml-beta"] }
environment "dev" {
  require "network" { groups = ["platform", "network"] }
  require "finance" { members = ["dev-only@example.com", "both@example.com"] }
}
environment "prod" {
  require "network" {
    groups = ["prod-network"]
    count  = 2
  }
  require "finance" { members = ["both@example.com"] }
}`)}})
	if repo.Broken != nil {
		t.Fatal(repo.Broken)
	}
	got := map[string][]string{}
	for _, a := range accountsIn(repo.Catalog) {
		_, grants := access.Resolve(a.user(), repo.Catalog)
		for _, grant := range grants {
			got[a.Name] = append(got[a.Name], grant.Role)
		}
	}
	network := []string{"Approver for network in dev", "Approver for network in prod"}
	want := map[string][]string{
		"alpha-engineer":     {"Member of team alpha"},
		"beta-engineer":      {"Member of team beta"},
		"alpha-lead":         {"Member of team alpha", "Lead of team alpha"},
		"network-approver":   network,
		"network-approver-2": network,
		"finance-approver":   {"Approver for finance in dev", "Approver for finance in prod"},
		"reviewer-1":         {"Member of team alpha", "Approver for network in dev", "Reviewer"}, // The reviewers' only group gives both.
		"reviewer-2":         {"Approver for network in dev", "Reviewer"},
		"admin":              {"Admin"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the roles are\n%v, want\n%v", got, want)
	}
}
