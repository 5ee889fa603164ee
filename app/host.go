package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
)

// hostAct names whoever runs a command on the server's host, as far as the host knows.
func hostAct() request.Act {
	name := "uid " + strconv.Itoa(os.Getuid())
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	return request.Act{By: request.Person{Name: cmp.Or(os.Getenv("SUDO_USER"), name) + " on the host"}, At: time.Now(), Origin: request.Origin{Via: "host"}}
}

// baseURLFile holds the base URL that the server last ran with.
func (s Settings) baseURLFile() string { return filepath.Join(s.Data, "base.url") }

// SignInLink returns a one-time link that signs in an admin. It works beside a running server.
func SignInLink(ctx context.Context, s Settings, log *slog.Logger) (link string, err error) {
	in, err := open(ctx, s, log)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, in.store.Close()) }()
	base, err := os.ReadFile(s.baseURLFile())
	if err != nil {
		return "", fmt.Errorf("start the server first: %w", err)
	}
	secret, err := (&portal.Portal{Store: in.store}).MakeLink(ctx, hostAct())
	return strings.TrimSpace(string(base)) + web.LinkPath + "?code=" + secret, err
}
