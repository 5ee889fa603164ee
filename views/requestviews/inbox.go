package requestviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
)

// Inbox is the view model of one tray of a reviewer's inbox.
type Inbox struct {
	requests.Inbox
	Tray  requests.Tray
	Place InboxPlace
}

func (v Inbox) tabs(f page.Frame) []ui.Tab {
	tab := func(label string, tray requests.Tray) ui.Tab {
		return f.Location().Tab(label, ui.Number(v.Counts[tray]), "show", string(tray))
	}
	tabs := []ui.Tab{tab("Your turn", requests.TrayYours), tab("With others", requests.TrayOthers)}
	if f.Actor.HasPlatformRole() {
		tabs = append(tabs, tab("Stuck", requests.TrayStuck))
	}
	return tabs
}

// pathOf is the page of the i-th request on this page of the inbox.
func (v Inbox) pathOf(i int, r *request.Request) string {
	if r.Membership().DecidedTogether() {
		return paths.Bundle(r.Part.Batch)
	}
	return InboxPlace{View: v.Place.View, At: v.Skipped() + i + 1}.RequestPath(r.ID)
}
