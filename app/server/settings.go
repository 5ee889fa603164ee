package server

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/monitor/drift"
	"github.com/sutler-portal/sutler/app/portal/identity"
)

// Settings are the settings of a running portal.
type Settings struct {
	installation.Settings `embed:""`
	Listen                string `env:"SUTLER_LISTEN" default:"127.0.0.1:8080" help:"Address to listen on."`
	BaseURL               string `env:"SUTLER_BASE_URL" placeholder:"URL" help:"The portal's URL as people reach it. The default, on loopback only, is the listen address."`
	Repo                  string `env:"SUTLER_REPO" placeholder:"PATH" type:"path" help:"On the first start, fill the embedded forge from a copy of this git repo's HEAD."`
	Workers               int    `env:"SUTLER_WORKERS" default:"4" help:"How many plans run at once, and likewise applies."`

	MetricsToken string `env:"SUTLER_METRICS_TOKEN" placeholder:"TOKEN" help:"Have /metrics ask for this bearer token."`
	LogDays      int    `env:"SUTLER_LOG_DAYS" default:"90" help:"How many days the engine's logs are kept after a request closes. 0 keeps them for good."`

	Logs      LogSettings        `embed:""`
	Node      NodeSettings       `embed:"" group:"Replicas and stopping"`
	Schedule  drift.Schedule     `embed:"" group:"Checks"`
	Forge     hosted.Settings    `embed:"" group:"The forge"`
	OIDC      oidc.Settings      `embed:"" prefix:"oidc-" group:"Signing in"`
	Lifetimes identity.Lifetimes `embed:"" group:"Signing in"`
	Gate      httpguard.Settings `embed:"" group:"Proxies and rate limits"`
}

// Clean checks the settings, and puts them in their usual form.
func (s *Settings) Clean() (err error) {
	s.Forge, err = s.Forge.Clean()
	if err != nil {
		return err
	}
	if _, err := s.PublicURL("127.0.0.1"); err != nil {
		return err
	}
	switch {
	case s.Forge.Hosted() && s.Repo != "":
		return errors.New("--repo fills the embedded forge. To use that repo with " + s.Forge.Kind + ", push it there and leave --repo out")
	case s.BaseURL == "" && !listen.IsLoopback(s.Listen):
		return errors.New("a server that listens beyond loopback needs --base-url, such as https://sutler.example.com, " +
			"for the identity provider to send people back to")
	case s.Workers < 1:
		return errors.New("there must be at least one worker")
	case s.LogDays < 0:
		return errors.New("--log-days cannot be negative; 0 keeps logs for good")
	case min(s.Lifetimes.SessionIdle, s.Lifetimes.SessionLife, s.Lifetimes.GroupsRecheck) < time.Second:
		return errors.New("--session-idle, --session-life and --groups-recheck must each be a second or more")
	}
	return cmp.Or(s.cleanNode(), s.Limits.Check(), s.Schedule.Check())
}

// PublicURL is the base URL of a server that listens at that address.
// It is in lower case and has no trailing slash, since a provider compares redirect URIs exactly.
func (s Settings) PublicURL(listening string) (string, error) {
	u, err := url.Parse(strings.ToLower(cmp.Or(strings.TrimSpace(s.BaseURL), "http://"+listening)))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("the base URL must look like https://sutler.example.com, with no path")
	}
	return u.Scheme + "://" + u.Host, nil
}
