package web

import (
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

func requestID(c echo.Context) request.ID { return request.ID(c.Param("id")) }

func resourceID(c echo.Context) request.ResourceID {
	return request.ResourceID{Environment: c.Param("env"), Team: c.Param("team"), Kind: c.Param("kind"), Name: c.Param("name")}
}

// searchIn reads the filters that lists have in common.
func searchIn(c echo.Context) listing.Search {
	return listing.Search{
		Text:        c.QueryParam("q"),
		Environment: c.QueryParam("environment"),
		Target:      c.QueryParam("target"),
		Team:        c.QueryParam("team"),
		Kind:        c.QueryParam("kind"),
	}
}

// numberIn reads a query parameter. It is 0 for anything but a number, which a list takes for its first page.
func numberIn(c echo.Context, name string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(c.QueryParam(name)))
	return n
}

// choiceIn reads a query parameter that names one of a few choices.
func choiceIn(c echo.Context, name string) string { return request.CleanName(c.QueryParam(name)) }

// fromHTMX reports whether a page's script made the call, and so wants a part of a page.
func fromHTMX(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }
