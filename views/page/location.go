package page

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/views/ui"
)

// Location is a list's own URL, whose query holds all that narrows the list. Its tabs and pagers are links to variants of it.
type Location struct {
	Path     string
	Query    url.Values
	Fragment string
}

// Location returns the URL of the page that is being rendered.
func (f Frame) Location() Location {
	u, _ := url.Parse(f.Path) // It is the URL that was just asked for.
	return Location{Path: u.EscapedPath(), Query: u.Query()}
}

// With takes pairs of a name and a value. It returns the URL with these set, and without the blank ones. It starts
// from the first page, unless a page is among them.
func (l Location) With(pairs ...string) string {
	query := url.Values{}
	set := func(name, value string) {
		if value == "" {
			query.Del(name)
		} else {
			query.Set(name, value)
		}
	}
	for name := range l.Query {
		if name != "page" && name != "after" {
			set(name, l.Query.Get(name))
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		set(pair[0], pair[1])
	}
	return (&url.URL{Opaque: l.Path, RawQuery: query.Encode(), Fragment: l.Fragment}).String()
}

// Chosen is a filter's value, as the portal reads it.
func (l Location) Chosen(name string) string { return request.CleanName(l.Query.Get(name)) }

var filters = []string{"q", "environment", "target", "team", "kind", "phase", "mine"}

// Cleared is the URL without its filters, or "" if it has none.
func (l Location) Cleared() string {
	var blanks []string
	for _, name := range filters {
		blanks = append(blanks, name, "")
	}
	if without := l.With(blanks...); without != l.With() {
		return without
	}
	return ""
}

// Tab leads to the list with one setting changed.
func (l Location) Tab(label, count, name, value string) ui.Tab {
	return ui.Tab{Label: label, Count: count, URL: l.With(name, value), Current: l.Chosen(name) == value}
}

// Pager leads to the previous and the next page of a list.
func (l Location) Pager(label string, p listing.Paging) templ.Component {
	return l.PagerBy("page", label, p)
}

// PagerBy is a Pager for a list whose page number is in the parameter of that name.
func (l Location) PagerBy(name, label string, p listing.Paging) templ.Component {
	link := func(label string, page int) ui.Link {
		if page < 1 || page > p.Pages() {
			return ui.Link{}
		}
		return ui.Link{Label: label, URL: l.With(name, strconv.Itoa(page))}
	}
	first, last := p.Skipped()+1, min(p.Page*listing.PageSize, p.Total)
	position := fmt.Sprintf("%s–%s of %s", ui.Number(first), ui.Number(last), ui.Number(p.Total))
	return ui.Pager(label, link("Previous", p.Page-1), position, link("Next", p.Page+1))
}

// OlderPager is for a list that grows at its top, and so is continued from an item.
func (l Location) OlderPager(next string) templ.Component {
	newest, older := ui.Link{Label: "Newest"}, ui.Link{Label: "Older"}
	if l.Query.Get("after") != "" {
		newest.URL = l.With()
	}
	if next != "" {
		older.URL = l.With("after", next)
	}
	return ui.Pager("Pages", newest, "", older)
}
