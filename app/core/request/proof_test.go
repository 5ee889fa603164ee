package request_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestOnlyWhatTheStateAccountsForIsProvedGone(t *testing.T) {
	both := []string{"bucket", "policy"}
	created := map[int]request.ObjectChanges{1: {Adds: both}}
	restored := request.Inventory{Plans: created, Restored: noon.Add(time.Hour)}
	revertAfter := func(result request.Result) *request.Request {
		r := submitted()
		r.Work().StartApply(request.Apply{Started: noon})
		r.Work().SetApplyResult(result, "", noon)
		if err := r.Rework().Revert(by("author"), request.Holding("a = 1"), ""); err != nil {
			t.Fatal(err)
		}
		return r
	}
	deletion := new(request.New("req-1", request.Draft{Action: request.Delete}, by("author")))
	for name, tt := range map[string]struct {
		request *request.Request
		found   request.Inventory
		remains bool
	}{
		"a failed create":                  {revertAfter(request.Errored), request.Inventory{Plans: created}, false},
		"a failed create, then a restore":  {revertAfter(request.Errored), restored, true},
		"an unseen create, none recorded":  {revertAfter(request.Unseen), request.Inventory{Plans: created}, true},
		"an unseen create, half recorded":  {revertAfter(request.Unseen), request.Inventory{Plans: created, Live: both[:1]}, true},
		"an unseen create, all recorded":   {revertAfter(request.Unseen), request.Inventory{Plans: created, Live: both}, false},
		"a deletion of all":                {deletion, request.Inventory{Expected: 2, Live: both}, false},
		"a deletion of what is gone":       {deletion, request.Inventory{Expected: 2, Live: both[:1], Gone: both[1:]}, false},
		"a deletion from a partial state":  {deletion, request.Inventory{Expected: 2, Live: both[:1]}, true},
		"a deletion from an emptied state": {deletion, request.Inventory{Expected: 2}, true},
	} {
		if got := tt.request.Work().LeavesBehind(tt.found); got != tt.remains {
			t.Errorf("%s may leave something behind: %t, want %t", name, got, tt.remains)
		}
	}
}

func TestADeletionWithoutProofIsNotAnnouncedAsOne(t *testing.T) {
	for _, tt := range []struct {
		plan    request.Plan
		remains bool
	}{
		{request.Plan{Summary: request.Summary{Destroy: 1}}, false},
		{request.Plan{MayRemain: true}, true},
		{request.Plan{Summary: request.Summary{Destroy: 1, Forget: 1}}, true},
	} {
		remains := tt.remains
		r := request.New("req-1", request.Draft{Action: request.Delete}, by("author"))
		r.Work().Planned(tt.plan)
		r.Work().StartApply(request.Apply{})
		r.Work().SetApplyResult(request.Succeeded, "", noon)
		r.Work().Published(nil, noon)
		notice := r.Wording().Notice(r.NewEvents[len(r.NewEvents)-1])
		for _, text := range []string{r.Wording().WaitingFor(), notice.Headline() + " " + notice.Words} {
			if strings.Contains(strings.ToLower(text), "deleted") == remains || strings.Contains(text, "may remain") != remains {
				t.Errorf("where something may remain (%t), people read %q", remains, text)
			}
		}
	}
}

func TestNoRuleApprovesAPlanThatFallsShort(t *testing.T) {
	r := request.New("req-1", request.Draft{Action: request.Update, Source: request.Source{Drift: true}}, by("author"))
	for _, p := range []request.Plan{{MayRemain: true}, {Summary: request.Summary{Change: 1}}} {
		if r.Review().NeedsPerson(&p) == "" {
			t.Errorf("a rule may approve %+v", p)
		}
	}
}
