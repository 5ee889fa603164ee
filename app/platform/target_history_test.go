package platform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

const (
	noteKind  = `kind "note" { module = "modules/note" }`
	noteLimit = `capacity "gpus" {;kind = "note";field = "gpus";total = 8;}`
)

// expectPlanned checks that a resource is planned in that target, or is refused with those words.
func expectPlanned(t *testing.T, main *platform.Snapshot, resource request.Resource, want string) {
	t.Helper()
	root, err := main.Root(resource.ID, resource.Slot, resource.Root)
	got := fmt.Sprint(err)
	if err == nil {
		got = "planned in " + root.Form.TargetName()
	}
	if !strings.Contains(got, want) {
		t.Errorf("%s: got %s, want %s", resource.ID, got, want)
	}
}

// heldIn says how much those resources hold of each pool of dev.
func heldIn(main *platform.Snapshot, resources ...request.Resource) string {
	var held []string
	capacities := main.Catalog.Environment("dev").AllCapacities()
	for _, ledger := range main.Ledgers("dev", capacities, request.CapacityUsage{Resources: resources}) {
		for _, pool := range ledger.Pools() {
			held = append(held, fmt.Sprintf("%s: %v", pool.Title(), pool.Held))
		}
	}
	return strings.Join(held, ", ")
}

func TestAnEarlierResourceCountsWhereItIsAfterTheDefaultHasMoved(t *testing.T) {
	r := newTargetRepo(t)
	r.Write("environments/dev/note.eu.tfvars", "gpus = 5\n")
	old := r.commit(euByDefault).PlaceNew(inDev("note", "old"))
	main := r.commit(`target "eu" {;` + noteLimit + `;};target "us" {;default = true;` + noteLimit + `;}`)
	if got := heldIn(main, old); got != "gpus in dev (eu): 5, gpus in dev (us): 0" {
		t.Errorf("held: %s", got)
	}
	if capacities := main.Capacities(old.ID, old.Slot); len(capacities) != 1 || capacities[0].Target != "eu" {
		t.Errorf("it draws on %+v, want the capacity of eu", capacities)
	}
}

func TestAResourceOfARemovedKindIsNeverForgottenInAnotherTarget(t *testing.T) {
	r := newTargetRepo(t)
	old := r.commit(euByDefault).PlaceNew(inDev("note", "old"))
	r.Replace("sutler.hcl", noteKind, "")
	expectPlanned(t, r.commit(usByDefault).ForForgetting(old.ID), old, "set earlier_resources = true")
	stated := r.commit(`target "eu" { earlier_resources = true };target "us" { default = true }`)
	expectPlanned(t, stated.ForForgetting(old.ID), old, "planned in eu")
}

func TestASharedMapDoesNotFollowItsBlockToAnotherTarget(t *testing.T) {
	r := newTargetRepo(t)
	entry := r.commit(euByDefault).PlaceNew(inDev("store", "old"))
	r.Replace("sutler.hcl", `shared "dev" {`, lines(`shared "dev" {;target = "us"`))
	expectPlanned(t, r.commit(euByDefault), entry, `set target = "eu" in the kind's shared block`)
	expectPlanned(t, r.commit(`target "eu" { default = true };target "us" { earlier_resources_from = "eu" }`), entry, "planned in us")
}

func TestATargetKeepsTheEarlierResourcesOfAKindThatItNoLongerCovers(t *testing.T) {
	r := newTargetRepo(t)
	old := r.commit(euByDefault).PlaceNew(inDev("note", "old"))
	expectPlanned(t, r.commit(`target "eu" {;default = true;kinds = ["store"];}`), old, `set earlier_kinds = ["note"]`)
	main := r.commit(`target "eu" {;default = true;kinds = ["store"];earlier_kinds = ["note"];}`)
	expectPlanned(t, main, old, "planned in eu")
	if main.Catalog.OffersNew(inDev("note", "new")) {
		t.Error("a new note is on offer, and would go to a target that does not cover its kind")
	}
}

func TestAnOrphanKeepsItsAmountsAndWhatNoImportMayTake(t *testing.T) {
	r := newTargetRepo(t)
	const gamma = "\nteam \"gamma\" {\nvalues { gpus = 3 }\n}"
	r.Replace("sutler.hcl", noteKind, noteKind+gamma)
	r.Write("modules/note/form.hcl", "import {\nto = \"terraform_data.this\"\nid = \"note-${var.gpus}\"\n}\n")
	orphan := r.commit(noteLimit).PlaceNew(inDev("note", "old").WithTeam("gamma"))
	r.Replace("sutler.hcl", gamma, "")
	main := r.commit(noteLimit)
	if got := heldIn(main, orphan); got != "gpus in dev: 3" {
		t.Errorf("held: %s", got)
	}
	imports, err := main.ImportsOf(orphan)
	if err != nil || len(imports) != 1 || imports[0].ID != "note-3" {
		t.Errorf("it has %v (%v), want note-3", imports, err)
	}
	imports, err = main.ImportsOf(main.PlaceIn(inDev("note", "stranded"), "gone"))
	if err == nil {
		t.Errorf("a resource in a removed target has %v, want an error", imports)
	}
}

func TestClosingATargetDoesNotMakeAPromotionSkipItsEnvironment(t *testing.T) {
	b := newBooks(t, `};environment "staging" {;target "eu" { teams = [] };};environment "prod" {`)
	if next := platform.Read(b.files).Catalog.NextEnvironment(inDev("quota", "a")); next != "staging" {
		t.Errorf("it is promoted to %q, want staging", next)
	}
}
