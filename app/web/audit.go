package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/views"
)

func auditQuery(c echo.Context) (q audit.Query, err error) {
	err = new(echo.DefaultBinder).BindQueryParams(c, &q)
	return q, err
}

func (s *server) auditLog(c echo.Context, a access.Actor) error {
	query, err := auditQuery(c)
	if err != nil {
		return err
	}
	after, _ := strconv.ParseInt(c.QueryParam("after"), 10, 64) // Anything else starts from the newest.
	v, status := views.Audit{Query: query}, http.StatusOK
	if v.AuditPage, err = s.portal.AuditLog(c.Request().Context(), a, query, after); fault.Is(err, fault.KindInvalid) {
		v.Problems, status = problemsOf(err), http.StatusUnprocessableEntity
	} else if err != nil {
		return err
	}
	return render(c, status, views.AuditPage(s.frame(c), v))
}

func (s *server) exportAudit(c echo.Context, a access.Actor) error {
	query, err := auditQuery(c)
	if err != nil {
		return err
	}
	download, err := s.portal.ExportAudit(c.Request().Context(), a, query, c.QueryParam("format"))
	if err != nil {
		return err
	}
	httpguard.Send(c.Response(), download.Name, download.ContentType, download.Write, s.log)
	return nil
}
