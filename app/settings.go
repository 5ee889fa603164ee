package app

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
)

// Settings say where an installation is. Each is a flag and an environment variable.
type Settings struct {
	Data           string   `env:"SUTLER_DATA" default:".data" type:"path" help:"Directory for the database, the embedded repo and the secret key."`
	WorkDir        string   `env:"SUTLER_WORK_DIR" placeholder:"DIR" type:"path" help:"Directory for the engine's work in progress. The default is the data directory."`
	DatabaseURL    string   `env:"SUTLER_DATABASE_URL" placeholder:"URL" help:"A postgres:// URL. The default is SQLite in the data directory."`
	SecretKeyFile  string   `env:"SUTLER_SECRET_KEY_FILE" placeholder:"FILE" type:"path" help:"File with 64 hex digits that encrypt state. The default is made in the data directory."`
	Config         string   `env:"SUTLER_CONFIG" placeholder:"FILE" type:"path" help:"The server's config file, with the credentials that the engine runs with, the targets of notifications and where health checks may go."`
	Engine         string   `env:"SUTLER_ENGINE" placeholder:"PATH" help:"The engine. The default is tofu, else terraform, on PATH."`
	MoreEngines    []string `env:"SUTLER_MORE_ENGINES" placeholder:"PATH" help:"Further engines, with commas between them, for shared roots that ask for another version."`
	EngineUser     string   `env:"SUTLER_ENGINE_USER" placeholder:"USER" help:"Run the engine as this user, or UID:GID. It needs --work-dir, and a server that runs as root."`
	ProviderMirror string   `env:"SUTLER_PROVIDER_MIRROR" placeholder:"DIR" type:"path" help:"Directory to install providers from, instead of the registry."`

	Limits runner.Limits `embed:""`
}

// RepoDir is where the embedded forge keeps its bare repository.
func (s Settings) RepoDir() string { return filepath.Join(s.Data, "repo.git") }

func (s Settings) sqliteFile() string { return filepath.Join(s.Data, "sutler.db") }

func (s Settings) mirrorDir() string { return filepath.Join(s.Data, "mirror.git") }

func (s Settings) workDir() string { return cmp.Or(s.WorkDir, s.Data) }

func (s Settings) mirrors() []string {
	if s.ProviderMirror == "" {
		return nil
	}
	return []string{s.ProviderMirror}
}

// ServerSettings are the settings of a running portal.
type ServerSettings struct {
	Settings `embed:""`
	Listen   string `env:"SUTLER_LISTEN" default:"127.0.0.1:8080" help:"Address to listen on."`
	BaseURL  string `env:"SUTLER_BASE_URL" placeholder:"URL" help:"The portal's URL as people reach it. The default, on loopback only, is the listen address."`
	Repo     string `env:"SUTLER_REPO" placeholder:"PATH" type:"path" help:"On the first start, fill the embedded forge from a copy of this git repo's HEAD."`
	Workers  int    `env:"SUTLER_WORKERS" default:"4" help:"How many plans run at once, and likewise applies."`

	MetricsToken string `env:"SUTLER_METRICS_TOKEN" placeholder:"TOKEN" help:"Have /metrics ask for this bearer token."`
	LogDays      int    `env:"SUTLER_LOG_DAYS" default:"90" help:"How many days the engine's logs are kept after a request closes. 0 keeps them for good."`

	Logs      LogSettings        `embed:""`
	Node      NodeSettings       `embed:"" group:"Replicas and stopping"`
	Schedule  reconcile.Schedule `embed:"" group:"Checks"`
	Forge     hosted.Settings    `embed:"" group:"The forge"`
	OIDC      oidc.Settings      `embed:"" prefix:"oidc-" group:"Signing in"`
	Lifetimes portal.Lifetimes   `embed:"" group:"Signing in"`
	Gate      httpguard.Settings `embed:"" group:"Proxies and rate limits"`
}

// Clean checks the settings, and puts them in their usual form.
func (s *ServerSettings) Clean() (err error) {
	if s.Forge, err = s.Forge.Clean(); err != nil {
		return err
	}
	switch _, err := s.baseURL("127.0.0.1"); {
	case err != nil:
		return err
	case s.Forge.Hosted() && s.Repo != "":
		return errors.New("--repo fills the embedded forge. To use that repo with " + s.Forge.Kind + ", push it there and leave --repo out")
	case s.BaseURL == "" && !listen.IsLoopback(s.Listen):
		return errors.New("a server that listens beyond loopback needs --base-url, such as https://sutler.example.com, for the identity provider to send people back to")
	case s.Workers < 1:
		return errors.New("there must be at least one worker")
	case s.LogDays < 0:
		return errors.New("--log-days cannot be negative; 0 keeps logs for good")
	case min(s.Lifetimes.SessionIdle, s.Lifetimes.SessionLife, s.Lifetimes.GroupsRecheck) < time.Second:
		return errors.New("--session-idle, --session-life and --groups-recheck must each be a second or more")
	}
	return cmp.Or(s.cleanNode(), s.Limits.Check(), s.Schedule.Check())
}

// baseURL is in lower case and has no trailing slash, since a provider compares redirect URIs exactly.
func (s ServerSettings) baseURL(listening string) (string, error) {
	u, err := url.Parse(strings.ToLower(cmp.Or(strings.TrimSpace(s.BaseURL), "http://"+listening)))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("the base URL must look like https://sutler.example.com, with no path")
	}
	return u.Scheme + "://" + u.Host, nil
}
