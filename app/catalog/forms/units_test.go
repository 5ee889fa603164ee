package forms_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestOneDayIsNeverPlural(t *testing.T) {
	form := catalogtest.FormOfModule(t, `variable "keep" { type = number }`, `
field "keep" {
  unit = "days"
  limit "dev" { min = 1 }
}`)
	field := form.Fields[0]
	if got := field.Display(catalogtest.Parsed(t, "keep = 1")); got != "1 day" || field.Help != "In dev: at least 1 day." {
		t.Errorf("it shows %q, with the help %q", got, field.Help)
	}

	repo := catalogtest.Repo(t, "environments/dev/bucket.tfvars", "noncurrent_days = 1\n"+`team_principals = { alpha = ["a"] }`)
	verdict := catalogtest.FormOf(t, repo, "dev/alpha/bucket/a").Check(nil, forms.Typed{"lifecycle_days": "1", "versioning": "true"})
	if got := fmt.Sprint(verdict.Consequences); strings.Count(got, "1 day") != 2 || strings.Contains(got, "1 days") {
		t.Errorf("the bucket's consequences are %s", got)
	}
}

func TestOnlyAnAmountThatIsNoLengthOfTimeIsOfferedForBorrowing(t *testing.T) {
	repo := catalogtest.Repo(t)
	for _, tt := range []struct {
		kind, values string
		want         bool
	}{
		{"quota", "gpus = 1", true},
		{"bucket", "lifecycle_days = 90", false},
		{"dns", "ttl = 300", false},
	} {
		if got := catalogtest.FormOf(t, repo, "dev/alpha/"+tt.kind+"/a").CanRaise(catalogtest.Parsed(t, tt.values)); got != tt.want {
			t.Errorf("%s: got %t", tt.kind, got)
		}
	}
}

func TestALeaseNamesWhatItRaisesInTheFormsWords(t *testing.T) {
	repo := catalogtest.Repo(t)
	for _, tt := range []struct{ kind, before, after, want string }{
		{"bucket", "lifecycle_days = 90", "lifecycle_days = 365", `275 more days for "Delete objects after"`},
		{"bucket", "lifecycle_days = 90", "lifecycle_days = 91", `1 more day for "Delete objects after"`},
		{"quota", "gpus = 2", "gpus = 8", "6 more GPUs"},
		{"quota", `cpu = "1"`, `cpu = "1500m"`, "500m more CPU"},
	} {
		form, after := catalogtest.FormOf(t, repo, "dev/alpha/"+tt.kind+"/a"), catalogtest.Parsed(t, tt.after)
		raises, _ := form.Raises(catalogtest.Parsed(t, tt.before), after)
		settled := form.SettleLeases([]request.Lease{{ID: "lease", Raises: raises}}, after, "")
		if got := settled[0].What(); got != tt.want {
			t.Errorf("%s reads %s, want %s", tt.after, got, tt.want)
		}
	}
}

func TestAPointMarksDecimalsInWhatAScriptSends(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/other/a")
	if got := catalogtest.Outcome(form.Check(nil, forms.Typed{"big": "1.500"})); got != "big = 1.5" {
		t.Errorf("1.500 as text gives %s", got)
	}
	for _, text := range []string{`1.000`, `"1.000"`} {
		if got := catalogtest.Outcome(form.Check(nil, forms.JSON{"big": []byte(text)})); got != "big = 1" {
			t.Errorf("%s gives %s", text, got)
		}
	}
}
