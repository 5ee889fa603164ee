package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) secretRoutes(r router) {
	r.post(resourceRoute+"/secrets/:output/reveal", s.reveal)
	r.post(resourceRoute+"/rotate", s.rotate)
}

// reveal answers the post itself, so that no address leads to a secret. Each sending of the form is a reveal of its own.
func (s resourceHandlers) reveal(c echo.Context, a access.Actor) error {
	id := resourceID(c)
	output, err := s.portal.Secrets.Reveal(c.Request().Context(), a, id, c.Param("output"))
	if fault.Is(err, fault.KindForbidden) || fault.Is(err, fault.KindConflict) {
		return page.WithLinks(err, page.Link{Label: "Back to the resource", Path: paths.Resource(id)})
	}
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.RevealedPage(s.frame(c), id, output))
}

func (s resourceHandlers) rotate(c echo.Context, a access.Actor) error {
	return s.submit(c, a, requests.Submission{
		Action:   request.Update,
		Rotate:   true,
		Resource: resourceID(c),
		Answers:  forms.Typed{},
		Reason:   cmp.Or(strings.TrimSpace(c.FormValue("reason")), requests.RotationReason),
	})
}
