package requestviews

import (
	"net/url"
	"strconv"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
)

// InboxPlace is where in which view of the inbox a reviewer has opened a request. It travels in the request's URL, as
// the parameter "from", so that Next and the way back keep the filters. The zero InboxPlace is the top of the whole inbox.
type InboxPlace struct {
	// View has the inbox's filters, tab and order.
	View url.Values
	// At counts from 1.
	At int
}

// InboxPlaceOf reads a place from the inbox's own query, or from the one in "from".
func InboxPlaceOf(query url.Values) InboxPlace {
	place := InboxPlace{View: url.Values{}}
	for _, name := range []string{"q", "environment", "team", "kind", "show", "sort"} {
		if value := query.Get(name); value != "" {
			place.View.Set(name, value)
		}
	}
	place.At, _ = strconv.Atoi(query.Get("at")) // Anything else is no place.
	return place
}

// link is a page of the inbox with this view, and with these pairs of a name and a value.
func (p InboxPlace) link(path string, pairs ...string) string {
	return page.Location{Path: path, Query: p.View}.With(pairs...)
}

// InboxPath is the inbox with this view.
func (p InboxPlace) InboxPath() string { return p.link(paths.Inbox) }

// LowRiskPath is the page on which the low-risk requests of this view are approved together.
func (p InboxPlace) LowRiskPath() string { return p.link(paths.LowRisk, "show", "") }

// nextPath leads on from a request to the next one in this view.
func (p InboxPlace) nextPath(after request.ID) string {
	return p.link(paths.NextInInbox, "after", string(after), "at", strconv.Itoa(p.At))
}

// from is the value of that parameter. It is "" for a request that was not opened from the inbox.
func (p InboxPlace) from() string {
	if p.At <= 0 {
		return ""
	}
	query := url.Values{"at": {strconv.Itoa(p.At)}}
	for name := range p.View {
		query.Set(name, p.View.Get(name))
	}
	return query.Encode()
}

// keptIn adds the place to a path.
func (p InboxPlace) keptIn(path string) string {
	return page.Location{Path: path}.With("from", p.from())
}

// RequestPath is a request's page, as opened from this place.
func (p InboxPlace) RequestPath(id request.ID) string { return p.keptIn(paths.Request(id)) }
