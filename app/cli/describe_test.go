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
		"Note Data is not copied.":                                 func(d *api.Detail) { d.Caveat = "Data is not copied." },
		"Caution Nothing is deleted.":                              func(d *api.Detail) { d.Caution = "Nothing is deleted." },
		"Risk This plan loses data. Copy it.":                      func(d *api.Detail) { d.LosesData, d.Advice = true, "Copy it." },
		"Loses Old objects.":                                       func(d *api.Detail) { d.Losses = []request.Loss{{Text: "Old objects."}} },
		"Denied Too large. Waived by admin Warning No owner.":      func(d *api.Detail) { d.Policy = policy },
		"Message About a neighbour.":                               func(d *api.Detail) { d.Withheld = []string{"About a neighbour."} },
		"Lease until " + request.Moment(end):                       func(d *api.Detail) { d.Lease, d.ExpiresAt = &api.Lease{}, end },
		"Estimate " + request.Cost{After: 5}.String():              func(d *api.Detail) { d.Cost = &request.Cost{After: 5} },
		"Nothing is applied here before " + request.Moment(end):    func(d *api.Detail) { d.FrozenUntil = end },
		"Not asked for The size changes.":                          func(d *api.Detail) { d.NotAskedFor = []string{"The size changes."} },
		"Changed file main.tf":                                     func(d *api.Detail) { d.ChangedFiles = []string{"main.tf"} },
		"days 30 → not set":                                        func(d *api.Detail) { d.Values = []api.Value{{Field: "days", Before: &thirty}} },
		"* Objects are kept.":                                      func(d *api.Detail) { d.Consequences = []string{"Objects are kept."} },
		"Observed, not enforced":                                   func(d *api.Detail) { d.Applier = "observed" },
		"the applier has not reported it":                          func(d *api.Detail) { d.PlanUnread = true },
		"bucket.main region eu → us (forces replacement)":          func(d *api.Detail) { d.Changes = []plan.Change{replaced} },
		"bucket.old takes over old-logs":                           func(d *api.Detail) { d.Also = []plan.Change{imported} },
		"nobody asked for it: 0 to add, 0 to change, 2 to destroy": func(d *api.Detail) { d.AlsoHappens = &api.Also{Plan: api.Plan{Destroy: 2}} },
		"Error in days Too long":                                   func(d *api.Detail) { d.Diagnostics = []plan.Diagnostic{{Field: "days", Summary: "Too long"}} },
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
