package platform_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const (
	euByDefault = `target "eu" { default = true };target "us" {}`
	usByDefault = `target "eu" {};target "us" { default = true }`
)

// targetRepo is the test repo with hand-kept maps, to which a test commits.
type targetRepo struct {
	testrepo.Checkout
	repo   *gitrepo.Repo
	source *platform.Source
	ring   *keys.Ring
	dev    string
}

func newTargetRepo(t *testing.T) *targetRepo {
	t.Helper()
	r := &targetRepo{Checkout: testrepo.Checkout{T: t, Dir: testrepo.New(t, testrepo.Existing(t))}, dev: `environment "dev" {}`}
	var err error
	r.repo, err = gitrepo.Open(filepath.Join(r.Dir, ".git"))
	if err != nil {
		t.Fatal(err)
	}
	r.source = platform.NewSource(r.repo, true)
	r.ring, err = keys.New(make([]byte, keys.Size))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// commit gives dev those blocks, in which a semicolon stands for a line end, and commits all files.
func (r *targetRepo) commit(blocks string) *platform.Snapshot {
	r.T.Helper()
	dev := "environment \"dev\" {\n" + strings.ReplaceAll(blocks, ";", "\n") + "\n}"
	r.Replace("sutler.hcl", r.dev, dev)
	r.dev = dev
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Change")
	main, err := r.source.Main()
	if err != nil {
		r.T.Fatal(err)
	}
	return main
}

// inputs returns the digest of a resource's root, or why it has none.
func (r *targetRepo) inputs(main *platform.Snapshot, resource request.Resource) string {
	root, err := main.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil {
		return "refused: " + err.Error()
	}
	return root.Inputs(r.ring)
}

func inDev(kind, name string) request.ResourceID {
	return request.ResourceID{Environment: "dev", Team: "alpha", Kind: kind, Name: name}
}

func TestAResourceFromBeforeTheTargetsKeepsItsDigestAndIsNeverMovedByANewDefault(t *testing.T) {
	r := newTargetRepo(t)
	main := r.commit("")
	earlier := []request.Resource{main.PlaceNew(inDev("note", "old")), main.PlaceNew(inDev("store", "old"))}
	before := []string{r.inputs(main, earlier[0]), r.inputs(main, earlier[1])}
	for _, step := range []struct{ blocks, want string }{
		{`target "eu" {};target "us" {}`, "same"},
		{euByDefault, "same"},
		{usByDefault, "refused"},
		{`target "us" {}`, "refused"},
		{`target "eu" { earlier_resources = true };target "us" { default = true }`, "same"},
		{`target "eu" {};target "us" { earlier_resources = true }`, "refused"},
		{"", "refused"},
		{usByDefault, "refused"},
		{euByDefault, "same"},
		{`target "eu" {};target "us" {;earlier_resources = true;earlier_resources_from = "asia";}`, "refused"},
		{`target "eu" {};target "us" {;earlier_resources = true;earlier_resources_from = " EU";}`, "differs"},
		{usByDefault, "differs"},
		{euByDefault, "refused"},
		{`earlier_resources_from = "eu"`, "refused"},
		{`earlier_resources_from = "us"`, "differs"}, // It has left its first target, so an approval from then must not count.
		{"", "differs"},
	} {
		running := r.commit(step.blocks)
		restarted, err := platform.NewSource(r.repo, true).Main()
		if err != nil {
			t.Fatal(err)
		}
		for i, resource := range earlier {
			inputs, got := r.inputs(running, resource), "differs"
			if inputs == before[i] {
				got = "same"
			} else if strings.Contains(inputs, "sutler.hcl no longer says so") {
				got = "refused"
			}
			if got != step.want || got == "differs" && strings.HasPrefix(inputs, "refused") || r.inputs(restarted, resource) != inputs {
				t.Errorf("%s with %s: want %s, also after a restart; got %s", resource.ID, step.blocks, step.want, inputs)
			}
		}
	}
}

func TestARootHasItsOwnTargetsValuesAndNoOthers(t *testing.T) {
	r := newTargetRepo(t)
	r.Replace("sutler.hcl", `kind "note" { module = "modules/note" }`, "kind \"note\" {\nmodule = \"modules/note\"\ninclude = [\"environments\"]\n}")
	r.Write("modules/note/target.tf", "variable \"sutler_target\" { default = \"\" }\nvariable \"target\" { default = \"\" }\n")
	r.Write("environments/dev/note.eu.tfvars", "region = \"frankfurt\"\n")
	r.Write("environments/dev/note.us.tfvars", "text = \"howdy\"\n")
	main := r.commit(`target "eu" {};target "us" {}`)
	for target, want := range map[string]string{
		"eu": `[environments/dev/note.eu.tfvars] frankfurt [text gpus fault target] eu`,
		"us": `[environments/dev/note.us.tfvars] north [gpus fault target] us`,
		"":   `[] north [text gpus fault target] `,
	} {
		resource := main.PlaceIn(inDev("note", "one"), target)
		root, err := main.Root(resource.ID, resource.Slot, resource.Root)
		if err != nil {
			t.Fatal(err)
		}
		ofTargets := slices.DeleteFunc(slices.Sorted(maps.Keys(root.Files)), func(name string) bool {
			return !strings.HasSuffix(name, ".eu.tfvars") && !strings.HasSuffix(name, ".us.tfvars")
		})
		var fields []string
		for _, field := range root.Form.Fields {
			fields = append(fields, field.Name)
		}
		vars := root.Form.Scope(nil).Vars
		if got := fmt.Sprintf("%v %s %v %s", ofTargets, vars["region"].AsString(), fields, vars["sutler_target"].AsString()); got != want {
			t.Errorf("in %q: got %s, want %s", target, got, want)
		}
		if target != "" && !slices.Equal(root.VarFiles[1:3], []string{"environments/dev/note.tfvars", ofTargets[0]}) {
			t.Errorf("in %q the var files are %v", target, root.VarFiles)
		}
	}
}

func TestAChangeAffectsOnlyItsTargetAndNeverMovesAResource(t *testing.T) {
	r := newTargetRepo(t)
	const moved = "environments/dev/alpha/note/c.tfvars"
	for name, target := range map[string]string{"a": "eu", "b": "us", "c": "eu", "d": "eu"} {
		r.Write("environments/dev/alpha/note/"+name+".tfvars", "# sutler: target = "+target+"\ngpus = 1\n")
	}
	main := r.commit(euByDefault)
	var stored []request.Resource
	for _, name := range []string{"c", "a", "b", "d"} {
		stored = append(stored, main.PlaceNew(inDev("note", name)))
	}
	expectAffected := func(next *platform.Snapshot, file, want, fault string) {
		t.Helper()
		var names, inputs string
		for _, resource := range main.Affected(r.ring, next, []string{file}, stored) {
			names += resource.ID.Name
			inputs = r.inputs(next, resource)
		}
		if names != want || !strings.Contains(inputs, fault) {
			t.Errorf("a change to %s affects %q with %s, want %q with %q", file, names, inputs, want, fault)
		}
		main = next
	}
	r.Write("environments/dev/note.us.tfvars", "region = \"ohio\"\n")
	expectAffected(r.commit(euByDefault), "environments/dev/note.us.tfvars", "b", "")
	expectAffected(r.commit(usByDefault), "sutler.hcl", "", "")
	r.Replace(moved, "= eu", "= us")
	expectAffected(r.commit(usByDefault), moved, "c", `is in "eu" and cannot be moved`)
	expectAffected(r.commit(`target "eu" { default = true }`), "sutler.hcl", "b", "put that target block back")
}

func TestAResourceInATargetCanBeForgottenOnceItsKindIsGone(t *testing.T) {
	r := newTargetRepo(t)
	r.Write("environments/dev/note.us.tfvars", "region = \"ohio\"\n")
	resource := r.commit(euByDefault).PlaceIn(inDev("note", "one"), "us")
	r.Replace("sutler.hcl", `kind "note" { module = "modules/note" }`, "")
	root, err := r.commit(euByDefault).ForForgetting(resource.ID).Root(resource.ID, resource.Slot, resource.Root)
	if err != nil || root.Form.TargetName() != "us" {
		t.Errorf("want a root in us, got the error %v", err)
	}
}
