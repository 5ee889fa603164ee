package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// problem turns an error into an RFC 9457 problem, and logs it if it is internal.
func (s *server) problem(ctx context.Context, method string, err error) *huma.ErrorModel {
	f := fault.From(err)
	if f.Kind == fault.KindInternal && ctx.Err() == nil {
		s.log.ErrorContext(ctx, "API call failed", "error", err)
	}
	model := &huma.ErrorModel{Status: f.Status(), Title: http.StatusText(f.Status()), Detail: f.Message}
	in := "body"
	if method == http.MethodGet {
		in = "query"
	}
	for _, p := range f.Problems {
		model.Errors = append(model.Errors, &huma.ErrorDetail{Location: locationOf(in, p), Message: p.Message})
	}
	return model
}

// locationOf names the field that a problem is about. in is the part of the call that has it: body or query.
func locationOf(in string, p fault.Problem) string {
	if p.InValues {
		return "body.values." + p.Field + p.Part
	}
	return strings.TrimSuffix(in+"."+p.Field, ".")
}

// dropEchoedValues keeps huma from quoting a refused body back, since it may hold a secret that
// would then end up in the caller's CI log.
func dropEchoedValues(_ huma.Context, _ string, v any) (any, error) {
	if model, ok := v.(*huma.ErrorModel); ok {
		for _, detail := range model.Errors {
			detail.Value = nil
		}
	}
	return v, nil
}

// routingProblem answers a call that reached no operation, or whose handler panicked.
func routingProblem(err error, c echo.Context) {
	status := http.StatusInternalServerError
	if e, ok := errors.AsType[*echo.HTTPError](err); ok {
		status = e.Code
	}
	detail := "The API has no route with this method and path. The page /api/docs lists the routes."
	if status >= http.StatusInternalServerError {
		detail = fault.From(err).Message
	}
	c.Response().Header().Set(echo.HeaderContentType, "application/problem+json")
	_ = c.JSON(status, huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail})
}
