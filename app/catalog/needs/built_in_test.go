package needs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/modules"
)

func TestTheBuiltInKindsAcceptEachWayToGiveTheirProviderCredentials(t *testing.T) {
	const tsig = "DNS_UPDATE_KEYNAME DNS_UPDATE_KEYALGORITHM DNS_UPDATE_KEYSECRET"
	// Each case lists the variables that are set. Their value is "false".
	for dir, tt := range map[string]struct{ enough, tooLittle []string }{
		"s3-bucket": {
			enough: []string{
				"AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY", "AWS_CONFIG_FILE AWS_PROFILE", "AWS_SHARED_CREDENTIALS_FILE",
				"AWS_ROLE_ARN AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
				"AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_EC2_METADATA_DISABLED",
			},
			// The engine has a home directory of its own, which has no profiles.
			tooLittle: []string{"", "AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_ROLE_ARN", "AWS_REGION"},
		},
		"k8s-quota": {
			enough: []string{
				"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBE_HOST KUBE_TOKEN", "KUBE_HOST KUBE_CLIENT_CERT_DATA KUBE_CLIENT_KEY_DATA",
				"KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT",
			},
			tooLittle: []string{"", "KUBECONFIG", "KUBE_TOKEN", "KUBE_HOST"},
		},
		"k8s-secret":        {enough: []string{"KUBE_CONFIG_PATH", "KUBE_HOST KUBE_TOKEN"}, tooLittle: []string{"", "KUBECONFIG"}},
		"s3-bucket-access":  {enough: []string{"AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY"}, tooLittle: []string{"", "AWS_PROFILE"}},
		"postgres-database": {enough: []string{"PGPASSWORD"}, tooLittle: []string{"", "PGUSER"}},
		"dns-record": {
			enough:    []string{"DNS_UPDATE_SERVER " + tsig, "DNS_UPDATE_SERVER DNS_UPDATE_REALM DNS_UPDATE_USERNAME DNS_UPDATE_KEYTAB"},
			tooLittle: []string{"", tsig, "DNS_UPDATE_SERVER", "DNS_UPDATE_SERVER DNS_UPDATE_KEYNAME DNS_UPDATE_KEYSECRET"},
		},
	} {
		form, err := catalog.ModuleForm(modules.FS, dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, names := range slices.Concat(tt.enough, tt.tooLittle) {
			env := map[string]string{}
			for name := range strings.FieldsSeq(names) {
				env[name] = "false"
			}
			missing := form.Kind.NeedsCredentials().Missing(func(name string) string { return env[name] })
			if missing.Any() == slices.Contains(tt.enough, names) {
				t.Errorf("with %q, %s lacks %q", names, dir, missing.Variables)
			}
		}
	}
}
