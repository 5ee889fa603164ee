package resourceviews

import (
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Attention is the view model of the list of resources that need attention.
type Attention struct {
	listing.Paged[widgets.ResourceRow]
	Rollouts  []resources.Rollout
	Overdrawn []platform.Pool
	GoneTeams []resources.GoneTeam
}

// rolloutFields are the names and values with which a form asks to sync a rollout, within the list's filters.
func rolloutFields(rollout resources.Rollout, at page.Location) [][2]string {
	return [][2]string{
		{"kind", rollout.Kind},
		{"environment", rollout.Environment},
		{"target", at.Chosen("target")},
		{"team", at.Chosen("team")},
		{"q", at.Query.Get("q")},
	}
}
