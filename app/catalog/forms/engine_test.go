package forms_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// Each type comes with rules for it, and with values as JSON. X is the variable, and the third value also serves as a default. No value needs the form's leniency,
// such as a choice in capitals, or has an attribute that only the engine would let pass.
var trials = []struct{ typ, rules, values string }{
	{"string", `contains(["a", "b"], X) ; X == null || length(X) <= 2 ; X != null && startswith(X, "a") ; can(regex("^[a-z]+$", X)) ; regex("^a", X) == "a" ; ` +
		`can(cidrhost(X, 0)) ; coalesce(X, "z") != "z" ; try(tonumber(X) > 1, false) ; X ; length(split(",", X)) == local.two ; X == null ? true : lower(X) == X`,
		`null ; "" ; "a" ; "abc" ; "Z" ; 12 ; true ; "10.0.0.0/8" ; "a,b" ; ["a"] ; "${x}" ; "e\u0301e"`},
	{"number", `X >= 1 && X <= 10 ; X == null || floor(X) == X ; contains([1, 2], X) ; X % 2 == 0 ; X != 9007199254740992 ; X > 0 || X == null`,
		`null ; 0 ; 1 ; 2.5 ; -4 ; "2" ; "x" ; true ; 9007199254740993 ; 9007199254740992 ; 1e3 ; {}`},
	{"bool", `X ; X != false ; !X || local.two == 3`, `null ; true ; false ; "true" ; "maybe" ; 1 ; []`},
	{"list(string)", `length(X) > 0 ; alltrue([for s in X : contains(["a", "b"], s)]) ; length(distinct(X)) == length(X) ; X[0] == "a" ; X == null || length(compact(X)) > 0 ; index(X, "b") > 0`,
		`null ; [] ; ["a"] ; ["a", "b"] ; ["a", "a"] ; [1, "b"] ; [null] ; "a" ; {"a": "b"} ; [["a"]]`},
	{"set(number)", `length(X) == 2 ; sum(X) < 5 ; length(setsubtract(X, [1, 2])) == 0`, `null ; [] ; [1, 1, 2] ; [1, "3"] ; [7] ; ["x"]`},
	{`map(object({ n = number, s = optional(string, "d"), l = optional(list(number)) }))`,
		`alltrue([for v in X : v.n > 0]) ; alltrue([for v in values(X) : v.s == "d"]) ; anytrue([for k, v in X : length(v.l) > 0]) ; contains(keys(X), "a") ; ` +
			`lookup(X, "a", null) != null ; alltrue(flatten([for v in X : [for n in coalesce(v.l, []) : n < 2]]))`,
		`null ; {} ; {"a": {"n": 1}} ; {"a": {"n": 0, "s": null}} ; {"b": {"n": null, "s": "e"}} ; {"a": {}} ; {"a": null} ; {"a": {"n": "1", "l": [1, 2]}} ; []`},
	{"any", `can(X.a) ; length(X) == 1 ; X == 1`, `null ; 1 ; "1" ; {"a": 1} ; [1]`},
	{"list(any)", `length(X) < 2 ; X[0] == "1"`, `[] ; [1, {}] ; [1, "a"] ; [{"a": 1}, {"a": "x"}] ; 1`},
	{"tuple([string, number])", `X[1] > 0`, `["a"] ; [1, "0"] ; ["a", 1] ; ["a", 1, 2] ; null`},
}

// generated is a module of variables drawn from trials, with values for most of them.
func generated(t *testing.T, n int) (dir string, values forms.JSON, source map[string]string) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(list string) string { parts := strings.Split(list, " ; "); return parts[random.IntN(len(parts))] }
	dir, values, source = t.TempDir(), forms.JSON{}, map[string]string{}
	for i := range n {
		trial, name := trials[random.IntN(len(trials))], fmt.Sprintf("v%d", i)
		message := pick(`No. ; No. ; Not ${jsonencode(X)}. ; Not ${X}.`)
		extra := pick(" ; default = null ; nullable = false ; nullable = false\ndefault = " + strings.Split(trial.values, " ; ")[2])
		source[name] = strings.ReplaceAll(fmt.Sprintf("variable %q {\ntype = %s\n%s\nvalidation {\ncondition = %s\nerror_message = \"%s\"\n}\n}\n",
			name, trial.typ, extra, pick(trial.rules), message), "X", "var."+name)
		if strings.Contains(extra, "default") && random.IntN(5) == 0 {
			continue
		}
		values[name] = json.RawMessage(pick(trial.values))
	}
	return dir, values, source
}

var generatedName = regexp.MustCompile(`\bv\d+\b`)

// rejectedByEngine returns the variables that the engine refuses. None depends on another, and the engine's time grows with the
// square of their number, so it gets them in batches.
func rejectedByEngine(t *testing.T, values forms.JSON, source map[string]string) map[string]bool {
	t.Helper()
	rejected := map[string]bool{}
	for names := range slices.Chunk(slices.Sorted(maps.Keys(source)), 75) {
		batchValues, batchSource := forms.JSON{}, map[string]string{}
		for _, name := range names {
			batchSource[name] = source[name]
			if value, set := values[name]; set {
				batchValues[name] = value
			}
		}
		maps.Copy(rejected, rejectedInPlan(t, t.TempDir(), batchValues, batchSource))
	}
	return rejected
}

// rejectedInPlan plans, and returns the variables that its errors are about. The engine stops after a stage that has
// errors, so it is asked again without those variables until it has none.
func rejectedInPlan(t *testing.T, dir string, values forms.JSON, source map[string]string) map[string]bool {
	t.Helper()
	engine, err := runner.FindEngine(os.Getenv("SUTLER_ENGINE"))
	if err != nil {
		t.Fatal(err)
	}
	rejected := map[string]bool{}
	for {
		writeModule(t, dir, source, rejected)
		left := maps.Clone(values)
		maps.DeleteFunc(left, func(name string, _ json.RawMessage) bool { return rejected[name] })
		text, err := json.MarshalIndent(left, "", "")
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "terraform.tfvars.json"), text, 0o600)); err != nil {
			t.Fatal(err)
		}
		plan := exec.CommandContext(t.Context(), engine, "plan", "-json", "-input=false")
		plan.Dir, plan.Env = dir, []string{"CHECKPOINT_DISABLE=1", "GOGC=400", "HOME=" + t.TempDir()}
		out, err := plan.Output()
		if err == nil {
			return rejected
		}
		before := len(rejected)
		for line := range strings.Lines(string(out)) {
			if name := generatedName.FindString(line); strings.Contains(line, `"@level":"error"`) && name != "" {
				rejected[name] = true
			}
		}
		if len(rejected) == before {
			t.Fatalf("%v: %s", err, out)
		}
	}
}

func writeModule(t *testing.T, dir string, source map[string]string, without map[string]bool) {
	t.Helper()
	module := "locals { two = 1 + 1 }\n"
	for _, name := range slices.Sorted(maps.Keys(source)) {
		if !without[name] {
			module += source[name]
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(module), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestVerdictsMatchTheEngineOnGeneratedModules(t *testing.T) {
	dir, values, source := generated(t, 600)
	writeModule(t, dir, source, nil)
	form, err := catalog.ModuleForm(os.DirFS(dir), ".")
	if err != nil {
		t.Fatal(err)
	}
	verdict, ours := form.Check(nil, values), map[string]string{}
	for _, p := range verdict.Problems {
		ours[p.Field] = p.Message
	}
	theirs := rejectedByEngine(t, values, source)
	for name := range source {
		if (ours[name] != "") != theirs[name] {
			t.Errorf("with %s, we say %q and the engine's refusal is %t:\n%s", values[name], ours[name], theirs[name], source[name])
		}
	}
	if t.Logf("the engine rejected %d of %d", len(theirs), len(source)); len(verdict.Deferred) > 0 || len(theirs) < 100 || len(source)-len(theirs) < 100 {
		t.Errorf("too few were compared, and %v were deferred", verdict.Deferred)
	}
}
