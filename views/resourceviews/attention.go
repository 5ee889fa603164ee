package resourceviews

import (
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Attention is the view model of the list of resources that need attention.
type Attention struct {
	portal.Paged[widgets.ResourceRow]
	Rollouts []portal.Rollout
}

// rolloutFields are the names and values with which a form asks to sync a rollout, within the list's filters.
func rolloutFields(rollout portal.Rollout, at page.Location) [][2]string {
	return [][2]string{
		{"kind", rollout.Kind},
		{"environment", rollout.Environment},
		{"team", at.Chosen("team")},
		{"q", at.Query.Get("q")},
	}
}
