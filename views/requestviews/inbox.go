package requestviews

import (
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Inbox is the view model of one tray of a reviewer's inbox.
type Inbox struct {
	listing.Paged[widgets.Review]
	Tray requests.Tray
	// Counts has the size of every tray.
	Counts map[requests.Tray]int
	// Overflows is true if there are more open requests than were sorted.
	Overflows bool
}

func (v Inbox) tabs(at page.Location) []ui.Tab {
	tab := func(label string, tray requests.Tray) ui.Tab {
		return at.Tab(label, ui.Number(v.Counts[tray]), "show", string(tray))
	}
	return []ui.Tab{tab("Your turn", requests.TrayYours), tab("With others", requests.TrayOthers), tab("Stuck", requests.TrayStuck)}
}
