package installation

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/gitea"
	"github.com/sutler-portal/sutler/app/infra/forge/github"
	"github.com/sutler-portal/sutler/app/infra/forge/gitlab"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
)

// Connect sets up the hosted forge that clean settings name, with its mirror in dir. It makes no call to the forge.
func Connect(s hosted.Settings, dir string, now func() time.Time) (*hosted.Forge, *gitrepo.Repo, error) {
	clients, err := hosted.NewClients(s, now)
	if err != nil {
		return nil, nil, err
	}
	var api hosted.API
	switch s.Kind {
	case hosted.GitHub:
		api, err = github.New(s, clients.API)
	case hosted.GitLab:
		api, err = gitlab.New(s, clients.API)
	default:
		api = gitea.New(s, clients.API)
	}
	if err != nil {
		return nil, nil, err
	}
	mirror, err := gitrepo.OpenMirror(dir)
	if err != nil {
		return nil, nil, err
	}
	remote, err := hosted.New(s, api, clients, mirror)
	return remote, mirror, err
}

// LastForge returns the URL of the repo that the server last ran with, which is "" for the embedded forge.
// started is false if no server has run with this data directory.
func (s Settings) LastForge() (url string, started bool, err error) {
	text, err := os.ReadFile(s.ForgeFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return strings.TrimSpace(string(text)), true, err
}

// SeedRepo fills the embedded forge from the repository at source, unless it has been filled.
func (s Settings) SeedRepo(source string) error {
	if _, err := gitrepo.Open(s.RepoDir()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if source == "" {
		return errors.New("there is no platform repo yet. Create one with `sutler init DIR`. " +
			"Then push it to your git server and set SUTLER_FORGE, or start once with --repo DIR to keep it inside Sutler")
	}
	_, err := gitrepo.Import(s.RepoDir(), source, func(repo *gitrepo.Repo) error {
		main, err := platform.NewSource(repo, true).Main()
		if err != nil {
			return err
		}
		return main.Broken
	})
	return err
}
