package maintenance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/web"
)

// SignInLink returns a one-time link that signs in an admin. It works beside a running server.
func SignInLink(ctx context.Context, s installation.Settings, log *slog.Logger) (link string, err error) {
	in, err := installation.Attach(ctx, s, log)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	base, err := os.ReadFile(s.BaseURLFile())
	if err != nil {
		return "", fmt.Errorf("the portal's address is not known yet, so start the server first: %w", err)
	}
	secret, err := identity.MakeLink(ctx, in.Store, hostAct())
	return strings.TrimSpace(string(base)) + web.LinkPath + "?code=" + secret, err
}
