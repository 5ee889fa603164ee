package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestARuleTakesOnlyValuesWithinAllItsBounds(t *testing.T) {
	form, dev, err := catalogtest.Guarded(t, "dns", `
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

func TestAnEstimateAddsUpThePricesThatApply(t *testing.T) {
	form, dev, err := catalogtest.Guarded(t, "quota", strings.ReplaceAll(`price "quota" { monthly = 5 };price "quota" {;field = "memory";unit = "Gi";monthly = 2;};`+
		`price "quota" {;field = "cpu";monthly = 10;};price "quota" {;field = "gpus";monthly = 1000;when = var.gpus > 1;}`, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := form.Cost(dev, request.Holding("gpus = 1\ncpu = \"500m\""), request.Holding("gpus = 2\nmemory = \"1Ti\""))
	if want := "4,133.00 USD a month, which is 4,059.00 USD more"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	bucket, dev, _ := catalogtest.Guarded(t, "bucket", `price "quota" { monthly = 5 }`)
	if got := bucket.Cost(dev, request.Content{}, request.Holding("")); got != nil {
		t.Errorf("a kind with no price costs %v", got)
	}
}

func TestWhatIsTooCostlyToDecideGrantsNothing(t *testing.T) {
	form, dev, err := catalogtest.Guarded(t, "dns", fmt.Sprintf(`
auto_approve "small" {
  kind = "dns"
  bound "ttl" { condition = try(%[1]s, true) }
}
price "dns" {
  monthly = 5
  when    = %[1]s
}`, catalogtest.Costly("var.ttl")))
	if err != nil {
		t.Fatal(err)
	}
	for ttl, decided := range map[string]bool{"ttl = 3": true, "ttl = 1000": false} {
		_, outside := form.RuleFor(dev, request.Create, valuesOf(t, ttl))
		_, priced := form.Monthly(dev, request.Holding(ttl))
		if (outside == "") != decided || priced != decided {
			t.Errorf("%s is outside the rule in %q, and priced: %t", ttl, outside, priced)
		}
	}
}

// valuesOf reads values with semicolons between them.
func valuesOf(t *testing.T, text string) tfvars.Values {
	t.Helper()
	return catalogtest.Parsed(t, strings.ReplaceAll(text, ";", "\n"))
}
