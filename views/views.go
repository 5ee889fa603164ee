// Package views renders the pages. It holds no rules: what a person may see or do arrives decided.
package views

import (
	"fmt"
	"time"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
)

// Frame is what every page knows.
type Frame struct {
	// Actor is nil when nobody is signed in.
	Actor   *access.Actor
	CSRF    string
	BaseURL string
	// Path is the page's own path and query.
	Path string
	// Unsent is true for a form that was posted after its sign-in had ended.
	Unsent bool
	Now    time.Time
	// Strip, which may be nil, goes above everything else.
	Strip templ.Component
}

// RequestPath is a request's page.
func RequestPath(id request.ID) string { return "/requests/" + string(id) }

// ResourcePath is a resource's page.
func ResourcePath(id request.ResourceID) string { return "/resources/" + id.String() }

func teamPath(team string) string { return "/teams/" + team }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

type navItem struct{ label, path string }

func (f Frame) nav() []navItem {
	if !f.Actor.HasRole() {
		return nil
	}
	items := []navItem{{"Catalog", "/"}, {"Requests", "/requests"}, {"Resources", "/teams"}}
	if f.Actor.Platform() {
		items = append(items, navItem{"Inbox", "/inbox"})
	}
	if f.Actor.Oversees() {
		items = append(items, navItem{"People", "/people"}, navItem{"Audit log", "/audit"})
	}
	return items
}
