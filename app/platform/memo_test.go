package platform_test

import (
	"path/filepath"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func TestTheCatalogAndThePoliciesAreReadAgainOnlyIfTheirFilesChange(t *testing.T) {
	const rule = "package main\n\ndeny contains \"no\" if input.never\n"
	clone := testrepo.Checkout{T: t, Dir: testrepo.New(t, scaffold.Files{"policies/a.rego": []byte(rule)})}
	repo, err := gitrepo.Open(filepath.Join(clone.Dir, ".git"))
	if err != nil {
		t.Fatal(err)
	}
	source := platform.NewSource(repo, false)
	var last *platform.Snapshot
	for _, step := range []struct {
		file, content     string
		catalog, policies bool
	}{
		{"README.md", "First", true, true},
		{"environments/dev/alpha/note/one.tfvars", "gpus = 1\n", false, false},
		{"modules/note/more.tf", "variable \"more\" { default = 1 }\n", true, false},
		{"modules/note/more.tf", "variable \"more\" { default = 2 }\n", true, false},
		{"policies/deep/b.rego", rule, false, true},
		{"sutler.hcl", "reviewers { groups = [\"p\"] }\nteam \"alpha\" { groups = [\"a\"] }\nenvironment \"dev\" {}\nkind \"note\" { module = \"modules/note\" }\npolicy { timeout = \"5s\" }\n", true, true},
	} {
		clone.Write(step.file, step.content)
		clone.Git("add", "--all")
		clone.Git("commit", "--quiet", "--message", "Change")
		main, err := source.Main()
		if err != nil || main.Broken != nil {
			t.Fatal(err, main.Broken)
		}
		policies, err := main.Policies()
		if err != nil || policies == nil {
			t.Fatal("no policies:", err)
		}
		if last != nil {
			before, _ := last.Policies()
			if catalog, policies := main.Catalog != last.Catalog, policies != before; catalog != step.catalog || policies != step.policies {
				t.Errorf("after %s: a new catalog %t, new policies %t", step.file, catalog, policies)
			}
		}
		last = main
	}
}
