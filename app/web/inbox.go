package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
)

// inboxQueryIn reads the inbox's filters, tab and order.
func inboxQueryIn(c echo.Context) requests.InboxQuery {
	query := requests.InboxQuery{
		Search: searchIn(c),
		Tray:   requests.Tray(choiceIn(c, "show")),
		ByAge:  choiceIn(c, "sort") == "age",
		Page:   numberIn(c, "page"),
	}
	if query.Tray != requests.TrayOthers && query.Tray != requests.TrayStuck {
		query.Tray = requests.TrayYours
	}
	return query
}

// inboxPlaceIn reads from where in the inbox a request was opened.
func inboxPlaceIn(c echo.Context) requestviews.InboxPlace {
	from, _ := url.ParseQuery(c.QueryParam("from")) // What cannot be read is left out.
	return requestviews.InboxPlaceOf(from)
}

func (s requestHandlers) inbox(c echo.Context, a access.Actor) error {
	query := inboxQueryIn(c)
	inbox, err := s.portal.Requests.Inbox(c.Request().Context(), a, query)
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	f := s.frame(c)
	v := requestviews.Inbox{Inbox: inbox, Tray: query.Tray, Place: requestviews.InboxPlaceOf(c.QueryParams())}
	return renderLive(c, f, "inbox", requestviews.InboxTrays(f, v), func(live templ.Component) templ.Component {
		return requestviews.InboxPage(f, facets, v, live)
	})
}

// nextInInbox leads to the request that follows another in the inbox, or back to the inbox after the last.
func (s requestHandlers) nextInInbox(c echo.Context, a access.Actor) error {
	place := requestviews.InboxPlaceOf(c.QueryParams())
	next, at, err := s.portal.Requests.NextInInbox(c.Request().Context(), a, inboxQueryIn(c), request.ID(c.QueryParam("after")), place.At)
	if err != nil {
		return err
	}
	if next == "" {
		return redirect(c, place.InboxPath())
	}
	place.At = at
	return redirect(c, place.RequestPath(next))
}

func (s requestHandlers) lowRisk(c echo.Context, a access.Actor) error {
	var approved []request.ID
	for id := range strings.FieldsSeq(c.QueryParam("approved")) {
		approved = append(approved, request.ID(id))
	}
	return s.showLowRisk(c, a, http.StatusOK, approved, requestviews.LowRisk{})
}

// approveLowRisk reads each ticked box as a request's ID and the seal that was shown for it.
func (s requestHandlers) approveLowRisk(c echo.Context, a access.Actor) error {
	var picks []requests.Pick
	var approved []request.ID
	for _, value := range c.Request().PostForm["pick"] {
		id, seal, _ := strings.Cut(value, " ")
		picks = append(picks, requests.Pick{ID: request.ID(id), Seal: seal})
		approved = append(approved, request.ID(id))
	}
	skipped, err := s.portal.Requests.ApproveLowRisk(c.Request().Context(), a, picks)
	if correctable(err) {
		return s.showLowRisk(c, a, http.StatusUnprocessableEntity, nil, requestviews.LowRisk{Problem: messageOf(err)})
	}
	if err != nil {
		return err
	}
	if len(skipped) == 0 {
		return redirect(c, requestviews.InboxPlaceOf(c.QueryParams()).ApprovedPath(approved))
	}
	approved = slices.DeleteFunc(approved, func(id request.ID) bool {
		return slices.ContainsFunc(skipped, func(s requests.Skipped) bool { return s.ID == id })
	})
	return s.showLowRisk(c, a, http.StatusConflict, approved, requestviews.LowRisk{Skipped: skipped})
}

// showLowRisk adds to v what still waits, and those of approved that the actor has indeed approved.
func (s requestHandlers) showLowRisk(c echo.Context, a access.Actor, status int, approved []request.ID, v requestviews.LowRisk) error {
	ctx := c.Request().Context()
	list, err := s.portal.Requests.LowRisk(ctx, a, inboxQueryIn(c))
	if err != nil {
		return err
	}
	v.Approved, err = s.portal.Requests.ApprovedAmong(ctx, a, approved)
	if err != nil {
		return err
	}
	v.Place, v.Others = requestviews.InboxPlaceOf(c.QueryParams()), list.Others
	v.Requests = convert(list.Requests, func(d requests.Detail) requestviews.Detail {
		return requestviews.Detail{RequestPage: requests.RequestPage{Detail: d}, Freeze: freezeView(d.Freeze)}
	})
	return render(c, status, requestviews.LowRiskPage(s.frame(c), v))
}
