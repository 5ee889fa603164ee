package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

// teams leads straight to the team of someone who sees only one.
func (s resourceHandlers) teams(c echo.Context, a access.Actor) error {
	teams, err := s.portal.Dashboard.Teams(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	if teams.Total == 1 && c.QueryParam("q") == "" {
		return redirect(c, paths.Team(teams.Items[0].Name))
	}
	return render(c, http.StatusOK, resourceviews.TeamsPage(s.frame(c), teams))
}

func (s resourceHandlers) team(c echo.Context, a access.Actor) error {
	team, err := s.portal.Dashboard.Team(c.Request().Context(), a, searchInTeam(c), numberIn(c, "page"))
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.TeamPage(s.frame(c), facets, team))
}

func (s resourceHandlers) endpoints(c echo.Context, a access.Actor) error {
	file, err := s.portal.Resources.Endpoints(c.Request().Context(), a, searchInTeam(c), c.QueryParam("format"))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}

// searchInTeam reads a list's filters, with the team of the URL's path.
func searchInTeam(c echo.Context) listing.Search {
	within := searchIn(c)
	within.Team = c.Param("team")
	return within
}
