//go:build lab

package policy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/sutler-portal/sutler/app/core/policy"
)

func TestLabConftestAgreesOnEveryDenialAndWarning(t *testing.T) {
	tests := map[string]struct {
		repo    string
		options policy.Options
		flags   []string
	}{
		"shipped":        {repo: "../../platform/scaffold/files"},
		"v1":             {repo: "testdata/v1"},
		"all namespaces": {"testdata/v1", policy.Options{Namespaces: []string{"*"}}, []string{"--all-namespaces"}},
		"one namespace":  {"testdata/v1", policy.Options{Namespaces: []string{"team.other"}}, []string{"--namespace", "team.other"}},
		"v0":             {"testdata/v0", policy.Options{OldSyntax: true}, []string{"--rego-version", "v0"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := load(t, os.DirFS(tt.repo), tt.options)
			var denials, warnings int
			for _, plan := range []string{"bucket-aws", "bucket-minio", "public", "destroy"} {
				for _, environment := range []string{"dev", "prod"} {
					facts := bucketRequest(environment, "", "{}")
					got, want := judge(t, s, plan, facts), conftest(t, tt.repo, plan, facts, tt.flags)
					if !reflect.DeepEqual(got, want) {
						t.Errorf("%s in %s:\nSutler   %q\nConftest %q", plan, environment, got, want)
					}
					denials, warnings = denials+len(want.Denials), warnings+len(want.Warnings)
				}
			}
			t.Logf("%d denials, %d warnings", denials, warnings)
			if denials == 0 || warnings == 0 {
				t.Error("agreeing on nothing proves nothing")
			}
		})
	}
}

func conftest(t *testing.T, repo, plan string, facts policy.Facts, flags []string) policy.Verdict {
	t.Helper()
	data, err := json.Marshal(map[string]policy.Facts{"sutler": facts})
	if err != nil {
		t.Fatal(err)
	}
	factsFile, dir := filepath.Join(t.TempDir(), "facts.json"), filepath.Join(repo, policy.Dir)
	if err := os.WriteFile(factsFile, data, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"test", planFile(plan), "--no-fail", "--output", "json", "--policy", dir, "--data", dir, "--data", factsFile}
	cmd := exec.CommandContext(t.Context(), "conftest", append(args, flags...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("conftest: %v\n%s", err, &stderr)
	}
	var results []struct{ Failures, Warnings []struct{ Msg string } }
	if err := json.Unmarshal(out, &results); err != nil {
		t.Fatalf("conftest: %v\n%s", err, out)
	}
	var v policy.Verdict
	for _, r := range results {
		for _, failure := range r.Failures {
			v.Denials = append(v.Denials, failure.Msg)
		}
		for _, warning := range r.Warnings {
			v.Warnings = append(v.Warnings, warning.Msg)
		}
	}
	slices.Sort(v.Denials)
	slices.Sort(v.Warnings)
	return policy.Verdict{Denials: slices.Compact(v.Denials), Warnings: slices.Compact(v.Warnings)}
}
