package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/forge/gitea"
	"github.com/sutler-portal/sutler/app/infra/forge/github"
	"github.com/sutler-portal/sutler/app/infra/forge/gitlab"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/web/webhook"
)

// Connect sets up the forge that clean settings name, with its mirror in dir. It calls nobody.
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

// forgeFile holds the URL of the repo that the server last ran with. It is empty for the embedded forge.
func (s Settings) forgeFile() string { return filepath.Join(s.Data, "forge.url") }

func (s Settings) lastForge() (url string, noted bool, err error) {
	text, err := os.ReadFile(s.forgeFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return strings.TrimSpace(string(text)), true, err
}

// forgeSetting is what the database was last used with, as in a store.Node.
const forgeSetting = "forge"

// open opens the installation on the forge that the settings name, which is nil if that is the embedded one, and joins its nodes.
func (s *Server) open(ctx context.Context) (in *installation, remote *hosted.Forge, n *node, err error) {
	url, mirror := "", (*gitrepo.Repo)(nil)
	if s.settings.Forge.Hosted() {
		url = s.settings.Forge.CloneURL()
		remote, mirror, err = Connect(s.settings.Forge, s.settings.mirrorDir(), time.Now)
	} else {
		err = s.settings.SeedRepo(s.settings.Repo)
	}
	if err == nil {
		in, err = openWith(ctx, s.settings.Settings, url, store.Open, s.log)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	if remote != nil {
		in.repo = mirror // One lock has to cover what the forge writes and what is read.
	}
	self, err := s.settings.describeNode(url)
	if err == nil {
		n, err = in.join(ctx, self, func() error { return s.settleOnForge(ctx, in, remote, url, self) })
	}
	if err != nil {
		return nil, nil, nil, errors.Join(err, in.store.Close())
	}
	return in, remote, n, nil
}

// settleOnForge refuses another repo while requests are open, since it would cancel them for having no merge request.
// A data directory that has served before is trusted on which repo is the same.
func (s *Server) settleOnForge(ctx context.Context, in *installation, remote *hosted.Forge, url string, self store.Node) error {
	if err := in.useKey(ctx, in.keys, in.keyFile()); err != nil { // A rotation may have had the turn first.
		return err
	}
	last, noted, err := s.settings.lastForge()
	former, formerErr := in.store.ReadSetting(ctx, forgeSetting)
	open, openErr := in.store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, OnlyOpen: true, Limit: 1})
	if err := errors.Join(err, formerErr, openErr); err != nil {
		return err
	}
	known := noted && strings.EqualFold(url, last)
	if !known && !strings.EqualFold(former, self.Forge) && len(open) > 0 {
		return fmt.Errorf("the settings name %s, but requests such as %s are open on %s. Finish or cancel them with the former settings first. "+
			"If only the repo's address has changed, write the new one into %s", in.origin, open[0].ID, cmp.Or(former, "another repo"), in.forgeFile())
	}
	if remote != nil {
		err = s.firstFetch(ctx, remote, in.repo, !known)
	}
	if err == nil && !known {
		err = os.WriteFile(s.settings.forgeFile(), []byte(url+"\n"), 0o600)
	}
	if err != nil {
		return err
	}
	return in.store.SetSetting(ctx, forgeSetting, self.Forge)
}

// firstFetch lets the server start on its mirror while the forge is down, to finish applies and serve outputs.
func (s *Server) firstFetch(ctx context.Context, remote *hosted.Forge, mirror *gitrepo.Repo, moved bool) error {
	if main, err := mirror.Head(gitrepo.Main); err != nil || main != "" && !moved {
		return err
	}
	if err := remote.Fetch(ctx); err != nil {
		return fmt.Errorf("%w\n`sutler doctor`, with the same settings, says how to mend this", err)
	}
	return nil
}

// forges returns the forge in use. The embedded one keeps serving its old pages after a move to another.
func (in *installation) forges(remote *hosted.Forge) (forge.Forge, *embedded.Forge, error) {
	if remote == nil {
		own := embedded.New(in.repo, in.store, time.Now)
		return own, own, nil
	}
	former, err := gitrepo.Open(in.RepoDir())
	if errors.Is(err, fs.ErrNotExist) {
		return remote, nil, nil
	}
	return remote, embedded.New(former, in.store, time.Now), err
}

// watch returns a nil receiver where there is no webhook.
func (s *Server) watch(worker *reconcile.Worker) (*reconcile.Watcher, *webhook.Receiver) {
	if worker.Hosted == nil {
		return reconcile.NewWatcher(worker, 3*time.Second), nil
	}
	watcher, secret := reconcile.NewWatcher(worker, s.settings.Forge.Poll), s.settings.Forge.WebhookSecret
	if secret == "" {
		return watcher, nil
	}
	return watcher, &webhook.Receiver{API: worker.Hosted.API, Secret: secret, Wake: watcher.Wake, Store: worker.Store, Log: s.log}
}
