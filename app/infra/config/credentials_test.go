package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

func load(t *testing.T, src string) (config.Credentials, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "server.hcl")
	if err := os.WriteFile(path, []byte(src), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := config.Load(path)
	return file.Credentials, err
}

func TestARunGetsOnlyTheCredentialsThatMatchIt(t *testing.T) {
	t.Setenv("WRITER", "w")
	credentials, err := load(t, `
credentials { env = { WHO = "anyone" } }
credentials {
  environment = "Prod"
  team        = "alpha"
  kind        = "dns"
  phase       = "apply"
  secrets     = { WHO = env("WRITER") }
}`)
	if err != nil {
		t.Fatal(err)
	}
	for run, want := range map[string]string{
		"prod/alpha/dns/a apply": "map[WHO:w] [w]", "prod/alpha/dns/a plan": "map[WHO:anyone] []", "dev/alpha/dns/a apply": "map[WHO:anyone] []",
		"prod/beta/dns/a apply": "map[WHO:anyone] []", "prod/alpha/bucket/a apply": "map[WHO:anyone] []",
	} {
		resource, phase, _ := strings.Cut(run, " ")
		id, _ := request.ParseResourceID(resource)
		if got := fmt.Sprint(credentials.For(config.Subject{ResourceID: id}, config.Phase(phase))); got != want {
			t.Errorf("%s gets %s, want %s", run, got, want)
		}
	}
}

func TestAFaultInTheFileStopsTheStart(t *testing.T) {
	for src, want := range map[string]string{
		`credentials { environmnt = "prod" }`:               `Did you mean "environment"`,
		`credentials { command = [] }`:                      "must name a program",
		`credentials { phase = "destroy" }`:                 `"plan" or "apply"`,
		`credentials { secrets = { A = env("UNSET_X9") } }`: "UNSET_X9 is not set",
		`credentials { secrets = { A = file("gone") } }`:    "no such file",
	} {
		if _, err := load(t, src); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", src, err, want)
		}
	}
}

func fetch(t *testing.T, script string) string {
	t.Helper()
	credentials, err := load(t, fmt.Sprintf(`
credentials {
  env     = { RUN = "overridden", KEPT = "kept" }
  command = ["sh", "-c", %q]
}
credentials {
  team    = "beta"
  command = ["false"]
}`, script))
	if err != nil {
		t.Fatal(err)
	}
	id, _ := request.ParseResourceID("prod/alpha/dns/a")
	return fmt.Sprint(credentials.Fetch(t.Context(), config.Subject{ResourceID: id}, config.ApplyPhase, runner.Helper))
}

func TestACommandIsToldOfTheRunButNotOfSutlersOwnSettings(t *testing.T) {
	t.Setenv("SUTLER_OIDC_CLIENT_SECRET", "oidc")
	t.Setenv("VAULT_TOKEN", "vault")
	got := fetch(t, `printf '{"env": {"RUN": "%s"}, "secrets": {"KEY": "%s"}}' `+
		`$SUTLER_RUN_ENVIRONMENT/$SUTLER_RUN_TEAM/$SUTLER_RUN_KIND/$SUTLER_RUN_NAME/$SUTLER_RUN_PHASE $VAULT_TOKEN$SUTLER_OIDC_CLIENT_SECRET-$(ls)`)
	if want := "map[KEPT:kept KEY:vault-server.hcl RUN:prod/alpha/dns/a/apply] [vault-server.hcl] true <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACommandThatFailsGivesNothingAndItsOutputIsNotQuoted(t *testing.T) {
	for script, want := range map[string]string{
		`echo hush; echo sealed >&2; exit 2`:  "exit status 2: sealed",
		`true`:                                "one JSON object",
		`echo KEY=hush`:                       "one JSON object",
		`echo '{"hush": "a"}'`:                "one JSON object",
		`echo '{"env": {"A": "hush"}} {}'`:    "one JSON object",
		`echo '{"secrets": {"A": null}}'`:     "no usable value for A",
		`echo '{"secrets": {"A=hush": "a"}}'`: "no environment variable can have",
	} {
		if got := fetch(t, script); !strings.HasPrefix(got, "map[] [] false") || !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s gives %s, want %q", script, got, want)
		}
	}
}
