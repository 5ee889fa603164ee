package platform_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/platform"
)

const organisation = `
team "alpha" {}
team "beta" {}
environment "dev" {}
environment "prod" {
  target "eu" { default = true }
  target "us" {}
}
kind "note" { module = "m" }
kind "memo" { module = "m" }
`

// organisationWithout reads a repo whose sutler.hcl lacks a line, and that has those files.
func organisationWithout(t *testing.T, line string, files map[string]string) *platform.Snapshot {
	t.Helper()
	repo := fstest.MapFS{
		"sutler.hcl": {Data: []byte(strings.Replace(organisation, line, "", 1))},
		"m/main.tf":  {Data: []byte(`variable "name" {}`)},
	}
	for name, text := range files {
		repo[name] = &fstest.MapFile{Data: []byte(text)}
	}
	snap := platform.Read(repo)
	if snap.Broken != nil {
		t.Fatal(snap.Broken)
	}
	return snap
}

func storedResource(address, target string) request.Resource {
	id, _ := request.ParseResourceID(address)
	at := layout.Slot(id)
	at.Target = target
	return request.Resource{ID: id, Slot: at}
}

func describeGroups(groups []stranded.Group) string {
	var lines []string
	for _, group := range groups {
		lines = append(lines, fmt.Sprintf("%s: %s", group.Block, strings.Join(group.Members(), ", ")))
	}
	return strings.Join(lines, "; ")
}

func TestEachRemovedBlockStrandsWhatDependsOnIt(t *testing.T) {
	resources := []request.Resource{
		storedResource("dev/alpha/note/a", ""), storedResource("prod/beta/note/early", ""), storedResource("prod/beta/note/west", "us"),
	}
	asked := storedResource("dev/alpha/memo/b", "")
	open := []request.Request{{ID: "r1", Resource: asked.ID, Slot: asked.Slot}}
	main := organisationWithout(t, "", nil)
	for line, want := range map[string]string{
		``:                               ``,
		`team "alpha" {}`:                `team "alpha": dev/alpha/note/a, request r1 for dev/alpha/memo/b`,
		`kind "memo" { module = "m" }`:   `kind "memo": request r1 for dev/alpha/memo/b`,
		`environment "dev" {}`:           `environment "dev": dev/alpha/note/a, request r1 for dev/alpha/memo/b`,
		`target "us" {}`:                 `target "us" of prod: prod/beta/note/west`,
		`target "eu" { default = true }`: `target "eu" of prod: prod/beta/note/early`,
	} {
		next := organisationWithout(t, line, nil)
		if got := describeGroups(main.StrandedWithout(main.RemovedBlocks(next), resources, open)); got != want {
			t.Errorf("before %s is removed: got %q, want %q", line, got, want)
		}
		if strings.Contains(line, "default") {
			continue // Afterwards, nothing says where that resource was.
		}
		if got := describeGroups(next.Stranded(resources, open)); got != want {
			t.Errorf("after %s is removed: got %q, want %q", line, got, want)
		}
	}
}

func TestStrandedFilesLeavesOutTheVarFilesOfAnAdoptedRepo(t *testing.T) {
	gone := storedResource("dev/gamma/note/x", "")
	form, err := organisationWithout(t, "", nil).Form(gone.ID, gone.Slot)
	if err != nil {
		t.Fatal(err)
	}
	written, err := form.Render(request.Content{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	groups, err := organisationWithout(t, "", map[string]string{
		"environments/dev/alpha/note/fine.tfvars":      "",
		"environments/dev/gamma/note/by-hand.tfvars":   "",
		"environments/dev/gamma/queue/sutlers.tfvars":  written.Text,
		"environments/prod/alpha/note/far.tfvars":      "# sutler: target = asia\n",
		"environments/prod/eu-west/network/own.tfvars": "",
	}).StrandedFiles()
	const want = `team "gamma": dev/gamma/note/by-hand; kind "queue": dev/gamma/queue/sutlers; target "asia" of prod: prod/alpha/note/far`
	if got := describeGroups(groups); err != nil || got != want {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}

func TestOnlyAFileThatLeavesOneTeamForAnotherIsAMove(t *testing.T) {
	const moved, copied = "environments/dev/alpha/note/moved.tfvars", "environments/dev/alpha/note/copied.tfvars"
	const deleted = "environments/dev/alpha/note/deleted.tfvars"
	inBeta := func(file string) string { return strings.Replace(file, "alpha", "beta", 1) }
	main := organisationWithout(t, "", map[string]string{moved: "", copied: "", deleted: ""})
	next := organisationWithout(t, "", map[string]string{inBeta(moved): "", copied: "", inBeta(copied): ""})
	stored := []request.Resource{
		storedResource("dev/alpha/note/moved", ""), storedResource("dev/alpha/note/copied", ""), storedResource("dev/alpha/note/deleted", ""),
	}
	got := fmt.Sprint(main.Moves(next, []string{moved, inBeta(moved), inBeta(copied), deleted}, stored))
	if want := "[dev/alpha/note/moved to team beta]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
