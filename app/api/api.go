// Package api is the JSON API under /api/v1. It translates; package portal decides.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

type server struct {
	api    huma.API
	portal *portal.Portal
	gate   *httpguard.Guard
	log    *slog.Logger
}

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

// Handler serves everything under /api/ but the reference page, whose content it returns.
func Handler(p *portal.Portal, g *httpguard.Guard, log *slog.Logger) (*echo.Echo, views.Reference) {
	config := huma.DefaultConfig("Sutler", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "/api/openapi", "", "", nil
	config.Formats = formats()
	config.Transformers = []huma.Transformer{dropEchoedValues}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	e := echo.New()
	e.HTTPErrorHandler = routingProblem
	e.Use(middleware.Recover())
	s := &server{api: humaecho.NewV4(e, config), portal: p, gate: g, log: log}
	s.api.UseMiddleware(s.authenticate)
	s.requestRoutes()
	s.decisionRoutes()
	s.resourceRoutes()
	s.auditRoutes()
	s.detailRoute()
	s.catalogRoute()
	s.unclaimedRoutes()
	s.lifeRoutes()
	s.ledgerRoutes()
	s.operationRoutes()
	s.applierRoutes()
	return e, reference(s.api.OpenAPI())
}

type actorKey struct{}

func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	actor, err := s.admit(humaecho.UnwrapV4(ctx))
	if err != nil {
		if fault.Is(err, fault.KindUnauthenticated) {
			ctx.SetHeader("WWW-Authenticate", "Bearer")
		}
		problem := s.problem(ctx.Context(), ctx.Method(), err)
		_ = huma.WriteErr(s.api, ctx, problem.Status, problem.Detail) // The caller has gone if this fails.
		return
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

// admit counts only bad tokens against an address, so one broken script does not lock out its neighbours.
func (s *server) admit(c echo.Context) (access.Actor, error) {
	r := c.Request()
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	actor, err := s.portal.TokenActor(r.Context(), strings.TrimSpace(token), s.gate.Address(r))
	switch {
	case err == nil:
		err = s.gate.Admit(c.Response(), r, actor.ID)
	case fault.Is(err, fault.KindUnauthenticated):
		err = cmp.Or(s.gate.AdmitAnonymous(c.Response(), r), err)
	}
	return actor, err
}

// route registers an operation whose handler gets the actor and may return a fault.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, access.Actor, *In) (*Out, error)) {
	op.Path = Prefix + op.Path
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		actor, _ := ctx.Value(actorKey{}).(access.Actor) // Without one, the zero Actor may do nothing.
		out, err := handle(ctx, actor, in)
		if err != nil {
			return nil, s.problem(ctx, op.Method, err)
		}
		return out, nil
	})
}

func get(id, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}
}

func post(id, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: http.MethodPost, Path: path, Summary: summary}
}

func answering(status int, op huma.Operation) huma.Operation {
	op.DefaultStatus = status
	return op
}
