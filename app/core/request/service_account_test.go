package request_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestTheMakerOfAServiceTokenApprovesNothingThatItSent(t *testing.T) {
	maker := Person{ID: "maker", Email: "Maker@example.com"}
	for name, tt := range map[string]struct {
		reviewer Person
		want     Phase
	}{
		"the maker":                 {maker, InReview},
		"the maker's other account": {Person{ID: "other", Email: "maker@example.com"}, InReview},
		"someone else":              {Person{ID: "other", Email: "other@example.com"}, Approved},
	} {
		r := submitted()
		r.Current.Made = Act{By: Person{ID: "svc-one", Email: "ci@alpha.service-account.invalid"}, TokenMaker: maker}
		propose(r)
		r.Work().Planned(Plan{Seal: seal, Rules: dev, Posted: noon})
		if err := r.Review().CanRequestChanges(maker); err == nil || !strings.Contains(err.Error(), "with a token that you made") {
			t.Errorf("the maker is told: %v", err)
		}
		review := ForgeReview{By: tt.reviewer, Roles: asReviewer, Login: "login", At: noon.Add(time.Second)}
		r.Review().ReviewedOnForge([]ForgeReview{review}, noon)
		if r.Phase() != tt.want {
			t.Errorf("after a review on the forge by %s: %s, want %s", name, r.Phase(), tt.want)
		}
	}
}
