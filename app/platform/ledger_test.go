package platform_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// books is a repo with three kinds that take GPUs, and what is in use in its environment dev.
// All of its texts have semicolons for line ends.
type books struct {
	t     *testing.T
	files fstest.MapFS
	usage request.CapacityUsage
}

const allKinds = `counts "quota" { field = "gpus" };counts "job" {;field = "gpus_each";times = "replicas";};counts "pool" { field = "cards" }`

func newBooks(t *testing.T, inDev string) *books {
	b := &books{t: t, files: fstest.MapFS{}}
	b.write("sutler.hcl", `team "alpha" { groups = ["a"] };team "beta" { groups = ["b"] };environment "dev" {;`+inDev+`;};`+
		`kind "quota" { module = "quota" };kind "job" { module = "job" };`+
		`kind "pool" {;shared "dev" {;root = "stack";file = "dev.tfvars";variable = "pools";};}`)
	b.write("quota/main.tf", `variable "gpus" { default = 0 };variable "gpu_type" { default = "a100" };variable "memory" { default = "1Gi" }`)
	b.write("job/main.tf", `variable "gpus_each" { default = 1 };variable "replicas" { default = 1 };variable "model" { default = "h100" };`+
		`variable "memory_mb" { default = 0 };variable "head_gpus" { default = 0 }`)
	b.write("stack/main.tf", `variable "pools" { type = map(object({ cards = optional(number, 2) })) }`)
	b.write("stack/dev.tfvars", `pools = {}`)
	return b
}

func lines(text string) string { return strings.ReplaceAll(text, ";", "\n") }

func (b *books) write(name, text string) { b.files[name] = &fstest.MapFile{Data: []byte(lines(text))} }

// place reads an address in dev such as "alpha/quota/a", or "alpha/quota/a@eu" with a target.
func place(address string) (request.ResourceID, request.Slot) {
	address, target, _ := strings.Cut(address, "@")
	id, _ := request.ParseResourceID("dev/" + address)
	slot := request.Slot{Placement: request.Placement{Target: target}}
	if id.Kind == "pool" {
		slot.Key = id.Name
	}
	return id, slot
}

func (b *books) hold(address, values string) {
	id, slot := place(address)
	b.usage.Resources = append(b.usage.Resources, request.Resource{ID: id, Slot: slot, Applied: lines(values)})
}

func (b *books) open(address, values string) {
	id, slot := place(address)
	draft := request.Draft{Action: request.Update, Resource: id, Slot: slot, Edit: request.Edit{After: request.Holding(lines(values))}}
	b.usage.Open = append(b.usage.Open, request.New("req", draft, request.Act{}))
}

func (b *books) ledgers() []platform.Ledger {
	b.t.Helper()
	main := platform.Read(b.files)
	if main.Broken != nil {
		b.t.Fatal(main.Broken)
	}
	return main.Ledgers("dev", main.Catalog.Environment("dev").AllCapacities(), b.usage)
}

// poolsAre checks each pool's title, and how much of it is held, pending and free.
func (b *books) poolsAre(want ...string) {
	b.t.Helper()
	var got []string
	for _, ledger := range b.ledgers() {
		for _, p := range ledger.Pools("alpha", "beta") {
			got = append(got, fmt.Sprintf("%s: %v %v %v", p.Title(), p.Held, p.Pending, p.Free()))
		}
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		b.t.Errorf("the pools are %q, want %q", got, want)
	}
}

const accepted = "<nil>"

// asking checks what a request for those values is told.
func (b *books) asking(address, values, want string) {
	b.t.Helper()
	id, _ := place(address)
	b.askingFor(id.Team, address, values, want)
}

// askingFor is asking for a request that would leave the resource with that team.
func (b *books) askingFor(team, address, values, want string) {
	b.t.Helper()
	id, slot := place(address)
	demand := platform.Demand{Resource: id, To: id.WithTeam(team), Slot: slot, Values: request.Holding(lines(values))}
	_, err := platform.CheckCapacity(b.ledgers(), demand)
	if !strings.Contains(fmt.Sprint(err), want) {
		b.t.Errorf("%s with %s is told %v, want %s", address, values, err, want)
	}
}

func TestOneCapacityAddsUpEveryKindThatItCounts(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 32;teams = { beta = 12 };`+allKinds+`;counts "job" { field = "head_gpus" };}`)
	b.write("stack/dev.tfvars", `pools = {;Free_One = { cards = 3 };free-one = {};taken = { cards = 9 };}`)
	b.hold("alpha/quota/taken", "gpus = 4")
	b.hold("alpha/pool/taken", "cards = 5")
	b.hold("beta/job/a", "gpus_each = 2;replicas = 3;head_gpus = 1")
	b.open("beta/job/a", "gpus_each = 2;replicas = 4;head_gpus = 1")
	b.poolsAre("gpus in dev: 21 2 9", "gpus of team beta in dev: 7 2 3")

	b.asking("alpha/job/b", "gpus_each = 3;replicas = 3", accepted)
	b.asking("alpha/job/b", "gpus_each = 5;replicas = 2", "10 more, and there are only 9 free of the 32 gpus in dev")
	b.asking("beta/quota/b", "gpus = 4", "only 3 free of the 12 gpus of team beta")
	b.asking("alpha/job/b", "gpus_each = 8;replicas = null", "needs an amount")
	b.asking("alpha/job/b", "gpus_each = 0;replicas = null", accepted)
}

func TestEachKindNamesItsGroupInItsOwnWay(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;totals = { a100 = 8, h100 = 4 };by = "gpu_type";counts "quota" { field = "gpus" };`+
		`counts "job" {;field = "gpus_each";by = "model";};counts "job" {;field = "head_gpus";group = "A100";};}`)
	b.hold("alpha/quota/a", `gpus = 1;gpu_type = "H100"`)
	b.hold("alpha/job/a", "gpus_each = 2;head_gpus = 3")
	b.poolsAre("a100 gpus in dev: 3 0 5", "h100 gpus in dev: 3 0 1")
	b.asking("beta/job/b", "gpus_each = 1;head_gpus = 6", "only 5 free of the 8 a100 gpus")
	b.asking("alpha/job/a", `gpus_each = 2;head_gpus = 3;model = "a100"`, accepted)
	b.asking("beta/job/b", `model = "t4"`, "only 0 free of the 0 t4 gpus")
}

func TestKindsMayWriteOneAmountInDifferentUnits(t *testing.T) {
	b := newBooks(t, `capacity "memory" {;total = 64;unit = "Gi";counts "quota" { field = "memory" };`+
		`counts "job" {;field = "memory_mb";unit = "Mi";times = "replicas";};}`)
	b.hold("alpha/quota/a", `memory = "32Gi"`)
	b.hold("alpha/job/plain", "memory_mb = 512;replicas = 3")
	b.hold("alpha/job/with-unit", `memory_mb = "2Gi"`)
	b.poolsAre("memory in dev: 35.5 0 28.5")
}

func TestAKindWithAFaultDoesNotFreeWhatItHolds(t *testing.T) {
	const unknown = "cannot work out how much of the gpus in dev is free"
	start := func() *books {
		b := newBooks(t, `capacity "gpus" {;total = 16;`+allKinds+`;}`)
		b.write("stack/dev.tfvars", `pools = { old = { cards = 3 } }`)
		b.hold("alpha/quota/a", "gpus = 2")
		b.hold("beta/job/a", "gpus_each = 2;replicas = 3")
		return b
	}
	for _, file := range []string{"job/main.tf", "job/form.hcl", "stack/main.tf"} {
		b := start()
		b.write(file, "not { HCL")
		b.poolsAre("gpus in dev: 11 0 5")
		b.asking("alpha/quota/a", "gpus = 7", accepted)
		b.asking("alpha/quota/a", "gpus = 8", "only 5 free")
	}

	removed := start()
	removed.write("sutler.hcl", strings.Replace(string(removed.files["sutler.hcl"].Data), `kind "job" { module = "job" }`, "", 1))
	removed.poolsAre("gpus in dev: 11 0 5")

	needsDefault := start()
	needsDefault.hold("beta/job/b", "gpus_each = 1")
	needsDefault.write("job/main.tf", "not { HCL")
	needsDefault.poolsAre("gpus in dev: 12 0 0")
	needsDefault.asking("alpha/quota/a", "gpus = 3", unknown)
	needsDefault.asking("alpha/quota/a", "gpus = 2", accepted)

	unreadable := start()
	unreadable.write("stack/dev.tfvars", "pools = {")
	unreadable.asking("alpha/quota/a", "gpus = 3", unknown)
}

func TestALeaseGivesBackWhatItAddsToTheSum(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 64;`+allKinds+`;}`)
	b.hold("alpha/job/a", "gpus_each = 4;replicas = 5")
	leases := []request.Lease{
		{Raises: []request.Raise{{Field: "replicas", By: "2"}}},
		{Raises: []request.Raise{{Field: "memory_mb", By: "9"}}},
		{Raises: []request.Raise{{Field: "gpus_each", By: "1"}}},
	}
	ends := b.ledgers()[0].Shares()[0].EndsBy(leases)
	if len(ends) != 2 || ends[0].Amount != "8" || ends[1].Amount != "3" {
		t.Errorf("got %v, want 8 and then 3", ends)
	}
}

func TestATargetsCapacityCountsOnlyWhatIsInIt(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 20;`+allKinds+`;};target "us" {};`+
		`target "eu" {;default = true;capacity "gpus" {;total = 10;`+allKinds+`;};}`)
	b.write("stack/dev.tfvars", `pools = { old = {} }`)
	b.hold("alpha/quota/from-before-targets", "gpus = 1")
	b.hold("alpha/quota/a@us", "gpus = 8")
	b.open("beta/job/a@eu", "replicas = 4")
	b.poolsAre("gpus in dev: 11 4 5", "gpus in dev (eu): 3 4 3")
	b.asking("beta/quota/b@eu", "gpus = 4", "only 3 free of the 10 gpus in dev (eu)")
	b.asking("beta/quota/b@us", "gpus = 5", accepted)
	b.asking("beta/quota/b@us", "gpus = 6", "only 5 free of the 20 gpus in dev:")
}

func TestAnExceededTotalDoesNotStopATransferThatTakesNoMoreOfIt(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 5;teams = { alpha = 1, beta = 17 };`+allKinds+`;}`)
	b.hold("alpha/quota/small", "gpus = 4")
	b.hold("alpha/quota/large", "gpus = 5")
	b.hold("beta/job/a", "replicas = 13")
	b.askingFor("beta", "alpha/quota/small", "gpus = 4", accepted)
	b.askingFor("beta", "alpha/quota/large", "gpus = 5", "This transfer would add 5 to the gpus of team beta in dev, and that team's limit "+
		"has no room for it now. Ask team beta to make room, or ask the platform team to raise the limit.")
}

func TestAnOpenTransferIsPendingForTheReceivingTeamAlone(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 16;per_team = 6;by = "gpu_type";totals = { a100 = 8 };counts "quota" { field = "gpus" };}`)
	b.hold("alpha/quota/a", "gpus = 4")
	b.open("alpha/quota/a", "gpus = 4")
	to, _ := place("beta/quota/renamed")
	b.usage.Open[0].Move = &request.Move{To: to}
	b.poolsAre("gpus in dev: 4 0 12", "a100 gpus in dev: 4 0 4", "gpus of team alpha in dev: 4 0 2", "gpus of team beta in dev: 0 4 2")
	b.asking("beta/quota/b", "gpus = 3", "only 2 free of the 6 gpus of team beta")
	shares := b.ledgers()[0].Shares()
	if len(shares) != 2 || shares[0].Part.Held != 4 || shares[1].Resource != to || shares[1].FromTeam != "alpha" || shares[1].Part.Pending != 4 {
		t.Errorf("the shares are %+v", shares)
	}

	b.usage.Resources[0].ID = to // It was published after the requests were read.
	b.poolsAre("gpus in dev: 4 0 12", "a100 gpus in dev: 4 0 4", "gpus of team alpha in dev: 0 0 6", "gpus of team beta in dev: 4 0 2")
}

func TestARequestThatMovesToAnotherTargetHasToFitThere(t *testing.T) {
	b := newBooks(t, `target "us" {};target "eu" {;capacity "gpus" {;total = 3;`+allKinds+`;};}`)
	b.open("beta/job/a@us", "replicas = 4")
	b.asking("beta/job/a@eu", "replicas = 4", "only 3 free of the 3 gpus in dev (eu)")
}

func TestAResourceIsCountedAndPricedByItsOwnTarget(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;totals = { a100 = 8, h100 = 8 };by = "gpu_type";counts "quota" { field = "gpus" };};`+
		`price "job" { monthly = 7 };price "quota" { monthly = 5 };price "quota" {;field = "gpus";monthly = 100;when = var.gpu_type == "h100";};`+
		`target "us" { default = true };target "eu" {};target "ap" {;price "quota" { monthly = 1 };}`)
	b.write("environments/dev/quota.eu.tfvars", `gpu_type = "h100"`)
	b.hold("alpha/quota/a@us", "gpus = 1")
	b.hold("alpha/quota/b@eu", "gpus = 2")
	b.poolsAre("a100 gpus in dev: 1 0 7", "h100 gpus in dev: 2 0 6")

	main := platform.Read(b.files)
	forms := main.LastForms()
	for address, want := range map[string]float64{"alpha/quota/a@us": 5, "alpha/quota/a@eu": 205, "alpha/quota/a@ap": 1, "alpha/job/a@ap": 7} {
		got, priced := forms.Of(place(address)).Monthly(main.Catalog.Environment("dev"), request.Holding("gpus = 2"))
		if !priced || got != want {
			t.Errorf("%s costs %v, want %v", address, got, want)
		}
	}
}

func TestATransferCannotOverdrawASharedPoolThroughTheReceivingTeamsValues(t *testing.T) {
	b := newBooks(t, `capacity "gpus" {;total = 24;totals = { t4 = 24, h100 = 8 };counts "quota" {;field = "gpus";by = "gpu_type";};`+
		`counts "job" {;field = "gpus_each";times = "replicas";group = "t4";};}`)
	b.write("sutler.hcl", strings.NewReplacer(
		`{ groups = ["a"] }`, `{;values { gpu_type = "t4" };}`,
		`{ groups = ["b"] }`, `{;values {;gpu_type = "h100";replicas = 5;};}`,
	).Replace(string(b.files["sutler.hcl"].Data)))
	b.hold("beta/quota/own", "gpus = 6")
	b.hold("alpha/quota/small", "gpus = 2")
	b.hold("alpha/quota/large", "gpus = 8")
	b.hold("alpha/job/a", "gpus_each = 2")
	b.askingFor("beta", "alpha/quota/small", "gpus = 2", accepted)
	b.askingFor("beta", "alpha/quota/large", "gpus = 8", "8 more of the h100 gpus in dev, and only 2 are free")
	b.askingFor("beta", "alpha/job/a", "gpus_each = 2", "8 more of the gpus in dev, and only 6 are free")
}
