package plan_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestASecretThatOnlyADriftShowsIsScrubbed(t *testing.T) {
	var secrets plan.Secrets
	_, err := plan.Parse([]byte(`{"format_version": "1.2", "resource_drift": [{
		"address": "db.this", "mode": "managed", "type": "db", "name": "this",
		"change": {"actions": ["update"], "before": {"password": "old-secret"}, "after": {"password": "new-secret"},
			"before_sensitive": {"password": true}, "after_sensitive": {"password": true}}}]}`), &secrets, nil)
	if text := secrets.Scrub("db://old-secret and db://new-secret"); err != nil || strings.Contains(text, "-secret") {
		t.Errorf("a copy reads %q (%v)", text, err)
	}
}
