package forms_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestTheBucketLosesDataByItsValuesOrByItsPlan(t *testing.T) {
	form, _, err := catalogtest.Guarded(t, "bucket", "")
	if err != nil {
		t.Fatal(err)
	}
	onAWS := func(v tfvars.Values) json.RawMessage {
		expiration := ""
		if days := v["lifecycle_days"]; days != cty.NilVal {
			expiration = fmt.Sprintf(`{"date": null, "days": %s}`, tfvars.Literal(days))
		}
		return fmt.Appendf(nil, `{"tags": null, "versioning": [{"enabled": %t}], "lifecycle_rule": [{"enabled": true, "expiration": [%s]}]}`, v["versioning"] == cty.True, expiration)
	}
	for change, want := range map[[2]string]int{
		{"lifecycle_days = 365", "lifecycle_days = 30"}: 1, {"", "lifecycle_days = 30"}: 1, {"versioning = true", ""}: 1,
		{"versioning = true\nlifecycle_days = 9", "lifecycle_days = 8"}: 2, {"lifecycle_days = 30", "lifecycle_days = 365"}: 0,
		{"lifecycle_days = 30", ""}: 0, {"", "versioning = true"}: 0, {"lifecycle_days = 30", "lifecycle_days = 30\ndescription = \"x\""}: 0,
	} {
		was, is := catalogtest.Parsed(t, change[0]), catalogtest.Parsed(t, change[1])
		edits := []plan.Edit{{Type: "aws_s3_bucket", Before: onAWS(was), After: onAWS(is)}}
		if got := []int{len(form.Losses(was, is, nil)), len(form.Losses(is, is, edits)), len(form.Losses(was, is, edits))}; !slices.Equal(got, []int{want, want, want}) {
			t.Errorf("%q gives %v losses by values, plan and both, want %d", change, got, want)
		}
	}
	if unread := []plan.Edit{{Type: "aws_s3_bucket", Before: onAWS(nil), After: []byte(`{}`)}}; len(form.Losses(nil, nil, unread)) == 0 {
		t.Error("a change that is not known yet counts as safe")
	}
}
