package views

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/ui"
)

// A list of up to this many items is taken in at a glance, so it is shown unfolded and with no search.
const smallList = 10

// here is a list's own URL, which holds all that narrows it.
type here struct {
	path     string
	query    url.Values
	fragment string
}

func (f Frame) here() here {
	u, _ := url.Parse(f.Path) // It is the URL that was just asked for.
	return here{path: u.EscapedPath(), query: u.Query()}
}

// with returns the URL with these names set to these values, and without the blank ones. It starts
// from the first page, unless a page is among them.
func (h here) with(pairs ...string) string {
	query := url.Values{}
	for name := range h.query {
		if name != "page" && name != "after" {
			pairs = append([]string{name, h.query.Get(name)}, pairs...)
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Opaque: h.path, RawQuery: query.Encode(), Fragment: h.fragment}).String()
}

// chosen is a filter's value, as the portal reads it.
func (h here) chosen(name string) string { return request.CleanName(h.query.Get(name)) }

var filters = []string{"q", "environment", "team", "kind", "phase", "mine"}

// cleared is the URL without its filters, or "" if it has none.
func (h here) cleared() string {
	var blanks []string
	for _, name := range filters {
		blanks = append(blanks, name, "")
	}
	if without := h.with(blanks...); without != h.with() {
		return without
	}
	return ""
}

// tab leads to the list with one setting changed.
func (h here) tab(label, count, name, value string) ui.Tab {
	return ui.Tab{Label: label, Count: count, URL: h.with(name, value), Current: h.chosen(name) == value}
}

func (h here) pager(label string, p portal.Paging) templ.Component {
	return h.pagerBy("page", label, p)
}

func (h here) pagerBy(name, label string, p portal.Paging) templ.Component {
	link := func(label string, page int) ui.Link {
		if page < 1 || page > p.Pages() {
			return ui.Link{}
		}
		return ui.Link{Label: label, URL: h.with(name, strconv.Itoa(page))}
	}
	position := fmt.Sprintf("%s–%s of %s", number(p.Skipped()+1), number(min(p.Page*portal.PageSize, p.Total)), number(p.Total))
	return ui.Pager(label, link("Previous", p.Page-1), position, link("Next", p.Page+1))
}

// olderPager is for a list that grows at its top, and so is continued from an item.
func (h here) olderPager(next string) templ.Component {
	newest, older := ui.Link{Label: "Newest"}, ui.Link{Label: "Older"}
	if h.query.Get("after") != "" {
		newest.URL = h.with()
	}
	if next != "" {
		older.URL = h.with("after", next)
	}
	return ui.Pager("Pages", newest, "", older)
}

func options(all string, values []string) []ui.Option {
	list := []ui.Option{{Label: all}}
	for _, value := range values {
		list = append(list, ui.Option{Value: value, Label: value})
	}
	return list
}
