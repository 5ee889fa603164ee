package requestviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/paths"
)

// LowRisk is the view model of the page on which several requests are approved together.
type LowRisk struct {
	Place    InboxPlace
	Requests []Detail
	// Others counts the requests that wait for the reader and are not shown.
	Others int

	// Approved, Skipped and Problem say what became of the form that was just sent.
	Approved []request.Request
	Skipped  []requests.Skipped
	Problem  string
}

// ApprovedPath is LowRiskPath, for a page that says that these requests have been approved.
func (p InboxPlace) ApprovedPath(ids []request.ID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	return p.link(paths.LowRisk, "approved", strings.Join(names, " "))
}

// pick is the value of a request's box, which binds the approval to the plan that is shown.
func (v Detail) pick() string { return string(v.ID) + " " + v.seal() }
