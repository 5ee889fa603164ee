package web

import (
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

func resourceID(c echo.Context) request.ResourceID {
	return request.ResourceID{Environment: c.Param("env"), Team: c.Param("team"), Kind: c.Param("kind"), Name: c.Param("name")}
}

func (s *server) teams(c echo.Context, a access.Actor) error {
	teams, err := s.portal.Teams(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	if teams.Total == 1 && c.QueryParam("q") == "" {
		return c.Redirect(http.StatusSeeOther, "/teams/"+teams.Items[0].Name)
	}
	return render(c, http.StatusOK, views.Teams(s.frame(c), teams))
}

func inTeam(c echo.Context) portal.Search {
	within := search(c)
	within.Team = c.Param("team")
	return within
}

func (s *server) team(c echo.Context, a access.Actor) error {
	team, err := s.portal.Team(c.Request().Context(), a, inTeam(c), numberIn(c, "page"))
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Team(f, facets, team) })
}

func (s *server) endpoints(c echo.Context, a access.Actor) error {
	file, err := s.portal.Endpoints(c.Request().Context(), a, inTeam(c), c.QueryParam("format"))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}

func (s *server) resource(c echo.Context, a access.Actor) error {
	return s.showResource(c, a, http.StatusOK, views.Refusal{})
}

func (s *server) showResource(c echo.Context, a access.Actor, status int, refused views.Refusal) error {
	detail, err := s.portal.Resource(c.Request().Context(), a, resourceID(c))
	if fault.Is(err, fault.KindNotFound) {
		if past, pastErr := s.portal.History(c.Request().Context(), a, resourceID(c), ""); pastErr == nil && len(past.Items) > 0 && past.Items[0].Closed != nil {
			return render(c, http.StatusNotFound, views.History(s.frame(c), past))
		}
	}
	if err != nil {
		return err
	}
	return render(c, status, views.Resource(s.frame(c), detail, refused))
}

func (s *server) sync(c echo.Context, a access.Actor) error {
	r, err := s.portal.Submit(c.Request().Context(), a, portal.Wish{
		Action: request.Sync, Resource: resourceID(c), Answers: catalog.Typed{}, Reason: "Apply what the platform repo holds.",
	})
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
}

// end asks to delete the resource, or to stop managing it.
func (s *server) end(action request.Action) handler {
	return func(c echo.Context, a access.Actor) error {
		wish := portal.Wish{
			Action: action, Resource: resourceID(c), Answers: catalog.Typed{}, Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket"), Confirm: c.FormValue("confirm"),
		}
		r, err := s.portal.Submit(c.Request().Context(), a, wish)
		switch {
		case mendable(err):
			return s.showResource(c, a, fault.From(err).Status(), views.Refusal{Verb: string(action), Message: messageOf(err), Reason: wish.Reason, Ticket: wish.Ticket})
		case err != nil:
			return err
		}
		return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
	}
}

// mendable reports an error that the form which led to it should be shown again for.
func mendable(err error) bool {
	return fault.Is(err, fault.KindInvalid) || fault.Is(err, fault.KindConflict)
}

func messageOf(err error) string {
	var messages []string
	for _, p := range problemsOf(err) {
		messages = append(messages, p.Message)
	}
	return strings.Join(messages, " ")
}

func (s *server) refresh(c echo.Context, a access.Actor) error {
	if err := s.portal.Refresh(c.Request().Context(), a, resourceID(c)); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, strings.TrimSuffix(c.Request().URL.EscapedPath(), "/refresh"))
}

func (s *server) history(c echo.Context, a access.Actor) error {
	history, err := s.portal.History(c.Request().Context(), a, resourceID(c), request.ID(c.QueryParam("after")))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.History(s.frame(c), history))
}

func (s *server) attention(c echo.Context, a access.Actor) error {
	list, err := s.portal.Attention(c.Request().Context(), a, search(c), numberIn(c, "page"))
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Attention(f, facets, list) })
}

func (s *server) syncAll(c echo.Context, a access.Actor) error {
	within := portal.Search{Text: c.FormValue("q"), Environment: c.FormValue("environment"), Team: c.FormValue("team"), Kind: c.FormValue("kind")}
	opened, refused, err := s.portal.SyncAll(c.Request().Context(), a, within)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Rollout(s.frame(c), opened, refused))
}
