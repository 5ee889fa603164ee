// Package webhook receives the forge's deliveries. One that is authentic only asks for a look at the
// forge: nothing in its body is believed, so it needs no order and no check for doubles.
package webhook

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Path is the route.
const Path = "/webhook"

const maxBody = 1 << 20

// The settings that hold when the last delivery of each sort came.
const (
	accepted = "webhook_accepted"
	refused  = "webhook_refused"
)

// Receiver needs a Secret that is not empty.
type Receiver struct {
	API    hosted.API
	Secret string
	// Wake gets the number of the merge request that a delivery is about, or 0.
	Wake  func(number int)
	Store *store.Store
	Log   *slog.Logger
}

// Handler serves Path.
func (r *Receiver) Handler(g *httpguard.Guard) *echo.Echo {
	e := echo.New()
	e.POST(Path, func(c echo.Context) error {
		body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, maxBody))
		if err != nil {
			return c.String(http.StatusRequestEntityTooLarge, "A delivery may hold 1 MiB at most. Polling will find this change.\n")
		}
		number, authentic := r.API.Webhook(c.Request().Header, body, r.Secret)
		if authentic && r.Secret != "" {
			r.Wake(number)
			r.note(c.Request().Context(), accepted)
			return c.NoContent(http.StatusNoContent)
		}
		if err := g.AdmitAnonymous(c.Response(), c.Request()); err != nil {
			return c.String(http.StatusTooManyRequests, err.Error()+"\n")
		}
		r.note(c.Request().Context(), refused)
		return c.String(http.StatusUnauthorized, "This was not sent with the secret in SUTLER_WEBHOOK_SECRET.\n")
	})
	return e
}

func (r *Receiver) note(ctx context.Context, sort string) {
	if err := r.Store.SetSetting(ctx, sort, time.Now().UTC().Format(time.RFC3339Nano)); err != nil && ctx.Err() == nil {
		r.Log.WarnContext(ctx, "a delivery was not noted", "error", err)
	}
}

// History is when the last delivery of each sort came. A zero time means never.
type History struct{ Accepted, Refused time.Time }

// ReadHistory works beside a running server.
func ReadHistory(ctx context.Context, s *store.Store) (h History, err error) {
	for sort, at := range map[string]*time.Time{accepted: &h.Accepted, refused: &h.Refused} {
		text, readErr := s.InitSetting(ctx, sort, "")
		*at, _ = time.Parse(time.RFC3339Nano, text)
		err = errors.Join(err, readErr)
	}
	return h, err
}
