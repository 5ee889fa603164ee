package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
)

// uncounted returns the findings, on one line, for a repo whose capacity counts the kind "quota".
// The files come as name, content, and have semicolons for line ends.
func uncounted(t *testing.T, inCapacity, inEnvironment, otherKind string, files ...string) string {
	t.Helper()
	files = append([]string{
		"sutler.hcl", `kind "quota" { module = "quota" };kind "other" {;` + otherKind + `;};environment "prod" {};` +
			`environment "dev" {;capacity "accelerators" {;total = 8;counts "quota" { field = "gpus" };` + inCapacity + `;};` + inEnvironment + `;}`,
		"quota/main.tf", `variable "gpus" { type = number }`,
	}, files...)
	repo := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		repo[files[i]] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(files[i+1], ";", "\n"))}
	}
	c, err := catalog.Load(repo)
	if err != nil || len(c.Faults()) > 0 {
		t.Fatal(err, c.Faults())
	}
	var found []string
	for _, u := range c.Uncounted(repo) {
		found = append(found, strings.TrimSpace(fmt.Sprint(u.Capacity.Target, " ", u.Kind, ".", u.Field, " ", u.Twin)))
	}
	return strings.Join(found, ", ")
}

func TestAVariableIsSuspectOnlyIfItLooksLikeAnAmountOfTheSameThing(t *testing.T) {
	for declaration, suspect := range map[string]bool{
		`"gpus" { type = number }`: true, `"gpu_count" { default = 1 }`: true, `"num_gpus" { type = string }`: true,
		`"gpu" { default = "2" }`: true, `"numGPUsPerNode" { default = 0 }`: true, `"worker_gpus" { default = null }`: true,
		`"accelerator_count" { type = number }`: true,

		`"gpu" { default = "a100" }`: false, `"gpu" { type = bool }`: false, `"gpus" { type = list(string) }`: false,
		`"gpu_type" { type = string }`: false, `"gpu_memory_gb" { type = number }`: false, `"max_gpus" { default = 64 }`: false,
		`"cpus" { type = number }`: false, `"size" { type = number }`: false, `"replicas" { type = number }`: false,
	} {
		got := uncounted(t, "", "", `module = "other"`, "other/main.tf", "variable "+declaration)
		if (got != "") != suspect {
			t.Errorf("variable %s gives %q", declaration, got)
		}
	}
}

func TestAKindIsNotReportedOnceThePlatformTeamHasDecidedAboutIt(t *testing.T) {
	const (
		twin   = `module = "./quota/"`
		found  = "other.gpus quota"
		values = "environments/dev/other.tfvars"
		both   = `counts "other" { field = "gpus" }`
		shared = `shared "dev" {;root = "stack";file = "dev.tfvars";variable = "pools";}`
	)
	another := func(name, kind, total string) string {
		return `capacity "` + name + `" {;kind = "` + kind + `";field = "gpus";` + total + `;}`
	}
	inTarget := func(setting string) string {
		return `target "eu" {;` + setting + `;` + another("eu", "quota", "total = 4") + `;}`
	}
	for name, tt := range map[string]struct{ got, want string }{
		"the same module":       {uncounted(t, "", "", twin), found},
		"counted":               {uncounted(t, both, "", twin), ""},
		"ignored":               {uncounted(t, `ignores = [" Other"]`, "", twin), ""},
		"offered elsewhere":     {uncounted(t, "", "", twin+`;environments = ["prod"]`), ""},
		"fixed at 0":            {uncounted(t, "", "", twin, values, "gpus = 0"), ""},
		"fixed at 1":            {uncounted(t, "", "", twin, values, "gpus = 1"), found},
		"a total of its own":    {uncounted(t, "", another("theirs", "other", "total = 2"), twin), ""},
		"only a team's limit":   {uncounted(t, "", another("theirs", "other", "per_team = 2"), twin), found},
		"two of one name":       {uncounted(t, "", another("accelerators", "other", "total = 8"), twin), found + ", quota.gpus other"},
		"missed by a target":    {uncounted(t, both, inTarget(""), twin), "eu " + found},
		"not allowed in target": {uncounted(t, both, inTarget(`kinds = ["quota"]`), twin), ""},
		"a shared map": {uncounted(t, "", "", shared,
			"stack/main.tf", `variable "pools" { type = map(object({ gpu_count = number })) }`, "stack/dev.tfvars", "pools = {}"), "other.gpu_count"},
	} {
		if tt.got != tt.want {
			t.Errorf("%s: got %q, want %q", name, tt.got, tt.want)
		}
	}
}
