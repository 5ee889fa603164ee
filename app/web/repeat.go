package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/repeats"
	"github.com/sutler-portal/sutler/views/widgets"
)

// once calls do for a posted form, or returns the earlier outcome if this is the same form sent again. A post without the
// field of widgets.PostFields cannot be told from a new one, and always calls do.
func once[T any](s *server, c echo.Context, a access.Actor, do func(context.Context) (T, error)) (T, error) {
	r := c.Request()
	if r.PostForm.Get(widgets.ShownAtField) == "" {
		return do(r.Context())
	}
	return repeats.Once(r.Context(), s.portal.Repeats, a, r.URL.EscapedPath()+"?"+r.PostForm.Encode(), do)
}

// doOnce is once for an action that has no outcome but its success.
func doOnce(s *server, c echo.Context, a access.Actor, do func(context.Context) error) error {
	_, err := once(s, c, a, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) })
	return err
}
