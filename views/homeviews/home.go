// Package homeviews renders the start page.
package homeviews

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/app/portal/dashboard"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Home is the start page's view model.
type Home struct {
	dashboard.Home
	// Owned takes the place of the portal's list.
	Owned []widgets.ResourceRow
	// Search narrows a long catalog.
	Search string
	Setup  admin.SetupReminder
}

// waitingTitles are the cards of open requests, in order.
var waitingTitles = []struct {
	awaited request.Awaited
	title   string
}{
	{request.AwaitsTeam, "Waiting for your team"},
	{request.AwaitsReviewers, "Waiting for reviewers"},
	{request.AwaitsPlatformTeam, "Waiting for the platform team"},
	{request.AwaitsDate, "Approved, and waiting until a later date"},
	{request.AwaitsOtherRequest, "Waiting for another request"},
	{request.AwaitsSutler, "Sutler is working on it"},
}

// waitingTitle does not speak of reviewers above a request that also needs other people.
func waitingTitle(awaited request.Awaited, title string, requests []request.Request) string {
	needsOthers := func(r request.Request) bool { return r.Review().HasRequirements() }
	if awaited == request.AwaitsReviewers && slices.ContainsFunc(requests, needsOthers) {
		return "Waiting for approval"
	}
	return title
}

// showsReviews is always true for someone whose work is to approve. A member of a team is seldom asked, and then sees the card too.
func (h Home) showsReviews(f page.Frame) bool {
	onlyApproves := f.Actor.Approves() && len(f.Actor.Teams) == 0
	return h.ReviewsTotal > 0 || len(f.Actor.Reviews) > 0 || onlyApproves
}

// allReviews leads to the rest of what waits for the reader.
func (h Home) allReviews(f page.Frame) templ.Component {
	if f.Actor.HasInbox() {
		return ui.More("Inbox", ui.Number(h.ReviewsTotal), paths.Inbox)
	}
	if h.ReviewsTotal > 1 {
		return ui.More("Approve several", ui.Number(h.ReviewsTotal), paths.LowRisk)
	}
	return ui.More("All open requests", "", "/requests?phase=open")
}
