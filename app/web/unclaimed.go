package web

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/ownership"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) unclaimed(c echo.Context, a access.Actor) error {
	list, err := s.portal.Ownership.Unclaimed(c.Request().Context(), a, searchIn(c), numberIn(c, "page"))
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.UnclaimedPage(s.frame(c), facets, list))
}

func (s resourceHandlers) claim(c echo.Context, a access.Actor) error {
	entry := ownership.Entry{Environment: c.FormValue("environment"), Kind: c.FormValue("kind"), Key: c.FormValue("key")}
	if _, err := s.portal.Ownership.Assign(c.Request().Context(), a, entry, c.FormValue("team")); err != nil {
		return err
	}
	return backToUnclaimed(c)
}

func (s resourceHandlers) recoverOwners(c echo.Context, a access.Actor) error {
	if _, err := s.portal.Ownership.Recover(c.Request().Context(), a, postedFilters(c)); err != nil {
		return err
	}
	return backToUnclaimed(c)
}

// release takes an entry back from its team.
func (s resourceHandlers) release(c echo.Context, a access.Actor) error {
	if err := s.portal.Ownership.Release(c.Request().Context(), a, resourceID(c)); err != nil {
		return err
	}
	return backToUnclaimed(c)
}

// postedFilters are those of the list that a form was sent from.
func postedFilters(c echo.Context) listing.Search {
	return listing.Search{Text: c.FormValue("list_q"), Environment: c.FormValue("list_environment"), Kind: c.FormValue("list_kind")}
}

func backToUnclaimed(c echo.Context) error {
	filters := postedFilters(c)
	query := url.Values{"q": {filters.Text}, "environment": {filters.Environment}, "kind": {filters.Kind}}
	return redirect(c, "/unclaimed?"+query.Encode())
}
