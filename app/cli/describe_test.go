package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// described returns what `sutler show` prints of a request, with single spaces.
func described(t *testing.T, d api.Detail) string {
	t.Helper()
	var s sheet
	s.detail(d)
	var text strings.Builder
	if err := s.print(&text); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestAReviewerInATerminalIsToldAllThatBearsOnTheDecision(t *testing.T) {
	end, thirty := time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC), "30"
	replaced := plan.Change{
		Verb: plan.Replace, Address: "bucket.main",
		Attributes: []plan.Attribute{{Path: "region", Before: "eu", After: "us", ForcesReplacement: true}},
	}
	imported := plan.Change{Verb: plan.Update, Address: "bucket.old", Imported: "old-logs"}
	policy := &api.Policy{Denials: []string{"Too large."}, WaivedBy: "admin", Warnings: []string{"No owner."}}

	for want, change := range map[string]func(*api.Detail){
		"Note Data is not copied.":            func(d *api.Detail) { d.Caveat = "Data is not copied." },
		"Caution Nothing is deleted.":         func(d *api.Detail) { d.Caution = "Nothing is deleted." },
		"Risk This plan loses data. Copy it.": func(d *api.Detail) { d.LosesData, d.Advice = true, "Copy it." },
		"Data loss Old objects.":              func(d *api.Detail) { d.Losses = []request.Loss{{Text: "Old objects."}} },
		"Denied by policy Too large. Denial waived by admin Policy warning No owner.": func(d *api.Detail) { d.Policy = policy },
		"Policy message About a neighbour.":                                           func(d *api.Detail) { d.Withheld = []string{"About a neighbour."} },
		"Temporary the whole resource, until " + request.EndDate(end):                 func(d *api.Detail) { d.Lease = &api.Lease{ExpiresAt: end} },
		"Estimated cost " + request.Cost{After: 5}.String():                           func(d *api.Detail) { d.Cost = &request.Cost{After: 5} },
		"Nothing is applied here until " + request.EndDate(end):                       func(d *api.Detail) { d.FrozenUntil = end },
		"Also applied The size changes.":                                              func(d *api.Detail) { d.NotAskedFor = []string{"The size changes."} },
		"Changed module file main.tf":                                                 func(d *api.Detail) { d.ChangedFiles = []string{"main.tf"} },
		"days 30 → not set":                                                           func(d *api.Detail) { d.Values = []api.Value{{Field: "days", Before: &thirty}} },
		"* Objects are kept.":                                                         func(d *api.Detail) { d.Consequences = []string{"Objects are kept."} },
		"nothing checks that it runs the approved plan":                               func(d *api.Detail) { d.Applier = "observed" },
		"has not sent its plan to Sutler":                                             func(d *api.Detail) { d.PlanUnread = true },
		"bucket.main region eu → us (forces replacement)":                             func(d *api.Detail) { d.Changes = []plan.Change{replaced} },
		"bucket.old imports old-logs":                                                 func(d *api.Detail) { d.Also = []plan.Change{imported} },
		"did not ask for: 0 to add, 0 to change, 2 to destroy":                        func(d *api.Detail) { d.AlsoHappens = &api.Also{Plan: api.Plan{Destroy: 2}} },
		"Error in days Too long":                                                      func(d *api.Detail) { d.Diagnostics = []plan.Diagnostic{{Field: "days", Summary: "Too long"}} },
	} {
		var d api.Detail
		if got := described(t, d); strings.Contains(got, want) {
			t.Errorf("%q is said of a request that gives no cause for it", want)
		}
		change(&d)
		if got := described(t, d); !strings.Contains(got, strings.Join(strings.Fields(want), " ")) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}

func TestAnAgeFitsAColumn(t *testing.T) {
	for ago, want := range map[time.Duration]string{-time.Hour: "0s", 5 * time.Minute: "5m", 47 * time.Hour: "47h", 49 * time.Hour: "2d"} {
		if got := age(time.Now().Add(-ago)); got != want {
			t.Errorf("the age of %s is %q, want %q", ago, got, want)
		}
	}
}
