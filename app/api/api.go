// Package api is the JSON API under /api/v1. It translates between JSON and the portal's services, which make every decision.
// Its exported types are the wire format: the OpenAPI document is generated from their names and tags, and Go clients import them.
package api

import (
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
	"github.com/sutler-portal/sutler/views/apiviews"
)

type server struct {
	api    huma.API
	portal *portal.Portal
	guard  *httpguard.Guard
	log    *slog.Logger
}

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

// Handler serves everything under /api/ but the reference page, whose content it returns.
func Handler(p *portal.Portal, g *httpguard.Guard, log *slog.Logger) (*echo.Echo, apiviews.Reference) {
	config := huma.DefaultConfig("Sutler", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "/api/openapi", "", "", nil
	config.Formats = formats()
	config.Transformers = []huma.Transformer{dropEchoedValues}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	e := echo.New()
	e.HTTPErrorHandler = routingProblem
	e.Use(middleware.Recover())
	s := &server{api: humaecho.NewV4(e, config), portal: p, guard: g, log: log}
	s.api.UseMiddleware(s.authenticate, s.followMove)
	s.requestRoutes()
	s.previewRoute()
	s.decisionRoutes()
	s.bundleRoutes()
	s.resourceRoutes()
	s.auditRoutes()
	s.detailRoute()
	s.catalogRoute()
	s.unclaimedRoutes()
	s.lifecycleRoutes()
	s.transferRoutes()
	s.ledgerRoutes()
	s.operationRoutes()
	s.setupRoutes()
	s.handWrittenRoutes()
	s.notificationRoutes()
	s.notificationTargetRoutes()
	s.accessRoutes()
	s.serviceAccountRoutes()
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
		s.refuse(ctx, err)
		return
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

// admit returns who is behind the call's token, if the rate limits let them in. Only bad tokens count against an address,
// so one broken script does not lock out its neighbours.
func (s *server) admit(c echo.Context) (access.Actor, error) {
	r := c.Request()
	actor, err := s.portal.Identity.TokenActor(r.Context(), bearerToken(r), s.guard.Address(r))
	if fault.Is(err, fault.KindUnauthenticated) {
		if tooMany := s.guard.AdmitAnonymous(c.Response(), r); tooMany != nil {
			return access.Actor{}, tooMany
		}
	}
	if err != nil {
		return access.Actor{}, err
	}
	return actor, s.guard.Admit(c.Response(), r, actor.ID)
}

// bearerToken returns "" if the call has none.
func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// handler answers a call for an actor. It may return a fault.
type handler[In, Out any] = func(context.Context, access.Actor, *In) (*Out, error)

// personal keeps a team's, a service account's and an applier's token from a handler that acts on the caller's own account.
func personal[In, Out any](handle handler[In, Out]) handler[In, Out] {
	return func(ctx context.Context, a access.Actor, in *In) (*Out, error) {
		if err := a.CheckPersonal(); err != nil {
			return nil, err
		}
		return handle(ctx, a, in)
	}
}

// route registers an operation.
func route[In, Out any](s *server, op huma.Operation, handle handler[In, Out]) {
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

// withStatus sets the HTTP status of an operation's success.
func withStatus(status int, op huma.Operation) huma.Operation {
	op.DefaultStatus = status
	return op
}

// withBody is an input or an output that has nothing but a body.
type withBody[T any] struct{ Body T }

// pageOutput is a page of a list.
type pageOutput[T any] struct {
	Link string `header:"Link" doc:"The URL of the next page, marked rel=next. It is left out on the last page."`
	Body []T
}

// orEmpty copies a list, so that an empty one is written as [] and not as null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
