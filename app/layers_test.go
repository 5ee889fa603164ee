package app_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/sutler-portal/sutler/"

// A package imports only from the rows above its own.
var layers = []string{
	"app/core/bounded app/core/printable app/core/fault app/core/quantity app/infra/keys app/infra/listen app/version migrations modules static",
	"app/core/request",
	"app/core/tffunc app/core/tfvars app/core/layout app/core/plan app/core/policy app/core/usage app/infra/forge app/infra/notify",
	"app/catalog app/core/audit app/core/endpoints",
	"app/core/access app/infra/probe",
	"app/infra/store app/infra/gitrepo app/infra/runner app/infra/config app/infra/oidc app/infra/httpguard app/infra/enginefetch",
	"app/platform app/core/policy/isolated app/infra/forge/embedded app/infra/forge/hosted app/platform/scaffold app/infra/tfstate app/infra/metrics",
	"app/infra/forge/github app/infra/forge/gitlab app/infra/forge/gitea",
	"app/portal app/reconcile app/monitor/dispatch app/web/webhook",
	"app/maintenance/doctor",
	"views/ui",
	"views",
	"app/web app/api",
	"app app/cli",
	"app/demo/sandbox views/demoviews",
	"app/demo/sandboxtf",
	"app/demo",
	"cmd/sutler cmd/find-engine",
	"app/testkit/proptest app/testkit/testrepo app/infra/store/storetest app/infra/oidc/oidctest app/e2e",
	"app/infra/forge/forgetest",
}

// Each of these has one home, besides the packages that only help tests.
var homes = map[string]string{
	"github.com/go-git/": "app/infra/gitrepo", "database/sql": "app/infra/store", "github.com/riverqueue/": "app/infra/store", "os/exec": "app/infra/runner",
	"github.com/coreos/go-oidc/": "app/infra/oidc", "golang.org/x/oauth2": "app/infra/oidc", "github.com/wneessen/": "app/infra/notify",
	"github.com/google/go-github/": "app/infra/forge/github", "gitlab.com/": "app/infra/forge/gitlab", "code.gitea.io/": "app/infra/forge/gitea",
	"github.com/open-policy-agent/": "app/core/policy", "github.com/prometheus/": "app/infra/metrics",
}

func row(pkg string) int {
	return slices.IndexFunc(layers, func(row string) bool { return slices.Contains(strings.Fields(row), pkg) })
}

func TestPackagesImportOnlyDownwards(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		if row(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range fields[1:] {
			if own, ok := strings.CutPrefix(imported, module); ok && row(own) >= row(pkg) {
				t.Errorf("%s imports %s", pkg, own)
			}
			for library, home := range homes {
				if strings.HasPrefix(imported, library) && pkg != home && row(pkg) < row("app/testkit/testrepo") {
					t.Errorf("%s imports %s, whose home is %s", pkg, imported, home)
				}
			}
		}
	}
}
