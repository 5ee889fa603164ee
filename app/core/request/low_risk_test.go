package request_test

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestOnlyAPlanThatAListShowsWholeIsLowRisk(t *testing.T) {
	adds := Summary{Add: 1}
	inReview := func(p Plan) *Request { return planned(new(New("req-1", leasedDraft(), by("author"))), p) }
	after := func(change func(*Request)) *Request {
		r := inReview(Plan{Summary: adds})
		change(r)
		return r
	}
	for name, r := range map[string]*Request{
		"an addition":       inReview(Plan{Summary: adds}),
		"a change in place": inReview(Plan{Summary: Summary{Add: 4, Change: 6}}),
	} {
		if why := r.Review().WhyNotLowRisk(); why != "" {
			t.Errorf("%s is not low-risk, because %s", name, why)
		}
	}
	for name, r := range map[string]*Request{
		"no plan":          new(New("req-1", leasedDraft(), by("author"))),
		"a destruction":    inReview(Plan{Summary: Summary{Add: 1, Destroy: 1}}),
		"a declared loss":  inReview(Plan{Summary: Summary{Change: 1}, Losses: []Loss{{Text: "Old objects go."}}}),
		"a policy warning": inReview(Plan{Summary: adds, Policy: &Policy{Warnings: []string{"No ticket."}}}),
		"a warning":        inReview(Plan{Summary: adds, Warnings: EngineWarnings{{}}}),
		"an import":        inReview(Plan{Summary: Summary{Import: 1}}),
		"an unread plan":   inReview(Plan{Unread: true}),
		"a changed module": inReview(Plan{Summary: adds, Extras: []Extra{ExtraCode}}),
		"other changes":    inReview(Plan{Summary: adds, Unrelated: &UnrelatedChanges{Objects: 1}}),
		"a long plan":      inReview(Plan{Summary: Summary{Add: 5, Change: 6}}),
		"a removal":        after(func(r *Request) { r.Action = Delete }),
		"a comment":        after(func(r *Request) { succeeds(t, r.Comment(by("reviewer"), "Wait for me.")) }),
		"an amendment": after(func(r *Request) {
			draft := leasedDraft()
			draft.Ticket = "OPS-2"
			succeeds(t, r.Rework().Amend(by("author"), draft))
			planned(r, Plan{Summary: adds})
		}),
	} {
		if r.Review().WhyNotLowRisk() == "" {
			t.Errorf("a request with %s is low-risk", name)
		}
	}
}
