package mergeviews_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/mergeviews"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
)

func TestAPlanThatPassedSaysWhatItLosesAndWhatWasWaived(t *testing.T) {
	denied := &request.Policy{Denials: []string{"Too many GPUs."}}
	waiver := &request.Waiver{Act: request.Act{By: request.Person{Name: "admin"}}, Denials: denied.Denials, Reason: "Launch week"}
	for name, tt := range map[string]struct {
		plan   request.Plan
		waiver *request.Waiver
		want   []string
	}{
		"harmless":  {want: []string{"Passed</span>"}},
		"destroys":  {plan: request.Plan{Summary: request.Summary{Destroy: 2}}, want: []string{"Passed, but loses data", "2 objects"}},
		"declared":  {plan: request.Plan{Losses: []request.Loss{{Text: "Old files expire."}}}, want: []string{"but loses data", "Old files expire."}},
		"waived":    {plan: request.Plan{Policy: denied}, waiver: waiver, want: []string{"Passed by waiver", "Too many GPUs.", "Launch week"}},
		"warned of": {plan: request.Plan{Policy: &request.Policy{Warnings: []string{"Costly."}}}, want: []string{"Passed with warnings"}},
	} {
		// The request has gone on in a second merge request, whose plan must not be taken for this one's.
		r := request.Request{
			Past:     []request.Revision{{Number: 1, Branch: 1, Plan: &tt.plan, Waiver: tt.waiver}},
			Current:  request.Revision{Number: 2, Branch: 2, Plan: &request.Plan{Summary: request.Summary{Destroy: 9}}},
			Branches: []request.Branch{{MR: &request.MR{Number: 1}}, {MR: &request.MR{Number: 2}}},
		}
		mr := mergeviews.MergeRequest{
			Number: 1, Head: strings.Repeat("a", 40), Of: r,
			Checks: []mergeviews.Check{{Status: ui.Status{Tone: ui.Good, Label: "Passed"}, PassesPlan: true}},
		}
		var html strings.Builder
		if err := mergeviews.EmbeddedPage(page.Frame{}, mr).Render(t.Context(), &html); err != nil {
			t.Fatal(err)
		}
		for _, want := range tt.want {
			if !strings.Contains(html.String(), want) {
				t.Errorf("%s: %q is missing from %s", name, want, html.String())
			}
		}
	}
}
