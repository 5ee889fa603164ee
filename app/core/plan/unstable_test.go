package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestWhatDependsOnWhenOrWhereTheEngineRunsIsFound(t *testing.T) {
	for code, found := range map[string]bool{
		`locals { a = abspath(path.module) }`:                             true,
		`locals { a = "${path.cwd}/file" }`:                               true,
		`locals { a = formatdate("hh:mm:ss", plantimestamp()) }`:          true,
		`locals { a = { made = "at ${plantimestamp()}" } }`:               false,
		`locals { a = file("${path.cwd}/file") }`:                         false,
		`locals { a = "${path.module}/file" }`:                            false,
		"check \"a\" {\n a = timeadd(plantimestamp(), \"1h\") != \"\"\n}": false,
		`locals { a = abspath(`:                                           false,
	} {
		got := plan.Unstable("main.tf", []byte("\n"+code))
		if found != (len(got) == 1) || found && !strings.HasPrefix(got[0], "main.tf:2: ") {
			t.Errorf("%s gives %q", code, got)
		}
	}
}

func TestOnlyThePlansOwnTimeIsLeftOutOfTheSeal(t *testing.T) {
	const noon, later = "2030-01-01T12:00:00Z", "2030-01-01T12:05:00Z"
	seal := func(planned, value string) []string {
		src := `{"format_version": "1.2", "timestamp": "` + planned + `", "resource_changes": [` +
			change("a.b", `"create"`, `, "after": {"tags": [{"made": "at `+value+`"}]}`) + `]}`
		parsed, err := plan.Parse([]byte(src), &plan.Secrets{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return parsed.Sealed
	}
	if !slices.Equal(seal(noon, noon), seal(later, later)) {
		t.Error("the plan's time is in the seal")
	}
	if slices.Equal(seal(noon, noon), seal(later, noon)) {
		t.Error("a fixed time passes for the plan's")
	}
	if want := "a.b   [create] null\n\"tags[0].made\" \"\" \"\\\"at " + noon + "\\\"\"\n"; !slices.Equal(seal(later, noon), []string{want}) {
		t.Errorf("any other time is sealed as %q", seal(later, noon))
	}
}
