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
	"app/bounded app/printable app/fault app/quantity app/keys app/listen app/version migrations modules static",
	"app/request",
	"app/tffunc app/tfvars app/layout app/plan app/policy app/usage app/forge app/notify",
	"app/catalog app/audit app/endpoints",
	"app/access app/probe",
	"app/store app/gitrepo app/runner app/config app/oidc app/gate app/enginefetch",
	"app/platform app/policy/isolated app/forge/embedded app/forge/hosted app/scaffold app/tfstate app/metrics",
	"app/forge/github app/forge/gitlab app/forge/gitea",
	"app/portal app/reconcile app/dispatch app/webhook",
	"app/doctor",
	"views/ui",
	"views",
	"app/web app/api",
	"app app/cli",
	"app/demo/sandbox views/demoviews",
	"app/demo/sandboxtf",
	"app/demo",
	"cmd/sutler cmd/find-engine",
	"app/proptest app/testrepo app/store/storetest app/oidc/oidctest app/e2e",
	"app/forge/forgetest",
}

// Each of these has one home, besides the packages that only help tests.
var homes = map[string]string{
	"github.com/go-git/": "app/gitrepo", "database/sql": "app/store", "github.com/riverqueue/": "app/store", "os/exec": "app/runner",
	"github.com/coreos/go-oidc/": "app/oidc", "golang.org/x/oauth2": "app/oidc", "github.com/wneessen/": "app/notify",
	"github.com/google/go-github/": "app/forge/github", "gitlab.com/": "app/forge/gitlab", "code.gitea.io/": "app/forge/gitea",
	"github.com/open-policy-agent/": "app/policy", "github.com/prometheus/": "app/metrics",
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
				if strings.HasPrefix(imported, library) && pkg != home && row(pkg) < row("app/testrepo") {
					t.Errorf("%s imports %s, whose home is %s", pkg, imported, home)
				}
			}
		}
	}
}
