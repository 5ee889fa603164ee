package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/paths"
)

// followMove answers a call to a resource's former address. A read is led to the new address, by a redirect that nobody keeps,
// since the resource can move back. A write is refused.
func (s *server) followMove(ctx huma.Context, next func(huma.Context)) {
	if !strings.HasPrefix(ctx.Operation().Path, Prefix+resourcePath) {
		next(ctx)
		return
	}
	actor, _ := ctx.Context().Value(actorKey{}).(access.Actor) // Without one, the zero Actor sees nothing.
	former := request.ResourceID{Environment: ctx.Param("env"), Team: ctx.Param("team"), Kind: ctx.Param("kind"), Name: ctx.Param("name")}
	now, err := s.portal.Resources.MovedTo(ctx.Context(), actor, former)
	switch {
	case err != nil:
		s.refuse(ctx, err)
	case !now.Valid():
		next(ctx)
	case ctx.Method() != http.MethodGet:
		s.refuse(ctx, resources.ErrMoved(now))
	default:
		ctx.SetHeader("Cache-Control", "no-store")
		ctx.SetHeader("Location", s.guard.BaseURL+Prefix+paths.Moved(new(ctx.URL()), now))
		_ = huma.WriteErr(s.api, ctx, http.StatusTemporaryRedirect, "This resource has been transferred. Its address is now "+now.String()+".")
	}
}

// refuse answers with an error, from outside any handler.
func (s *server) refuse(ctx huma.Context, err error) {
	problem := s.problem(ctx.Context(), ctx.Method(), err)
	_ = huma.WriteErr(s.api, ctx, problem.Status, problem.Detail) // The caller has gone if this fails.
}
