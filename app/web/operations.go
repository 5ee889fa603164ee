package web

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/adminviews"
)

func (s adminHandlers) operations(c echo.Context, a access.Actor) error {
	return s.showOperations(c, a, http.StatusOK, admin.FreezeForm{Covers: c.QueryParam("covers")}, nil)
}

// showOperations fills the form for a new freeze with typed, and shows the problems there.
func (s adminHandlers) showOperations(c echo.Context, a access.Actor, status int, typed admin.FreezeForm, problems []fault.Problem) error {
	operations, err := s.portal.Admin.Operations(c.Request().Context(), a)
	if err != nil {
		return err
	}
	f := s.frame(c)
	v := operationsView(operations, f.Now)
	v.Typed, v.Problems = typed, problems
	return render(c, status, adminviews.OperationsPage(f, v))
}

func (s adminHandlers) freeze(c echo.Context, a access.Actor) error {
	typed := admin.FreezeForm{Covers: c.FormValue("covers"), Reason: c.FormValue("reason"), Until: c.FormValue("until")}
	err := doOnce(s.server, c, a, func(ctx context.Context) error {
		_, err := s.portal.Admin.FreezeFromPage(ctx, a, typed)
		return err
	})
	if correctable(err) {
		return s.showOperations(c, a, fault.From(err).Status(), typed, problemsOf(err))
	}
	if err != nil {
		return err
	}
	return redirect(c, "/operations")
}

// liftFreeze takes a freeze that has gone already for lifted. The page then lists those that remain.
func (s adminHandlers) liftFreeze(c echo.Context, a access.Actor) error {
	err := s.portal.Admin.LiftFreeze(c.Request().Context(), a, c.Param("freeze"))
	if err != nil && !fault.Is(err, fault.KindNotFound) {
		return err
	}
	return redirect(c, "/operations")
}

func operationsView(operations admin.Operations, now time.Time) adminviews.Operations {
	v := adminviews.Operations{Repo: operations.Repo, Frozen: operations.Frozen, Lanes: operations.Lanes, Freezable: operations.Freezable}
	for _, f := range operations.Freezes {
		v.Freezes = append(v.Freezes, adminviews.Freeze{ID: f.ID, Covers: f.Covers(), By: f.Made.By.Name, Reason: f.Reason, Until: f.Until})
	}
	for _, lock := range operations.Locks {
		v.Locks = append(v.Locks, adminviews.Lock{Root: lock.Root, Request: lock.Request, Since: lock.Since, Live: lock.Live})
	}
	for _, node := range operations.Nodes {
		v.Nodes = append(v.Nodes, adminviews.Node{
			Host:         node.Host,
			Version:      node.Version,
			Web:          node.Web,
			Works:        node.Works,
			Environments: node.Environments,
			Seen:         node.Seen,
			Heard:        node.Alive(now),
			Leaving:      node.Leaving,
		})
	}
	return v
}
