package requestviews

import (
	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/ui"
)

// isTurnOf reports that the request waits for these people now.
func (v Detail) isTurnOf(q requests.Requirement) bool {
	return v.Phase() == request.InReview && q.Due()
}

func (v Detail) requirementLook(q requests.Requirement) (tone ui.Tone, icon string) {
	switch {
	case q.Missing() == 0:
		return ui.Good, "check"
	case q.Problem != "":
		return ui.Bad, "alert"
	case v.isTurnOf(q):
		return ui.Wait, "clock"
	}
	return ui.Plain, "minus"
}

// standing says where a requirement stands, apart from who has approved.
func (v Detail) standing(q requests.Requirement) string {
	switch {
	case q.Rule != "":
		return "The rule " + q.Rule + " approved in their place."
	case q.Missing() == 0 || q.Problem != "":
		return ""
	case v.Closed != nil:
		return "The request was closed without it."
	case v.isTurnOf(q):
		return "It is their turn."
	case q.Waits:
		return "They are asked after " + v.firstAsked() + "."
	}
	return "They are asked once the request is in review."
}

// firstAsked names those who have to approve before anyone else can.
func (v Detail) firstAsked() string {
	var names []string
	for _, q := range v.Requirements {
		if q.First && q.Missing() > 0 {
			names = append(names, q.Who)
		}
	}
	return english.OxfordWordSeries(names, "and")
}
