package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/request"
)

func load(t *testing.T, src string) (config.Credentials, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "server.hcl")
	if err := os.WriteFile(path, []byte(src), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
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
		if got := fmt.Sprint(credentials.For(id, config.Phase(phase))); got != want {
			t.Errorf("%s gets %s, want %s", run, got, want)
		}
	}
}

func TestAFaultInTheFileStopsTheStart(t *testing.T) {
	for src, want := range map[string]string{
		`credentials { environmnt = "prod" }`:               `Did you mean "environment"`,
		`credentials { phase = "destroy" }`:                 `"plan" or "apply"`,
		`credentials { secrets = { A = env("UNSET_X9") } }`: "UNSET_X9 is not set",
		`credentials { secrets = { A = file("gone") } }`:    "no such file",
	} {
		if _, err := load(t, src); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", src, err, want)
		}
	}
}
