package policy_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sutler-portal/sutler/app/core/policy"
)

const (
	denyAll = "deny contains \"no\" if true\n"
	endless = "{ some a in numbers.range(1, 100000); some b in numbers.range(1, 100000); a + b < 0 }"
)

// repo holds policies/main.rego, whose rules start on line 2, and then pairs of name and text.
func repo(rules string, more ...string) fstest.MapFS {
	files := fstest.MapFS{"policies/main.rego": {Data: []byte("package main\n" + rules)}}
	for pair := range slices.Chunk(more, 2) {
		files["policies/"+pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

func load(t *testing.T, files fs.FS, o policy.Options) *policy.Set {
	t.Helper()
	s, err := policy.Load(files, o)
	if err != nil || s == nil {
		t.Fatalf("Load() = %v, %v", s, err)
	}
	return s
}

// firstFault is what reading and compiling the policies finds, before any rule has run.
func firstFault(t *testing.T, files fs.FS, o policy.Options) error {
	t.Helper()
	s, err := policy.Load(files, o)
	if err != nil {
		return err
	}
	_, err = s.Test(t.Context())
	return err
}

func TestAHugeRangeGivesNoVerdictAtOnce(t *testing.T) {
	for call, refused := range map[string]bool{
		"numbers.range(1, 2000000)": true, "numbers.range(0, -2000000)": true, "numbers.range_step(0, 4000000, 2)": true,
		"numbers.range_step(0, 4000000, 1000)": false, "numbers.range(1, 10)": false,
	} {
		v, err := load(t, repo(`deny contains "no" if count(`+call+`) > 0`), policy.Options{}).Check(t.Context(), []byte("{}"), policy.Facts{})
		if refused {
			wantError(t, err, "policies/main.rego:2", "1,000,000 numbers")
		} else if err != nil || len(v.Denials) != 1 {
			t.Errorf("%s gives %v (%v)", call, v, err)
		}
	}
}

func TestPoliciesAreNotOfAnySize(t *testing.T) {
	_, err := policy.Load(repo(denyAll, "big.json", strings.Repeat(" ", 16<<20)), policy.Options{})
	wantError(t, err, "16 MiB")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one with %q", err, part)
		}
	}
}

func TestNoPoliciesAllowEverything(t *testing.T) {
	for _, files := range []fstest.MapFS{{}, {"policies/README.md": {}, "policies/a.json": {}}} {
		s, err := policy.Load(files, policy.Options{})
		if s != nil || err != nil {
			t.Fatalf("Load() = %v, %v", s, err)
		}
		v, checkErr := s.Check(t.Context(), nil, policy.Facts{})
		results, testErr := s.Test(t.Context())
		if v.Denials != nil || results != nil || checkErr != nil || testErr != nil {
			t.Error(v, results, checkErr, testErr)
		}
	}
}

func TestVerdicts(t *testing.T) {
	other := repo(denyAll, "a/b.rego", "package a.b\ndeny contains \"other\" if true")
	tests := map[string]struct {
		files             fs.FS
		options           policy.Options
		denials, warnings string
	}{
		"sorted, without repeats": {files: repo("deny contains \"b\"\nviolation contains {\"msg\": \"b\"}\ndeny_x_y contains \"a\"\nwarn_z contains \"w\"\ndenylist contains \"c\""), denials: "a|b", warnings: "w"},
		"an exception":            {files: repo(denyAll + "deny_x contains \"x\"\nwarn_x contains \"x\"\nexception contains [\"x\"]"), denials: "no"},
		"only main by default":    {files: other, denials: "no"},
		"a named namespace":       {files: other, options: policy.Options{Namespaces: []string{"a.b"}}, denials: "other"},
		"all namespaces":          {files: other, options: policy.Options{Namespaces: []string{"*"}}, denials: "no|other"},
		"the older syntax":        {files: repo(`deny[m] { m := "old" }`), options: policy.Options{OldSyntax: true}, denials: "old"},
		"a set by another name":   {files: repo("found contains \"x\"\ndeny := found"), denials: "x"},
		"every digit":             {files: repo(`deny contains json.marshal(input.n) if input.n != 9007199254740992`), denials: "9007199254740993"},
		"empty facts":             {files: repo(`deny contains json.marshal([data.sutler.request.values, data.sutler.team.groups])`), denials: "[{},[]]"},
		"a failing built-in":      {files: repo(`deny contains "x" if to_number("x")`)},
		"print and trace":         {files: repo(`deny contains "x" if { print("a"); trace("b") }`), denials: "x"},
		"data by directory":       {files: repo(`deny contains concat("", [data.a, data.d.b, data.d.c])`, "x.json", `{"a": "1", "d": {"c": "3"}}`, "d/y.yaml", `b: "2"`), denials: "123"},
		"BOM and CRLF":            {files: repo(denyAll, "w.rego", "\uFEFFpackage main\r\nwarn contains concat(`a\r\n`, data.w)\r\n", "w.json", "\uFEFF{\"w\": [\"\", \"b\"]}\r\n"), denials: "no", warnings: "a\nb"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			v, err := load(t, tt.files, tt.options).Check(t.Context(), []byte(`{"n": 9007199254740993}`), policy.Facts{})
			if err != nil || strings.Join(v.Denials, "|") != tt.denials || strings.Join(v.Warnings, "|") != tt.warnings {
				t.Errorf("Check() = %q, %v", v, err)
			}
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	const line, hint = "policies/main.rego:2", "set `rego = \"v0\"` in the `policy` block of sutler.hcl"
	linked := repo(denyAll)
	linked["policies/link.rego"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("main.rego")}
	tests := map[string]struct {
		files fs.FS
		want  []string
	}{
		"bad syntax":         {repo("deny contains ]"), []string{line}},
		"an empty file":      {repo(denyAll, "e.rego", ""), []string{"policies/e.rego:"}},
		"the older syntax":   {repo(`deny[m] { m := "x" }`), []string{line, hint}},
		"an older built-in":  {repo(`deny contains "x" if re_match("a", "a")`), []string{line, hint}},
		"a misspelt package": {repo("", "a.rego", "package mian\n"+denyAll), []string{"every plan would pass"}},
		"a boolean":          {repo("deny if input.never"), []string{line, "must be a set"}},
		"if, no contains":    {repo(`deny[m] if m := input.never`), []string{line, "must be a set"}},
		"a function":         {repo(`deny(x) := x`), []string{line, "must be a set"}},
		"facts in a package": {repo(denyAll, "s.rego", "package sutler.request\nticket := 1"), []string{"policies/s.rego:1", "set by Sutler"}},
		"facts in a file":    {repo(denyAll, "s.yaml", "sutler: {}"), []string{"policies/s.yaml", "set by Sutler"}},
		"facts in a folder":  {repo(denyAll, "sutler/s.json", "{}"), []string{"policies/sutler/s.json", "set by Sutler"}},
		"data over a rule":   {repo(denyAll, "main/d.json", `{"deny": []}`), []string{line, "conflict"}},
		"data set twice":     {repo(denyAll, "a.json", `{"x": 1}`, "b.json", `{"x": 2}`), []string{"policies/b.json", "data.x"}},
		"broken JSON":        {repo(denyAll, "a.json", "{\n\"a\": ]"), []string{"policies/a.json:2"}},
		"broken YAML":        {repo(denyAll, "a.yaml", "a: 1\nb: c: d"), []string{"policies/a.yaml", "line 2"}},
		"a link":             {linked, []string{"policies/link.rego is a symbolic link"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			err := firstFault(t, tt.files, policy.Options{})
			wantError(t, err, tt.want...)
		})
	}
}

func TestBuiltinsThatReachOutDoNotLoad(t *testing.T) {
	for _, call := range []string{`http.send({})`, `net.lookup_ip_addr("")`, `opa.runtime()`, `json.match_schema({}, {})`, `json.verify_schema({})`} {
		for _, old := range []bool{false, true} {
			err := firstFault(t, repo("import rego.v1\ndeny contains \"x\" if "+call), policy.Options{OldSyntax: old})
			wantError(t, err, "policies/main.rego:3", "is not available")
		}
	}
}

func TestCheckFailsClosed(t *testing.T) {
	tests := map[string]struct{ rules, plan, want string }{
		"a conflict":       {"deny contains x\nx := input.a\nx := input.b", `{"a": "1", "b": "2"}`, "policies/main.rego:4"},
		"an array":         {`deny := input.a`, `{"a": ["x"]}`, "must be a set"},
		"a boolean":        {`deny := input.a`, `{"a": true}`, "must be a set"},
		"a number":         {`deny contains 1`, `{}`, "without a message"},
		"an empty message": {`deny contains ""`, `{}`, "without a message"},
		"no msg":           {`warn contains {"message": "x"}`, `{}`, "without a message"},
		"no plan":          {denyAll, ``, "read the plan"},
		"a null plan":      {denyAll, `null`, "read the plan"},
		"not an object":    {denyAll, `[]`, "read the plan"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, repo(tt.rules), policy.Options{}).Check(t.Context(), []byte(tt.plan), policy.Facts{})
			wantError(t, err, tt.want)
		})
	}
}

func TestATimeoutNamesTheLimitAndIsNotACancellation(t *testing.T) {
	s := load(t, repo(`deny contains "x" if `+endless), policy.Options{Timeout: 50 * time.Millisecond})
	_, err := s.Check(t.Context(), []byte("{}"), policy.Facts{})
	wantError(t, err, "policies/main.rego:2", "timed out", "50ms")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Check(ctx, []byte("{}"), policy.Facts{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Check() = %v", err)
	}
}

func TestChecksAtOnceEachSeeTheirOwnFacts(t *testing.T) {
	s := load(t, repo("deny contains json.marshal(data.sutler.request.values.n) if data.d.on\ntest_a if true", "d/d.yaml", `"on": true`), policy.Options{})
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			n := strconv.Itoa(9007199254740993 + i)
			v, err := s.Check(t.Context(), []byte("{}"), policy.Facts{Request: policy.RequestFacts{Values: json.RawMessage(`{"n": ` + n + `}`)}})
			if err != nil || strings.Join(v.Denials, "|") != n {
				t.Errorf("Check(%s) = %v, %v", n, v, err)
			}
			if results, err := s.Test(t.Context()); err != nil || len(results) != 1 {
				t.Errorf("Test() = %v, %v", results, err)
			}
		})
	}
	wg.Wait()
}

func TestTheTestRulesAreRun(t *testing.T) {
	rules := "test_a if data.on\ntest_a if false\ntodo_test_b if false\ntest_slow if " + endless + "\ntest_c if deny\n" + denyAll
	got, err := load(t, repo(rules, "d.json", `{"on": true}`), policy.Options{Timeout: 500 * time.Millisecond}).Test(t.Context())
	want := []policy.TestResult{
		{Name: "main.test_a", Where: "policies/main.rego:2"},
		{Name: "main.test_a#01", Where: "policies/main.rego:3", Failure: "the test is false or undefined"},
		{Name: "main.test_slow", Where: "policies/main.rego:5", Failure: "timed out: the limit is 500ms"},
		{Name: "main.test_c", Where: "policies/main.rego:6"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Test() = %q, %v", got, err)
	}
}
