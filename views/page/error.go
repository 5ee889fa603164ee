package page

import (
	"cmp"
	"net/http"
)

var errorTitles = map[int]string{
	http.StatusUnauthorized:          "You are not signed in",
	http.StatusForbidden:             "You cannot do that here",
	http.StatusNotFound:              "Nothing here",
	http.StatusConflict:              "That does not work just now",
	http.StatusRequestEntityTooLarge: "That is too much",
	http.StatusUnprocessableEntity:   "Check what you typed",
	http.StatusTooManyRequests:       "Too fast",
	http.StatusInternalServerError:   "Something went wrong",
	http.StatusServiceUnavailable:    "Sutler cannot answer just now",
}

func errorTitle(status int) string { return cmp.Or(errorTitles[status], http.StatusText(status)) }
