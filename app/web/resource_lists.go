package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) list(c echo.Context, a access.Actor) error {
	list, err := s.portal.Resources.List(c.Request().Context(), a, searchIn(c), numberIn(c, "page"))
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.ListPage(s.frame(c), facets, convertPage(list, resourceRowView)))
}

func (s resourceHandlers) attention(c echo.Context, a access.Actor) error {
	list, err := s.portal.Resources.Attention(c.Request().Context(), a, searchIn(c), numberIn(c, "page"))
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.AttentionPage(s.frame(c), facets, attentionView(list)))
}

func (s resourceHandlers) syncAll(c echo.Context, a access.Actor) error {
	within := listing.Search{
		Text:        c.FormValue("q"),
		Environment: c.FormValue("environment"),
		Team:        c.FormValue("team"),
		Kind:        c.FormValue("kind"),
	}
	opened, refused, err := s.portal.Requests.SyncAll(c.Request().Context(), a, within)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.RolloutPage(s.frame(c), opened, refused))
}

func attentionView(list resources.Attention) resourceviews.Attention {
	return resourceviews.Attention{Paged: convertPage(list.Paged, resourceRowView), Rollouts: list.Rollouts}
}
