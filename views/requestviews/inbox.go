package requestviews

import (
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Inbox is the view model of one tray of a reviewer's inbox.
type Inbox struct {
	portal.Paged[widgets.Review]
	Tray portal.Tray
	// Counts has the size of every tray.
	Counts map[portal.Tray]int
	// Overflows is true if there are more open requests than were sorted.
	Overflows bool
}

func (v Inbox) tabs(at page.Location) []ui.Tab {
	tab := func(label string, tray portal.Tray) ui.Tab {
		return at.Tab(label, ui.Number(v.Counts[tray]), "show", string(tray))
	}
	return []ui.Tab{tab("Your turn", portal.Yours), tab("With others", portal.Others), tab("Stuck", portal.Stuck)}
}
