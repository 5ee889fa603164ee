package scaffold_test

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func TestFilesAreEnvironmentsOnlyWhereTheyCompete(t *testing.T) {
	const root = `
terraform {
  backend "s3" {}
}
variable "buckets" { type = map(object({ a = string })) }
variable "users" { type = map(object({ a = string })) }`
	// A file is followed by the maps that it sets. A map is its kind, environment, var files and backend config, and "?" if it asks for a workspace.
	for files, want := range map[string]string{
		"buckets.tfvars:buckets users.tfvars:users":                                       "buckets main [buckets.tfvars users.tfvars]; users main [buckets.tfvars users.tfvars]",
		"dev.tfvars:buckets terraform.tfvars:users":                                       "buckets dev []; users dev [dev.tfvars]",
		"dev.tfvars:buckets terraform.tfvars:buckets":                                     "buckets dev []; 1 left out",
		"dev.tfvars:buckets prod.tfvars:buckets terraform.tfvars:users":                   "buckets dev []?; buckets prod []?; 1 left out",
		"blue.tfvars:buckets green.tfvars:buckets common.tfvars:":                         "buckets blue [common.tfvars blue.tfvars]?; buckets green [common.tfvars green.tfvars]?",
		"dev-eu.tfvars:buckets dev-us.tfvars:buckets dev-us.tfbackend:":                   "buckets dev-eu []?; buckets dev-us []dev-us.tfbackend",
		"non-prod.tfvars:buckets prod.tfvars:buckets non-prod.tfbackend: prod.tfbackend:": "buckets non-prod []non-prod.tfbackend; buckets prod []prod.tfbackend",
		"env/eu/terraform.tfvars:buckets env/us/terraform.tfvars:buckets":                 "buckets eu []?; buckets us []?",
	} {
		repo := fstest.MapFS{"r/main.tf": {Data: []byte(root)}}
		for file := range strings.FieldsSeq(files) {
			name, variable, _ := strings.Cut(file, ":")
			if repo["r/"+name] = new(fstest.MapFile); variable != "" {
				repo["r/"+name].Data = []byte(variable + " = {}\n")
			}
		}
		adoption, err := scaffold.Adopt(repo)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, m := range adoption.Maps {
			got = append(got, fmt.Sprintf("%s %s %v%s%s", m.Kind, m.Environment, m.VarFiles, m.BackendConfig, map[bool]string{true: "?"}[m.NeedsWorkspace]))
		}
		if n := len(adoption.Skipped); n > 0 {
			got = append(got, fmt.Sprint(n, " left out"))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%s gives\n%s, want\n%s", files, got, want)
		}
	}
}

func TestRootsInAtlantisProjectsAreLeftToIt(t *testing.T) {
	const root = "terraform {\n backend \"s3\" {}\n}\nvariable \"buckets\" { type = map(object({ a = string })) }"
	repo := fstest.MapFS{"atlantis.yaml": {Data: []byte("\ufeffversion: 3\r\nprojects:\r\n- {dir: ./store/, workspace: dev}\r\n" +
		"- {name: store-prod, dir: store, workspace: live, autoplan: {enabled: true}}\r\n- dir: net\r\n")}}
	for _, name := range []string{"store/dev.tfvars", "store/prod.tfvars", "own/dev.tfvars"} {
		repo[name], repo[path.Dir(name)+"/main.tf"] = &fstest.MapFile{Data: []byte("buckets = {}")}, &fstest.MapFile{Data: []byte(root)}
	}
	adoption, err := scaffold.Adopt(repo)
	if err != nil {
		t.Fatal(err)
	}
	repo["sutler.hcl"] = &fstest.MapFile{Data: adoption.Files()["sutler.hcl"]}
	c, err := catalog.Load(repo)
	if err != nil || len(c.Faults()) > 0 {
		t.Fatal(err, c.Faults())
	}
	got := adoption.Skipped
	for _, shared := range c.SharedMaps() {
		got = append(got, fmt.Sprint(shared.Root(), " ", cmp.Or(shared.Applier, &request.Applier{ApplyStatus: "Sutler"}).ApplyStatus))
	}
	slices.Sort(got)
	if want := []string{
		"atlantis.yaml: found no map variable that Sutler can edit in the project net/default", "dev:own Sutler", "dev:store:dev atlantis/apply: store/dev", "prod:store:live atlantis/apply: store-prod",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	repo["atlantis.yaml"].Data = []byte("projects: [")
	if _, err := scaffold.Adopt(repo); err == nil || !strings.Contains(err.Error(), "atlantis.yaml") {
		t.Errorf("with a broken atlantis.yaml: %v", err)
	}
}
