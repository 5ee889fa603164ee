// Package views renders the pages. It holds no rules: what a person may see or do arrives decided.
package views

import (
	"time"

	"github.com/a-h/templ"
	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/portal"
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
	// Unread counts the actor's unread notices.
	Unread int
	Now    time.Time
	// Strip, which may be nil, goes above everything else.
	Strip templ.Component
}

// RequestPath is a request's page.
func RequestPath(id request.ID) string { return "/requests/" + string(id) }

// ResourcePath is a resource's page.
func ResourcePath(id request.ResourceID) string { return "/resources/" + id.String() }

func teamPath(team string) string { return "/teams/" + team }

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func curl(url string) string {
	return `curl -fsS -H "Authorization: Bearer $SUTLER_TOKEN" \` + "\n  " + usage.ShellWord(url)
}

// unread is "" for none.
func (f Frame) unread() string {
	switch {
	case f.Unread == 0:
		return ""
	case f.Unread >= portal.MaxUnread:
		return number(portal.MaxUnread-1) + "+"
	}
	return number(f.Unread)
}

type navItem struct{ label, path string }

func (f Frame) nav() []navItem {
	if !f.Actor.HasRole() {
		return nil
	}
	items := []navItem{{"Home", "/"}}
	if f.Actor.Platform() {
		items = append(items, navItem{"Inbox", "/inbox"})
	}
	items = append(items, navItem{"Requests", "/requests"}, navItem{"Resources", "/resources"}, navItem{"Endpoints", "/teams"}, navItem{"Ledger", "/ledger"})
	if f.Actor.Oversees() {
		items = append(items, navItem{"Overview", "/overview"}, navItem{"Operations", "/operations"}, navItem{"People", "/people"}, navItem{"Audit log", "/audit"})
	}
	return items
}
