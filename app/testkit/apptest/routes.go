package apptest

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/server"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/app/web/webhook"
	"github.com/sutler-portal/sutler/views/demoviews"
)

// Routes lists the routes of a server that has every way to sign in, and a webhook.
func Routes(t *testing.T) []string {
	g, err := httpguard.New(httpguard.Settings{}, "")
	Must(t, err)
	demo := web.Extension{SignInPath: demoviews.SignInPath, Identify: func(*http.Request) (access.User, error) { return access.User{}, nil }}
	withSSO := &portal.Portal{SSO: &oidc.Provider{}}
	_, routes := server.Routes(withSSO, g, demo, &webhook.Receiver{}, &server.Probes{}, slog.New(slog.DiscardHandler))
	return routes
}
