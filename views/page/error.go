package page

import (
	"cmp"
	"errors"
	"net/http"
)

var errorTitles = map[int]string{
	http.StatusUnauthorized:          "You are not signed in",
	http.StatusForbidden:             "You are not allowed to do that",
	http.StatusNotFound:              "Nothing was found here",
	http.StatusConflict:              "That is not possible right now",
	http.StatusRequestEntityTooLarge: "The form is too large",
	http.StatusUnprocessableEntity:   "Check what you typed",
	http.StatusTooManyRequests:       "Wait a moment",
	http.StatusInternalServerError:   "Something went wrong",
	http.StatusServiceUnavailable:    "Sutler cannot answer right now",
}

func errorTitle(status int) string { return cmp.Or(errorTitles[status], http.StatusText(status)) }

// Link is a way on from an error page.
type Link struct{ Label, Path string }

type linkedError struct {
	error
	links []Link
}

func (e linkedError) Unwrap() error { return e.error }

// WithLinks returns err, whose page then offers these links first.
func WithLinks(err error, links ...Link) error { return linkedError{err, links} }

// LinksOf returns the links that WithLinks has added to err.
func LinksOf(err error) []Link {
	linked, _ := errors.AsType[linkedError](err)
	return linked.links
}
