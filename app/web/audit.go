package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/views/adminviews"
)

func (s adminHandlers) auditLog(c echo.Context, a access.Actor) error {
	query, err := auditQuery(c)
	if err != nil {
		return err
	}
	after, _ := strconv.ParseInt(c.QueryParam("after"), 10, 64) // Anything else starts from the newest.
	entries, err := s.portal.Admin.AuditLog(c.Request().Context(), a, query, after)
	if fault.Is(err, fault.KindInvalid) {
		return s.showWrongFilter(c, query, err)
	}
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, adminviews.AuditPage(s.frame(c), adminviews.Audit{AuditPage: entries, Query: query}))
}

func (s adminHandlers) exportAudit(c echo.Context, a access.Actor) error {
	query, err := auditQuery(c)
	if err != nil {
		return err
	}
	download, err := s.portal.Admin.ExportAudit(c.Request().Context(), a, query, c.QueryParam("format"))
	if fault.Is(err, fault.KindInvalid) {
		return s.showWrongFilter(c, query, err)
	}
	if err != nil {
		return err
	}
	httpguard.SendFile(c.Response(), download.Name, download.ContentType, download.Write, s.log)
	return nil
}

// showWrongFilter shows the filters as they were typed, with what is wrong with them.
func (s adminHandlers) showWrongFilter(c echo.Context, query audit.Query, cause error) error {
	v := adminviews.Audit{Query: query, Problems: problemsOf(cause)}
	return render(c, http.StatusUnprocessableEntity, adminviews.AuditPage(s.frame(c), v))
}

func auditQuery(c echo.Context) (q audit.Query, err error) {
	err = new(echo.DefaultBinder).BindQueryParams(c, &q)
	return q, err
}
