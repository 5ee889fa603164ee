package requestviews

import (
	"slices"
	"strconv"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// livePath is polled for the page's body once the request has changed. A page that offers a reviewer a decision also says
// what it shows, so that another plan or revision is never swapped in while they decide.
func (v Detail) livePath() string {
	var seal, revision string
	if v.Can.CanConsent() {
		seal = v.seal()
	}
	if v.Can.Reject && !v.Can.Amend {
		revision = strconv.Itoa(v.Current.Number)
	}
	live := page.Location{Path: paths.Request(v.ID) + "/live", Query: v.planLocation().Query}
	return live.With("version", strconv.FormatInt(v.Version, 10), "seal", seal, "revision", revision,
		"page", strconv.Itoa(v.Shown.Page), "also", strconv.Itoa(v.UnrelatedShown.Page))
}

// liveTrigger polls faster while Sutler is at work on the request.
func (v Detail) liveTrigger() string {
	if widgets.RequestStatus(v.Request).Tone == ui.Busy {
		return "load, every 700ms"
	}
	return "every 2s"
}

// Replaces reports that a page which shows seen has to be read afresh, since there is now something else to decide on.
func (v Detail) Replaces(seen request.Seen) bool {
	return v.takesDecisions() && v.Review().CheckSeen(seen) != nil
}

// doubleClick is longer than any double click takes.
const doubleClick = time.Second

// JustActed reports that the reader has only just moved the request on. The second half of a double click may still come,
// and would land on whichever button the page now has in that place.
func (v Detail) JustActed(f page.Frame) bool {
	return slices.ContainsFunc(v.Events, func(e request.Event) bool {
		return e.By.ID == f.Actor.ID && e.Kind != request.EventCommented && f.Now.Sub(e.At) < doubleClick
	})
}
