package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestABackendMustGiveEachRootALockedStateOfItsOwn(t *testing.T) {
	for src, want := range map[string]string{
		"backend \"s3\" {\n key = \"sutler/${root}\"\n use_lockfile = true\n}": `key          = "sutler/dev/alpha/dns/a"`,
		`backend "pg" { schema_name = replace(root, "/", "_") }`:               `schema_name = "dev_alpha_dns_a"`,
		"backend \"s3\" {\n key = \"one\"\n use_lockfile = true\n}":            "would share one state",
		`backend "s3" { key = root }`:                                          "would not be locked",
		`backend "local" { path = root }`:                                      "would lose the state",
		`bucket = "state"`:                                                     "backend.hcl:1",
		``:                                                                     "backend",
	} {
		block, err := settings.Backend(catalogtest.Repo(t, "environments/dev/backend.hcl", src), "dev", request.RootID("dev/alpha/dns/a"))
		if got := fmt.Sprint(block, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %q", src, got, want)
		}
	}
}

func TestOtherCodeIsPointedAtAStateWithoutItsCredentials(t *testing.T) {
	for backend, want := range map[string]string{
		"backend \"s3\" {\nbucket = \"b\"\nkey = root\nsecret_key = \"s\"\nprofile = \"p\"\n}": `s3 { bucket = "b" key = "r" }`,
		"backend \"pg\" {\nconn_str = \"postgres://u:s@h\"\nschema_name = root\n}":             "",
	} {
		got, config, err := settings.RemoteState(catalogtest.Repo(t, "environments/dev/backend.hcl", backend), "dev", "r")
		if got != "" {
			got = strings.Join(strings.Fields(got+" "+tfvars.Literal(config)), " ")
		}
		if err != nil || got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}
