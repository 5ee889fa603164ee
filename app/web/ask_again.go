package web

import (
	"crypto/rand"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/views/formviews"
	"github.com/sutler-portal/sutler/views/paths"
)

// askAgain shows an ordinary form, filled in from a request that was rejected or cancelled. It posts to that form's own path.
func (s formHandlers) askAgain(c echo.Context, a access.Actor) error {
	submission, typed, err := s.portal.Requests.AskAgain(c.Request().Context(), a, requestID(c))
	if err != nil {
		return err
	}
	offer, err := s.portal.Offers.Offer(a)
	if err != nil {
		return err
	}
	id := submission.Resource
	v := formviews.Form{Submission: submission, Typed: typed, DroppedSecrets: submission.SecretFields, Nonce: rand.Text()}
	switch submission.Action {
	case request.Create:
		v.URL = "/new/" + id.Kind
	case request.Import:
		v.URL = "/import/" + id.Kind
	default:
		v.URL = paths.Resource(id) + "/change"
	}
	if kind := slices.IndexFunc(offer.Kinds, func(k offers.KindOffer) bool { return k.Name == id.Kind }); kind >= 0 {
		v.Places = offer.Kinds[kind].Places
	}
	if err := s.preview(c, a, &v); err != nil {
		return err
	}
	return s.reshape(c, a, v, "")
}
