// Package page has what every page shares: the layout with its navigation, the error page, and the page's own URL.
package page

import (
	"cmp"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/forgeword"
	"github.com/sutler-portal/sutler/app/portal/notices"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
)

// Frame is what every page knows.
type Frame struct {
	// Actor is nil when nobody is signed in.
	Actor   *access.Actor
	CSRF    string
	BaseURL string
	// MR is what the forge calls a merge request.
	MR forgeword.Word
	// Path is the page's own path and query.
	Path string
	// Unread counts the actor's unread notices.
	Unread int
	Now    time.Time
	// Strip, which may be nil, goes above everything else.
	Strip templ.Component

	// inbox is where the navigation's Inbox leads, if not to the whole of it.
	inbox string
}

// WithInbox returns a frame whose navigation leads back to that view of the inbox.
func (f Frame) WithInbox(path string) Frame {
	f.inbox = path
	return f
}

// hasShortcuts reports whether the keyboard shortcuts are on offer. They are for those who have an inbox.
func (f Frame) hasShortcuts() bool { return f.Actor != nil && f.Actor.HasInbox() }

// UnreadText is the count of unread notices as the pages show it, or "" for none.
func (f Frame) UnreadText() string {
	switch {
	case f.Unread == 0:
		return ""
	case f.Unread >= notices.MaxUnread:
		return ui.Number(notices.MaxUnread-1) + "+"
	}
	return ui.Number(f.Unread)
}

// SSOURL starts single sign-on, which then leads to next. With an environment, it asks for a sign-in that is strong enough for it.
// The URL is absolute, because the provider sends the browser back to the base URL, and the cookie has to be set there.
func (f Frame) SSOURL(next, environment string) string {
	query := url.Values{"next": {next}}
	if environment != "" {
		query.Set("environment", environment)
	}
	return f.BaseURL + paths.SSO + "?" + query.Encode()
}

type navItem struct{ label, path string }

func (f Frame) nav() []navItem {
	if !f.Actor.HasRole() {
		return nil
	}
	items := []navItem{{"Home", "/"}}
	if f.Actor.HasInbox() {
		items = append(items, navItem{"Inbox", cmp.Or(f.inbox, paths.Inbox)})
	}
	items = append(items, navItem{"Requests", "/requests"})
	if len(f.Actor.Teams) == 0 && !f.Actor.HasPlatformRole() { // They see the requests that ask them, and no resource.
		return items
	}
	items = append(items,
		navItem{"Resources", "/resources"},
		navItem{"Endpoints", "/teams"},
		navItem{"Capacity", "/ledger"},
	)
	if f.Actor.Oversees() {
		items = append(items,
			navItem{"Overview", "/overview"},
			navItem{"Operations", "/operations"},
			navItem{"People", "/people"},
			navItem{"Audit log", "/audit"},
		)
	}
	return items
}
