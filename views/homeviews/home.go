// Package homeviews renders the start page.
package homeviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/dashboard"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Home is the start page's view model.
type Home struct {
	dashboard.Home
	// Owned takes the place of the portal's list.
	Owned []widgets.ResourceRow
	// Search narrows a long catalog.
	Search string
}

// turnTitles are the cards of open requests, in order.
var turnTitles = []struct {
	turn  request.Turn
	title string
}{
	{request.TeamsTurn, "Waiting for your team"},
	{request.ReviewersTurn, "Waiting for reviewers"},
	{request.SutlersTurn, "Sutler is working on it"},
}
