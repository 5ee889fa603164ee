package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestAMalformedPlanIsAnError(t *testing.T) {
	for _, rest := range []string{
		`"resource_changes": [null]`, `"resource_changes": [{"address": "a.b"}]`, `"output_changes": {"a": null}`,
		`"resource_changes": [` + change("a.b", `"create"`, `, "after": `+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)) + `]`,
	} {
		if _, err := plan.Parse([]byte(`{"format_version": "1.2", `+rest+`}`), &plan.Secrets{}, nil); err == nil {
			t.Errorf("%.100s is read", rest)
		}
	}
}

// FuzzEngineOutput gives the same bytes to each reader of the engine's output. None may panic, or hand back a known secret.
func FuzzEngineOutput(f *testing.F) {
	const secret = "hunter-two"
	f.Add(`{"format_version": "1.2", "timestamp": "T", "resource_changes": [` + change("a.b", `"delete", "create"`,
		`, "before": {"a": ["hunter-two", "[2, 1]"]}, "after": {"a": {"b": "T"}}, "after_unknown": {"c": true},
		"before_sensitive": {"a": [false, true]}, "replace_paths": [["a", 0]], "importing": {"id": "x"}`) + `],
		"resource_drift": [` + change("a.b", `"update"`, `, "before": {"a": 1}, "after": {"a": 2}`) + `],
		"output_changes": {"o": {"actions": ["create"], "after": 1}}, "variables": {"v": {"value": {"k": 1}}}, "planned_values": {},
		"configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}},
		"checks": [{"address": {"kind": "check"}, "instances": [{"status": "fail", "problems": [{"message": "hunter-two"}]}]}]}`)
	f.Add(`{"format_version": "1.0", "values": {"outputs": {"o": {"value": {"k": "hunter-two"}}}, "root_module": {
		"resources": [{"address": "a.b", "mode": "managed", "values": {"a": "text"}, "sensitive_values": {"a": true}}], "child_modules": [{}]}}}`)
	f.Add(`{"@level": "warn", "@message": "Warning", "diagnostic": {"severity": "warning", "summary": "s", "detail": "hunter-two\u0000",
		"range": {"filename": "main.tf", "start": {"line": 1}}}}`)
	f.Fuzz(func(t *testing.T, output string) {
		secrets := &plan.Secrets{}
		secrets.Add(secret)
		parsed, _ := plan.Parse([]byte(output), secrets, nil)
		_, _ = plan.Narrow([]byte(output), parsed.Changes)
		_, _ = plan.HasEntry([]byte(output), "v", "k")
		state, _ := plan.ParseState([]byte(output), secrets)
		line, _ := plan.LogLine(output, secrets)
		warning, _ := plan.Warning(output, secrets)

		shown := []string{line, warning.Words(), fmt.Sprint(parsed.FailedChecks)}
		for _, c := range parsed.Changes {
			shown = append(shown, c.Address, fmt.Sprint(c.Attributes))
		}
		for _, published := range append(state.Outputs, state.Entry("o", "k").Outputs...) {
			shown = append(shown, string(published.Value))
		}
		if text := strings.Join(shown, "\n"); strings.Contains(text, secret) {
			t.Errorf("the secret is in %q", text)
		}
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			t.Errorf("no database takes the line %q", line)
		}
	})
}
