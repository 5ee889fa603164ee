package catalog_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// guarded loads the built-in repo with more in its dev environment, and returns the form of a kind there.
func guarded(t *testing.T, kind, more string) (*catalog.Form, *catalog.Environment, error) {
	t.Helper()
	files, err := scaffold.Default()
	if err != nil {
		t.Fatal(err)
	}
	repo := fstest.MapFS{}
	for name, content := range files {
		repo[name] = &fstest.MapFile{Data: []byte(strings.Replace(string(content), `apply     = "auto"`, more, 1))}
	}
	c, err := catalog.Load(repo)
	if err != nil {
		return nil, nil, err
	}
	form, err := c.Kind(kind).Form(repo, request.ResourceID{Environment: "dev", Team: "alpha", Kind: kind, Name: "a"}, "")
	return form, c.Environment("dev"), err
}

func valuesOf(t *testing.T, text string) tfvars.Values {
	t.Helper()
	values, err := tfvars.Parse("", []byte(strings.ReplaceAll(text, ";", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestAGuardrailThatWouldHoldNobodyIsRefused(t *testing.T) {
	for block, want := range map[string]string{
		`capacity "a" {;kind = "quota";field = "gpu";total = 1;}`:                `field is "gpu"`,
		`capacity "a" {;kind = "quota";field = "gpus";}`:                         "needs total",
		`capacity "a" {;kind = "quota";field = "gpus";teams = { alfa = 1 };}`:    "alfa",
		`capacity "a" {;kind = "quota";field = "gpus";totals = { a100 = 1 };}`:   "go together",
		`capacity "a" {;kind = "quota";field = "memory";total = 1;unit = "GB";}`: `unit is "GB"`,
		`auto_approve "a" {;kind = "quota";actions = ["delete"];}`:               `not "delete"`,
		`auto_approve "a" {;kind = "quota";bound "gpu" { max = 1 };}`:            `no variable "gpu"`,
		`auto_approve "a" {;kind = "quota";bound "gpus" {};}`:                    "needs min, max",
		`auto_approve "a" {;kind = "quota";bound "memory" { max = 1 };}`:         "use a condition",
		`auto_approve "lease-expiry" { kind = "quota" }`:                         "another name",
		`price "quota" {;monthly = 1;when = var.gpu_type == "a";}`:               "may use only",
	} {
		if _, _, err := guarded(t, "quota", strings.ReplaceAll(block, ";", "\n")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", block, err, want)
		}
	}
}

func TestARuleTakesOnlyValuesWithinAllItsBounds(t *testing.T) {
	form, dev, err := guarded(t, "dns", `
auto_approve "small" {
  kind = " DNS "
  bound "type" { allowed = ["A"] }
  bound "ttl" { max = 600 }
  bound "records" { condition = alltrue([for r in var.records : startswith(r, "10.")]) }
}`)
	if err != nil {
		t.Fatal(err)
	}
	for values, want := range map[string]string{
		`records = ["10.0.0.1"]; ttl = 600`: "", `records = ["10.0.0.1"]; ttl = 601`: "ttl", `records = ["10.0.0.1"]; type = "TXT"`: "type",
		`records = ["10.0.0.1", "192.0.2.1"]`: "records", `ttl = 60`: "records",
	} {
		if rule, outside := form.RuleFor(dev, request.Create, valuesOf(t, values)); rule != "small" || outside != want {
			t.Errorf("%s gives %q, outside in %q, want %q", values, rule, outside, want)
		}
	}
	if rule, _ := form.RuleFor(dev, request.Update, valuesOf(t, `records = ["10.0.0.1"]`)); rule != "" {
		t.Errorf("an update is taken by %s", rule)
	}
}

func TestTheBucketLosesDataByItsValuesOrByItsPlan(t *testing.T) {
	form, _, err := guarded(t, "bucket", "")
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
		{"versioning = true; lifecycle_days = 9", "lifecycle_days = 8"}: 2, {"lifecycle_days = 30", "lifecycle_days = 365"}: 0,
		{"lifecycle_days = 30", ""}: 0, {"", "versioning = true"}: 0, {"lifecycle_days = 30", `lifecycle_days = 30; description = "x"`}: 0,
	} {
		was, is := valuesOf(t, change[0]), valuesOf(t, change[1])
		edits := []plan.Edit{{Type: "aws_s3_bucket", Before: onAWS(was), After: onAWS(is)}}
		if got := []int{len(form.Losses(was, is, nil)), len(form.Losses(is, is, edits)), len(form.Losses(was, is, edits))}; !slices.Equal(got, []int{want, want, want}) {
			t.Errorf("%q gives %v losses by values, plan and both, want %d", change, got, want)
		}
	}
	if unread := []plan.Edit{{Type: "aws_s3_bucket", Before: onAWS(nil), After: []byte(`{}`)}}; len(form.Losses(nil, nil, unread)) == 0 {
		t.Error("a change that is not known yet counts as safe")
	}
}

func TestAnEstimateAddsUpThePricesThatApply(t *testing.T) {
	form, dev, err := guarded(t, "quota", strings.ReplaceAll(`price "quota" { monthly = 5 };price "quota" {;field = "memory";unit = "Gi";monthly = 2;};`+
		`price "quota" {;field = "cpu";monthly = 10;};price "quota" {;field = "gpus";monthly = 1000;when = var.gpus > 1;}`, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := form.Cost(dev, request.Holding("gpus = 1\ncpu = \"500m\""), request.Holding("gpus = 2\nmemory = \"1Ti\""))
	if want := "4,133.00 USD a month, which is 4,059.00 USD more"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	bucket, dev, _ := guarded(t, "bucket", `price "quota" { monthly = 5 }`)
	if got := bucket.Cost(dev, request.Content{}, request.Holding("")); got != nil {
		t.Errorf("a kind with no price costs %v", got)
	}
}

func TestOnceEveryLeaseHasEndedWhatWasGrantedForGoodIsLeft(t *testing.T) {
	form, _, err := guarded(t, "quota", "")
	if err != nil {
		t.Fatal(err)
	}
	proptest.Check(t, func(t *rapid.T) {
		var leases []request.Lease
		kept, total := int64(4), int64(4)
		values := func() tfvars.Values { return tfvars.Values{"gpus": cty.NumberIntVal(total)} }
		expire := func(lease request.Lease) {
			total, _ = form.TakeBack(lease, values())["gpus"].AsBigFloat().Int64()
			leases = form.Settle(leases, values(), lease.ID)
		}
		for i, step := range rapid.SliceOf(rapid.SampledFrom([]string{"lease", "raise", "lower", "expire"})).Draw(t, "steps") {
			was, n := values(), rapid.Int64Range(1, 9).Draw(t, "n")
			switch {
			case step == "lease":
				total += n
				raises, _ := form.Raises(was, values())
				leases = append(form.Settle(leases, values(), ""), request.Lease{ID: request.ID(fmt.Sprint(i)), Until: time.Unix(n, 0), Raises: raises})
			case step == "raise":
				kept, total = kept+n, total+n
			case step == "lower":
				total = max(total-n, 0)
				kept = min(kept, total)
			case len(leases) > 0:
				expire(leases[int(n)%len(leases)])
			}
			leases = form.Settle(leases, values(), "")
		}
		for len(leases) > 0 {
			expire(leases[0])
		}
		if total != kept {
			t.Fatalf("%d are left, want %d", total, kept)
		}
	})
}
