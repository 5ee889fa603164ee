package hosted

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The values of Settings.Kind.
const (
	Embedded = "embedded"
	GitHub   = "github"
	GitLab   = "gitlab"
	Gitea    = "gitea"
)

// Settings say where the platform repo lives. Each is a flag and an environment variable.
type Settings struct {
	Kind          string        `name:"forge" env:"SUTLER_FORGE" default:"embedded" help:"The git server that hosts the platform repo: github, gitlab, or gitea (also for Forgejo). With embedded, Sutler hosts the repo itself."`
	URL           string        `name:"forge-url" env:"SUTLER_FORGE_URL" placeholder:"URL" help:"The git server's URL, as you open it in a browser. The default is github.com or gitlab.com."`
	Repo          string        `name:"forge-repo" env:"SUTLER_FORGE_REPO" placeholder:"OWNER/NAME" help:"The platform repo."`
	Branch        string        `name:"forge-branch" env:"SUTLER_FORGE_BRANCH" placeholder:"NAME" help:"The protected branch. The default is the repo's default branch."`
	Token         string        `name:"forge-token" env:"SUTLER_FORGE_TOKEN" placeholder:"SECRET" help:"The token of Sutler's account. Set the variable rather than the flag, because other users of the host can see flags."`
	AppID         int64         `name:"forge-app-id" env:"SUTLER_FORGE_APP_ID" placeholder:"ID" help:"A GitHub App to act as, instead of a token."`
	AppKeyFile    string        `name:"forge-app-key-file" env:"SUTLER_FORGE_APP_KEY_FILE" placeholder:"FILE" type:"path" help:"That App's private key."`
	CAFile        string        `name:"forge-ca-file" env:"SUTLER_FORGE_CA_FILE" placeholder:"FILE" type:"path" help:"PEM certificates to trust for the git server, besides the system's."`
	MergeMethod   string        `name:"forge-merge-method" env:"SUTLER_FORGE_MERGE_METHOD" placeholder:"METHOD" help:"merge, squash or rebase. The default is the first of these that the repo allows."`
	Poll          time.Duration `name:"forge-poll" env:"SUTLER_FORGE_POLL" default:"15s" help:"How often to ask the git server what has changed."`
	WebhookSecret string        `env:"SUTLER_WEBHOOK_SECRET" placeholder:"SECRET" help:"The webhook's secret. Without it there is no webhook, and Sutler only polls."`
}

// Hosted reports whether the repo lives outside Sutler. It needs clean settings.
func (s Settings) Hosted() bool { return s.Kind != Embedded }

// CloneURL is the repo's URL for git. It holds no credentials.
func (s Settings) CloneURL() string { return s.URL + "/" + s.Repo + ".git" }

// OwnerAndName splits Repo.
func (s Settings) OwnerAndName() (owner, name string) {
	owner, name, _ = strings.Cut(s.Repo, "/")
	return owner, name
}

// Method returns the merge method to use in a repo that allows those for which allowed is true.
func (s Settings) Method(allowed map[string]bool) string {
	i := slices.IndexFunc(methods, func(method string) bool { return allowed[method] })
	return cmp.Or(s.MergeMethod, methods[max(i, 0)])
}

var (
	methods  = []string{"merge", "squash", "rebase"}
	apiPath  = regexp.MustCompile(`/api/v\d$`)
	repoPath = regexp.MustCompile(`^\w[\w.-]*(/[\w.-]*\w[\w.-]*)+$`)
)

// Clean checks the settings, and returns them without the spaces, slashes and suffixes that come along when a value is pasted.
func (s Settings) Clean() (Settings, error) {
	for _, field := range []*string{&s.Kind, &s.URL, &s.Repo, &s.Branch, &s.Token, &s.MergeMethod, &s.WebhookSecret} {
		*field = strings.TrimSpace(*field)
	}
	s.Kind = cmp.Or(strings.Replace(strings.ToLower(s.Kind), "forgejo", Gitea, 1), Embedded)
	s.MergeMethod = strings.ToLower(s.MergeMethod)
	app := s.AppID != 0 || s.AppKeyFile != ""
	usableApp := s.Kind == GitHub && s.AppID != 0 && s.AppKeyFile != "" && s.Token == ""
	switch {
	case !s.Hosted() && (s.URL != "" || s.Repo != "" || app):
		return s, errors.New("there are settings for a git server, but SUTLER_FORGE does not say which. " +
			"Set SUTLER_FORGE to github, gitlab or gitea")
	case !s.Hosted():
		return s, nil
	case s.Kind != GitHub && s.Kind != GitLab && s.Kind != Gitea:
		return s, fmt.Errorf("SUTLER_FORGE is %q, and must be embedded, github, gitlab or gitea", s.Kind)
	case app && !usableApp:
		return s, errors.New("an App works only on GitHub, " +
			"and needs SUTLER_FORGE_APP_ID and SUTLER_FORGE_APP_KEY_FILE without SUTLER_FORGE_TOKEN")
	case !app && s.Token == "":
		return s, errors.New("SUTLER_FORGE_TOKEN must hold the token of Sutler's account on the git server")
	case s.MergeMethod != "" && !slices.Contains(methods, s.MergeMethod):
		return s, errors.New("SUTLER_FORGE_MERGE_METHOD must be merge, squash or rebase")
	case s.Poll < 100*time.Millisecond:
		return s, errors.New("SUTLER_FORGE_POLL must be 100ms or more, written like 15s or 1m")
	}
	return s.cleanAddress()
}

func (s Settings) cleanAddress() (Settings, error) {
	address := cmp.Or(s.URL, map[string]string{GitHub: "github.com", GitLab: "gitlab.com"}[s.Kind])
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || !isPlainWebURL(u) {
		return s, errors.New("SUTLER_FORGE_URL must look like https://git.example.com, with no user or password in it")
	}
	host := strings.ToLower(u.Host)
	if host == "api.github.com" || strings.HasSuffix(host, ".ghe.com") {
		host = strings.TrimPrefix(host, "api.")
	}
	s.URL = u.Scheme + "://" + host + apiPath.ReplaceAllString(strings.TrimRight(u.Path, "/"), "")
	s.Repo = strings.TrimSuffix(strings.Trim(strings.TrimPrefix(s.Repo, s.URL+"/"), "/"), ".git")
	tooDeep := s.Kind != GitLab && strings.Count(s.Repo, "/") > 1 // Only GitLab has subgroups.
	if !repoPath.MatchString(s.Repo) || tooDeep {
		return s, fmt.Errorf("SUTLER_FORGE_REPO must be owner/name, as in %s/owner/name", s.URL)
	}
	s.URL = strings.TrimSuffix(strings.TrimSuffix(s.URL, ".git"), "/"+s.Repo)
	return s, nil
}

func isPlainWebURL(u *url.URL) bool {
	web := u.Scheme == "https" || u.Scheme == "http"
	return web && u.Host != "" && u.User == nil
}
