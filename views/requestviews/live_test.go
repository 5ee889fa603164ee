package requestviews

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/page"
)

func TestOnlyThePageRightAfterOnesOwnDecisionTakesNoClick(t *testing.T) {
	approved := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	tests := []struct {
		reader string
		after  time.Duration
		want   bool
	}{
		{"ann", 400 * time.Millisecond, true},
		{"ann", 2 * time.Second, false},
		{"bo", 400 * time.Millisecond, false},
	}
	for _, tt := range tests {
		var v Detail
		v.Kind = &catalog.Kind{}
		v.Events = []request.Event{{Kind: request.EventApproved, Act: request.Act{By: request.Person{ID: "ann"}, At: approved}}}
		f := page.Frame{Now: approved.Add(tt.after), Actor: &access.Actor{}}
		f.Actor.ID = tt.reader
		var body strings.Builder
		if err := Body(f, v).Render(t.Context(), &body); err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(body.String(), "just-acted"); got != tt.want {
			t.Errorf("for %s, %s after ann's approval, the buttons take no click: %v", tt.reader, tt.after, got)
		}
	}
}
