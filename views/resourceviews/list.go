package resourceviews

import (
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
)

// listTabs lead to the lists of resources that the reader may see.
func listTabs(f page.Frame) []ui.Tab {
	tab := func(label, path string) ui.Tab {
		return ui.Tab{Label: label, URL: path, Current: f.Location().Path == path}
	}
	tabs := []ui.Tab{tab("All", "/resources"), tab("Needs attention", "/attention")}
	if f.Actor.Oversees() {
		tabs = append(tabs, tab("Unclaimed", "/unclaimed"))
	}
	return tabs
}
