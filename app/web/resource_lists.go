package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/page"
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
	v := attentionView(list)
	v.Overdrawn, err = s.portal.Resources.OverdrawnPools(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.AttentionPage(s.frame(c), facets, v))
}

// rollout is what came of asking to sync all of a kind.
type rollout struct {
	Opened  []request.ID
	Refused []string
}

func (s resourceHandlers) syncAll(c echo.Context, a access.Actor) error {
	within := listing.Search{
		Text:        c.FormValue("q"),
		Environment: c.FormValue("environment"),
		Target:      c.FormValue("target"),
		Team:        c.FormValue("team"),
		Kind:        c.FormValue("kind"),
	}
	done, err := once(s.server, c, a, func(ctx context.Context) (rollout, error) {
		opened, refused, err := s.portal.Requests.SyncAll(ctx, a, within)
		return rollout{Opened: convert(opened, func(r request.Request) request.ID { return r.ID }), Refused: refused}, err
	})
	if err != nil {
		return page.WithLinks(err, page.Link{Label: "Back to the list", Path: "/attention"})
	}
	opened := make([]request.Request, len(done.Opened))
	for i, id := range done.Opened {
		opened[i], err = s.portal.Requests.Get(c.Request().Context(), a, id)
		if err != nil {
			return err
		}
	}
	return render(c, http.StatusOK, resourceviews.RolloutPage(s.frame(c), opened, done.Refused))
}

func attentionView(list resources.Attention) resourceviews.Attention {
	return resourceviews.Attention{Paged: convertPage(list.Paged, resourceRowView), Rollouts: list.Rollouts, GoneTeams: list.GoneTeams}
}
