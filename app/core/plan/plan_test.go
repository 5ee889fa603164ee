package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

func parse(t *testing.T, changes ...string) plan.Parsed {
	t.Helper()
	parsed, err := plan.Parse([]byte(`{"format_version": "1.2", "resource_changes": [`+strings.Join(changes, ",")+`]}`), &plan.Secrets{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func change(address, actions, rest string) string {
	return fmt.Sprintf(`{"address": %q, "mode": "managed", "change": {"actions": [%s]%s}}`, address, actions, rest)
}

func TestChangesAreCountedAndListedMostAlarmingFirst(t *testing.T) {
	parsed := parse(t, change("a.new", `"create"`, ""), change("a.same", `"no-op"`, `, "before": {}`), change("a.edited", `"update"`, ""),
		change("a.swapped", `"create", "delete"`, ""), change("data.a.b", `"read"`, ""), change("z.gone", `"delete"`, ""),
		change("a.adopted", `"no-op"`, `, "importing": {"id": "x"}`))
	var got []string
	for _, c := range parsed.Changes {
		got = append(got, string(c.Verb)+" "+c.Address)
	}
	want := []string{"destroy z.gone", "replace a.swapped", "update a.edited", "create a.new", "import a.adopted"}
	if !slices.Equal(got, want) || parsed.Summary != (request.Summary{Add: 2, Change: 1, Destroy: 2, Import: 1}) || len(parsed.Existing) != 1 {
		t.Errorf("got %v, %v, %d existing", got, parsed.Summary, len(parsed.Existing))
	}
}

func TestAttributesAreListedOneByOneWithoutSecrets(t *testing.T) {
	got := parse(t, change("a.b", `"delete", "create"`, `,
		"before": {"id": "1", "same": 1, "rule": [{"days": 30}], "pin": 1, "was": "abc", "copy": "is old-secret", "key": "old-secret", "kept": "k"},
		"after": {"same": 1, "rule": [{"days": 12345678901234567890}], "pin": 2, "was": "xyz", "copy": "x", "key": "new-secret", "kept": "k",
			"tags": {"a.b": "<c>"}, "empty": [], "unset": null},
		"after_unknown": {"id": true, "rule": [{}]}, "replace_paths": [["rule", 0]],
		"before_sensitive": {"pin": true, "key": true, "was": true, "kept": true}, "after_sensitive": {"pin": true, "key": true, "kept": true}`)).Changes[0].Attributes
	want := []plan.Attribute{
		{Path: "copy", Before: `"is (sensitive)"`, After: `"x"`},
		{Path: "id", Before: `"1"`, After: plan.Unknown},
		{Path: "key", Before: plan.Hidden, After: plan.Hidden},
		{Path: "pin", Before: plan.Hidden, After: plan.Hidden},
		{Path: "rule[0].days", Before: "30", After: "12345678901234567890", ForcesReplacement: true},
		{Path: `tags["a.b"]`, After: `"<c>"`},
		{Path: "was", Before: plan.Hidden, After: plan.Hidden},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSealCoversEveryValueAndNoNeighbour(t *testing.T) {
	own := func(secret string) string {
		return change("a.own", `"create"`, `, "after": {"key": `+secret+`}, "after_sensitive": {"key": true}`)
	}
	other := change("a.other", `"update"`, "")
	base := parse(t, own("9007199254740992"), other).Sealed
	if got := parse(t, other, change("a.same", `"no-op"`, ""), own("9007199254740992")).Sealed; !slices.Equal(got, base) {
		t.Errorf("order and no-ops changed the seal: %v", got)
	}
	if slices.Equal(parse(t, own("9007199254740993"), other).Sealed, base) {
		t.Error("the last digit of a sensitive number did not change the seal")
	}
}

func TestTheSealCoversAChangesEffectAndNotTheServersNoise(t *testing.T) {
	const readA, readB, readC = `"{\"Action\":[\"get\",\"put\"]}"`, `"{\"Action\":[\"put\",\"get\"]}"`, `"{\"Action\":[\"*\"]}"`
	const update, replace, destroy = `"update"`, `"delete", "create"`, `"delete"`
	// Each side is an object with %s in the place that differs between two plans.
	for name, tt := range map[string]struct {
		actions, before, after, first, second string
		same                                  bool
	}{
		"a counter that an update leaves alone":   {update, `{"n": 1, "meta": [{"rev": %s}]}`, `{"n": 2, "meta": [{"rev": %s}]}`, "7", "8", true},
		"the order of a policy that is read back": {update, `{"policy": %s}`, `{"policy": "new"}`, readA, readB, true},
		"the same, on what is destroyed":          {destroy, `{"policy": %s}`, `null`, readA, readB, true},
		"the content of a policy":                 {destroy, `{"policy": %s}`, `null`, readA, readC, false},
		"the order of what will be written":       {update, `{"policy": "old"}`, `{"policy": %s}`, readA, readB, false},
		"the value that is overwritten":           {update, `{"n": %s}`, `{"n": 9}`, "1", "2", false},
		"drift that the apply would undo":         {update, `{"n": 1, "m": %s}`, `{"n": 2, "m": 5}`, "5", "6", false},
		"which object is updated":                 {update, `{"n": 1, "id": %s}`, `{"n": 2, "id": %s}`, `"a"`, `"b"`, false},
		"a value that a replacement carries over": {replace, `{"n": 1, "m": %s}`, `{"n": 2, "m": %s}`, "5", "6", false},
		"an empty list or none":                   {update, `{"l": [1]}`, `{"l": %s}`, "[]", "null", false},
	} {
		seal := func(value string) []string {
			return parse(t, change("a.b", tt.actions, strings.ReplaceAll(`, "before": `+tt.before+`, "after": `+tt.after, "%s", value))).Sealed
		}
		if same := slices.Equal(seal(tt.first), seal(tt.second)); same != tt.same {
			t.Errorf("%s: the same seal is %v, want %v", name, same, tt.same)
		}
	}
}

func TestASecretIsScrubbedHoweverItIsQuoted(t *testing.T) {
	var secrets plan.Secrets
	secrets.Add(`pa"ss<w>`, "first-line\nsecond-line", "abcd", "abcdefgh", "no")
	for text, want := range map[string]string{
		`pa"ss<w> pa\"ss<w> pa\"ss\u003cw\u003e pa\\\"ss\\u003cw\\u003e`: "X X X X",
		`second-line, first-line\nsecond-line`:                           "X, X",
		"abcdefgh abcd, no":                                              "X X, no",
	} {
		if got := strings.ReplaceAll(secrets.Scrub(text), plan.Hidden, "X"); got != want {
			t.Errorf("%s is scrubbed to %s", text, got)
		}
	}
}

func TestLogLinesDropIDsAndSurviveAnything(t *testing.T) {
	for line, want := range map[string]string{
		`{"@level": "info", "@message": "a.b: Creation complete after 1s [id=generated]secret]"}`: "a.b: Creation complete after 1s",
		"panic: \x00\xff":   "panic: \uFFFD",
		`{"not": "a line"}`: `{"not": "a line"}`,
	} {
		if got, diagnostic := plan.LogLine(line, &plan.Secrets{}); got != want || diagnostic != nil {
			t.Errorf("%q gives %q, %v", line, got, diagnostic)
		}
	}
}
