//go:build lab

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// deployDir holds the examples that docs/deploying.md describes.
const deployDir = "../../docs/deploy"

func deployFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(deployDir, name))
	Must(t, err)
	return string(content)
}

// namedInExamples returns each match of pattern once.
func namedInExamples(t *testing.T, pattern string, files ...string) (names []string) {
	t.Helper()
	for _, file := range files {
		names = append(names, regexp.MustCompile(pattern).FindAllString(deployFile(t, file), -1)...)
	}
	if len(names) == 0 {
		t.Fatalf("nothing in %v matches %s", files, pattern)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func writeAsJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	Must(t, err)
	file := filepath.Join(t.TempDir(), "input.json")
	Must(t, os.WriteFile(file, text, 0o600))
	return file
}

func applyAsClusterAdmin(t *testing.T, args ...string) (string, error) {
	t.Helper()
	return Run(t, deployDir, []string{"KUBECONFIG=" + lab(t, "KUBECONFIG")}, "kubectl",
		append([]string{"apply", "--validate=strict", "--warnings-as-errors"}, args...)...)
}

// workload is as much of a Deployment or StatefulSet as it takes to make one of its pods.
type workload struct {
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		Template             struct{ Spec json.RawMessage }
		VolumeClaimTemplates []struct{ Metadata struct{ Name string } }
	}
}

// admit offers the API server a pod as the workload's controller would, with overrides to its spec.
// The controller is not in the lab, and Pod Security refuses only pods.
func (w workload) admit(t *testing.T, overrides map[string]any) error {
	t.Helper()
	var spec map[string]any
	Must(t, json.Unmarshal(w.Spec.Template.Spec, &spec))
	volumes, _ := spec["volumes"].([]any)
	for _, claim := range w.Spec.VolumeClaimTemplates {
		volumes = append(volumes, map[string]any{"name": claim.Metadata.Name, "persistentVolumeClaim": map[string]string{"claimName": "claimed"}})
	}
	spec["volumes"] = volumes
	maps.Copy(spec, overrides)
	_, err := applyAsClusterAdmin(t, "--dry-run=server", "--filename", writeAsJSON(t, map[string]any{
		"apiVersion": "v1", "kind": "Pod", "spec": spec,
		"metadata": map[string]string{"name": w.Metadata.Name, "namespace": w.Metadata.Namespace},
	}))
	return err
}

func (w workload) checkGraceOutlastsApplies(t *testing.T) {
	t.Helper()
	var spec struct {
		TerminationGracePeriodSeconds int
		Containers                    []struct {
			Env []struct{ Name, Value string }
		}
	}
	Must(t, json.Unmarshal(w.Spec.Template.Spec, &spec))
	env := map[string]string{}
	for _, variable := range spec.Containers[0].Env {
		env[variable.Name] = variable.Value
	}
	if env["SUTLER_ROLE"] == "web" {
		return
	}
	drain, err := time.ParseDuration(env["SUTLER_DRAIN"])
	Must(t, err)
	if grace := time.Duration(spec.TerminationGracePeriodSeconds) * time.Second; grace <= drain+2*time.Minute {
		t.Errorf("%s is killed after %s, which leaves a stopped apply no two minutes after a drain of %s", w.Metadata.Name, grace, drain)
	}
}

func TestLabDeployKubernetesAdmitsTheManifestsAsRestricted(t *testing.T) {
	t.Parallel()
	// A dry run makes no namespace, so that one object is applied for real.
	out, err := applyAsClusterAdmin(t, "--filename", "kubernetes.yaml", "--selector", "pod-security.kubernetes.io/enforce=restricted")
	Must(t, err)
	Contains(t, out, "namespace/sutler")
	out, err = applyAsClusterAdmin(t, "--filename", "kubernetes.yaml", "--dry-run=server", "--output", "json")
	Must(t, err)
	var list struct{ Items []workload }
	Must(t, json.Unmarshal([]byte(out), &list))

	var admitted []string
	for _, w := range list.Items {
		if w.Spec.Template.Spec != nil {
			Must(t, w.admit(t, nil))
			Contains(t, fmt.Sprint(w.admit(t, map[string]any{"securityContext": nil})), `violates PodSecurity "restricted`)
			w.checkGraceOutlastsApplies(t)
			admitted = append(admitted, w.Metadata.Name)
		}
	}
	Equal(t, "workloads", admitted, []string{"sutler-web", "sutler-worker-dev", "sutler-worker-prod"})
}

func TestLabDeployAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	_, err := Run(t, deployDir, nil, "promtool", "check", "rules", "--lint-fatal", "alerts.yml")
	Must(t, err)
	_, err = Run(t, deployDir, nil, "promtool", "test", "rules", "alerts_test.yml")
	Must(t, err)
	for _, alert := range namedInExamples(t, `\bSutler[A-Z]\w+`, "alerts.yml") {
		if !strings.Contains(deployFile(t, "alerts_test.yml"), `alertname="`+alert+`"`) {
			t.Errorf("%s never fires in alerts_test.yml", alert)
		}
	}
}

func TestLabDeployDashboardQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr string }
		}
	}
	text := deployFile(t, "dashboard.json")
	Must(t, json.Unmarshal([]byte(text), &dashboard))
	// promtool parses a query offline only as part of a rule.
	var rules []map[string]string
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules = append(rules, map[string]string{"record": fmt.Sprintf("panel%d:query%d", i, j), "expr": target.Expr})
		}
	}
	out, err := Run(t, deployDir, nil, "promtool", "check", "rules",
		writeAsJSON(t, map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}}))
	Must(t, err)
	Contains(t, out, fmt.Sprintf("SUCCESS: %d rules found", strings.Count(text, `"expr"`)))
}

func TestLabDeployExamplesNameOnlyRealSettings(t *testing.T) {
	t.Parallel()
	help, err := Run(t, t.TempDir(), nil, Program(), "serve", "--help")
	Must(t, err)
	const variable = `\bSUTLER_[A-Z_]+`
	known := regexp.MustCompile(variable).FindAllString(help, -1)
	for _, name := range namedInExamples(t, variable, "alerts.yml", "compose.yaml", "kubernetes.yaml", "sutler.service", "../deploying.md", "../../Dockerfile") {
		if !slices.Contains(known, name) {
			t.Errorf("%s is not in `sutler serve --help`", name)
		}
	}
}

func TestLabDeployExamplesNameOnlyRealMetrics(t *testing.T) {
	t.Parallel()
	metrics := Send(t, http.DefaultClient, "GET", StartSandbox(t).URL+"/metrics", nil).Expect(200).Body
	var known []string
	for _, declared := range regexp.MustCompile(`(?m)^# TYPE (\w+) (\w+)$`).FindAllStringSubmatch(metrics, -1) {
		if name := declared[1]; declared[2] == "histogram" {
			known = append(known, name+"_bucket", name+"_count", name+"_sum")
		} else {
			known = append(known, name)
		}
	}
	for _, name := range namedInExamples(t, `\bsutler_\w+`, "alerts.yml", "dashboard.json") {
		if !slices.Contains(known, name) {
			t.Errorf("/metrics has no TYPE line for %s", name)
		}
	}
}
