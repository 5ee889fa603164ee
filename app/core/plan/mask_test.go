package plan_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestMaskHidesSecretsAndNoValueThatARequesterOnlyClaimsToBeOne(t *testing.T) {
	const src = `{
		"format_version": "1.2",
		"variables": {"token": {"value": "AdministratorAccess"}, "pin": {"value": "prod"}, "size": {"value": 9007199254740993}},
		"configuration": {"root_module": {"variables": {"token": {"sensitive": true}, "pin": {"sensitive": true}, "size": {}}}},
		"resource_changes": [{"address": "a.b", "mode": "managed", "change": {
			"actions": ["update"],
			"before": {"copy": "key=AdministratorAccess", "note": "AdministratorAccess", "role": "Reader", "stage": "prod"},
			"after": {"copy": "key=AdministratorAccess", "role": "AdministratorAccess", "stage": "prod", "token": ["AdministratorAccess"]},
			"after_sensitive": {"token": true}
		}}]
	}`
	var secrets plan.Secrets
	if _, err := plan.Parse([]byte(src), &secrets, nil); err != nil {
		t.Fatal(err)
	}
	masked, err := plan.Mask([]byte(src), &secrets)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"variables":{"pin":{"value":"(sensitive)"},"size":{"value":9007199254740993},"token":{"value":"(sensitive)"}}`,
		`"before":{"copy":"key=(sensitive)","note":"(sensitive)","role":"Reader","stage":"prod"}`,
		`"after":{"copy":"key=(sensitive)","role":"AdministratorAccess","stage":"prod","token":["(sensitive)"]}`,
	} {
		if !strings.Contains(string(masked), want) {
			t.Errorf("%s lacks %s", masked, want)
		}
	}
}

func TestAWatchedOutputIsASecretThoughNothingElseIsMarked(t *testing.T) {
	var secrets plan.Secrets
	secrets.WatchOutputs("password", "unset")
	state, err := plan.ParseState([]byte(`{"format_version": "1.0", "values": {"outputs": {
		"password": {"sensitive": true, "value": "made-4c1f"},
		"other": {"sensitive": true, "value": "not-for-the-team"},
		"url": {"value": "db://app:made-4c1f@host"},
		"user": {"value": "app"}
	}}}`), &secrets)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal([]any{state.SecretOutputs, state.Outputs, state.Withheld})
	want := `[[{"name":"password","value":"made-4c1f"}],[{"name":"user","value":"app"}],["url"]]`
	if string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
