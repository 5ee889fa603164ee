package reconcile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// wantStart checks the GPUs that a promotion or a roll back would ask for.
func (g *rig) wantStart(w requests.Submission, gpus string) {
	g.t.Helper()
	w.Answers = forms.Typed{}
	text := strings.Join(strings.Fields(must(g.portal.Requests.Preview(g.t.Context(), engineer, w)).Draft.Edit.After.Text), " ")
	if !strings.Contains(text+" ", "gpus = "+gpus+" ") {
		g.t.Errorf("from %+v it asks for %s, want %s GPUs", w.Source, text, gpus)
	}
}

func TestAPromotionOrARollBackLeavesLeasedAmountsOut(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{Amends: g.id, Answers: forms.Typed{"gpus": "2"}}))
	g.land()
	resource := g.request().Resource
	rollBack := func(to request.ID) requests.Submission {
		return requests.Submission{Action: request.Update, Resource: resource, Source: request.Source{Request: to}}
	}
	g.change(forms.Typed{"gpus": "8"}, "3 days")
	g.land()
	raise := g.id
	g.wantStart(must(g.portal.Requests.NewPromotion(t.Context(), engineer, resource)), "2")

	g.change(forms.Typed{"gpus": "9"}, "")
	g.land()
	duringTheLease := g.id
	if !g.pass(4 * day) {
		t.Fatal("nothing was asked back")
	}
	g.settle(request.Done)
	g.wantStart(rollBack(raise), "2")
	g.wantStart(rollBack(duringTheLease), "3")
	g.wantStart(rollBack(g.id), "3")
}

func TestTheNoticesOfALeasedResourceSayThatItIsDeleted(t *testing.T) {
	g := newRig(t)
	must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{Amends: g.id, Answers: forms.Typed{}, Until: "9 days"}))
	g.land()
	if g.pass(7*day) || !g.pass(3*day) {
		t.Fatal("its deletion was not asked for at its end")
	}
	g.land()

	user := must(g.worker.Store.SaveUser(t.Context(), access.User{Person: request.Person{ID: "colleague"}}, nil))
	var headlines []string
	for _, notice := range must(g.worker.Store.Feed(t.Context(), store.Feed{User: user, Sees: store.Scope{Teams: []string{"alpha"}}, Limit: 9})) {
		headlines = append(headlines, notice.Headline())
		if !strings.Contains(notice.Words, "delete it, with any data in it") {
			t.Errorf("%q says only: %s", notice.Headline(), notice.Words)
		}
	}
	if want := []string{"Deleted", "Ended, deletion requested", "Ends soon, deletion follows"}; !slices.Equal(headlines, want) {
		t.Errorf("the team is told %q, want %q", headlines, want)
	}
}

func TestAChangeSaysWhatElseItAppliesOnTheFormAndOnThePlan(t *testing.T) {
	g := newRig(t)
	must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{Amends: g.id, Answers: forms.Typed{"gpus": "2"}}))
	g.land()
	change := requests.Submission{Action: request.Update, Resource: g.request().Resource, Answers: forms.Typed{"text": "other"}}
	if extras := must(g.portal.Requests.Preview(t.Context(), engineer, change)).Extras; len(extras) > 0 {
		t.Errorf("with nothing new in git, the form names %q", extras)
	}

	g.byHand("= 2", "= 5")
	repo := testrepo.Clone(t, g.bare.Dir)
	repo.Write("modules/note/more.tf", `resource "terraform_data" "more" {}`)
	repo.Push()
	want := []request.Extra{request.ExtraCode, request.ExtraHandEdit}
	if extras := must(g.portal.Requests.Preview(t.Context(), engineer, change)).Extras; !slices.Equal(extras, want) {
		t.Errorf("the form names %q, want %q", extras, want)
	}
	g.change(forms.Typed{"text": "other"}, "")
	g.settle(request.InReview)
	d := must(g.portal.Requests.Detail(t.Context(), reviewer, g.id))
	if p := d.Current.Plan; !slices.Equal(p.Extras, want) || !slices.Equal(p.ChangedFiles, []string{"modules/note/more.tf"}) {
		t.Errorf("the plan names %q, in %q", p.Extras, p.ChangedFiles)
	}
	if len(d.HandEdits) != 1 || d.HandEdits[0].Before != "2" || d.HandEdits[0].After != "5" {
		t.Errorf("the edit by hand is shown as %+v", d.HandEdits)
	}
}
