package web

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/ownership"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) unclaimed(c echo.Context, a access.Actor) error {
	search := searchIn(c)
	search.Target = "" // The page's forms do not carry that filter, and must not act on more than it shows.
	list, err := s.portal.Ownership.Unclaimed(c.Request().Context(), a, search, numberIn(c, "page"))
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	facets.Targets = nil // The environment and the kind say which map an entry is in.
	return render(c, http.StatusOK, resourceviews.UnclaimedPage(s.frame(c), facets, list))
}

func (s resourceHandlers) claim(c echo.Context, a access.Actor) error {
	entry := ownership.Entry{Environment: c.FormValue("environment"), Kind: c.FormValue("kind"), Key: c.FormValue("key")}
	return s.changeOwners(c, a, func(ctx context.Context) error {
		_, err := s.portal.Ownership.Assign(ctx, a, entry, c.FormValue("team"))
		return err
	})
}

func (s resourceHandlers) recoverOwners(c echo.Context, a access.Actor) error {
	return s.changeOwners(c, a, func(ctx context.Context) error {
		_, err := s.portal.Ownership.Recover(ctx, a, postedFilters(c))
		return err
	})
}

// release takes an entry back from its team.
func (s resourceHandlers) release(c echo.Context, a access.Actor) error {
	return s.changeOwners(c, a, func(ctx context.Context) error { return s.portal.Ownership.Release(ctx, a, resourceID(c)) })
}

// changeOwners does that once, and leads back to the list of unclaimed entries with its filters.
func (s resourceHandlers) changeOwners(c echo.Context, a access.Actor, change func(context.Context) error) error {
	filters := postedFilters(c)
	list := "/unclaimed?" + url.Values{"q": {filters.Text}, "environment": {filters.Environment}, "kind": {filters.Kind}}.Encode()
	err := doOnce(s.server, c, a, change)
	if err != nil && a.Oversees() {
		return page.WithLinks(err, page.Link{Label: "See the unclaimed entries", Path: list})
	}
	if err != nil {
		return err
	}
	return redirect(c, list)
}

// postedFilters are those of the list that a form was sent from.
func postedFilters(c echo.Context) listing.Search {
	return listing.Search{Text: c.FormValue("list_q"), Environment: c.FormValue("list_environment"), Kind: c.FormValue("list_kind")}
}
