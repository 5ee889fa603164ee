// Package demo is the portal with a sandbox to manage and accounts that need no password. Only
// `sutler demo` uses it, and only on loopback.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/demo/sample"
	"github.com/sutler-portal/sutler/app/demo/sandbox"
	"github.com/sutler-portal/sutler/app/demo/sandboxtf"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/server"
	"github.com/sutler-portal/sutler/app/web"
)

// overlay has the files that take the place of production ones: in repo for every demo, and in offers for the sample's further kinds.
//
//go:embed repo offers
var overlay embed.FS

// Settings are those of `serve`, and two more.
type Settings struct {
	server.Settings `embed:""`
	RealProviders   bool `help:"Run the repo's real providers and state backends, with the credentials in --config, instead of the sandbox. Anyone on this host can then approve."`
	Sample          bool `help:"Fill a new data directory with a sample company: three teams, their resources and some open requests."`
}

// Run serves the demo until ctx ends, and tells out where it is.
func Run(ctx context.Context, s Settings, out io.Writer, log *slog.Logger, options ...server.Option) (err error) {
	if !listen.IsLoopback(s.Listen) {
		return fmt.Errorf("anyone who reaches the demo can sign in, so it listens only on loopback; "+
			"use --listen 127.0.0.1:8080, not %s", s.Listen)
	}
	if !s.RealProviders && s.ProviderMirror != "" {
		log.WarnContext(ctx, "the provider mirror is not used, because the demo runs real providers only with --real-providers")
		s.ProviderMirror = ""
	}
	if err := s.Clean(); err != nil {
		return err
	}
	srv, err := server.New(s.Settings, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, srv.Close()) }()
	if err := os.Remove(s.infoFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	company, err := s.openSampling()
	if err != nil {
		return err
	}
	if err := s.seed(company.view().Shown); err != nil {
		return err
	}

	var box *sandbox.Sandbox // It stays nil with real providers.
	ext := server.Extension{
		Accounts: func(p *portal.Portal) web.Extension { return s.pages(p, company) },
		Ready: func(ctx context.Context, p *portal.Portal, url string) error {
			info, err := s.writeInfo(ctx, p, url)
			if err != nil {
				return err
			}
			if err := s.greet(out, url, s.guide(p, company)); err != nil {
				return err
			}
			company.fill(ctx, p, box, info, s.Workers, out)
			return nil
		},
	}
	if s.RealProviders {
		return srv.Run(ctx, ext.With(options))
	}
	box, err = s.openSandbox(ctx, &ext, log)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	lasting, drained := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return box.Run(lasting) })
	group.Go(func() error {
		defer drained()
		return srv.Run(ctx, ext.With(options))
	})
	return group.Wait()
}

// forRealProviders matches the parts of a built-in form.hcl that do not hold in the sandbox: its imports, and the credentials.
var forRealProviders = regexp.MustCompile(`\n(#.*\n)*(import \{\n( .*\n)*\}|needs_credentials = \[\n( .*\n)*\])\n`)

// seed gives a new demo the built-in repo: what `sutler init` writes, with the sandbox's resources.
func (s Settings) seed(withSample bool) error {
	if _, err := os.Stat(s.RepoDir()); err == nil || s.Repo != "" || s.Forge.Hosted() {
		return nil
	}
	if s.RealProviders {
		return errors.New("--real-providers needs a platform repo to start from; name one with --repo")
	}
	company := scaffold.Example()
	company.ValuesInMaps = !withSample // The sample's sutler.hcl has its teams' values.
	if withSample {
		company.Offers = []string{"ml-project"}
	}
	files, err := scaffold.For(company)
	if err != nil {
		return err
	}
	dir, production := filepath.Join(s.Data, "seed"), maps.Clone(files)
	if err := files.Add(overlay, "repo", "."); err != nil {
		return err
	}
	if withSample {
		if err := errors.Join(files.Add(overlay, "offers", "."), sample.AddSettings(files)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for name, form := range production {
		if path.Base(name) == "form.hcl" { // The overlay has only what names the sandbox's objects.
			files[name] = slices.Concat(forRealProviders.ReplaceAll(form, nil), []byte("\n"), files[name])
		}
	}
	if _, err := files.Write(dir, time.Now()); err != nil {
		return err
	}
	return errors.Join(s.SeedRepo(dir), os.RemoveAll(dir))
}

// openSandbox makes the sandbox's provider the only one that the engine can install.
func (s Settings) openSandbox(ctx context.Context, ext *server.Extension, log *slog.Logger) (*sandbox.Sandbox, error) {
	dir := filepath.Join(s.Data, "sandbox")
	mirror := filepath.Join(dir, "mirror")
	if err := sandboxtf.WriteMirror(mirror); err != nil {
		return nil, err
	}
	token, err := installation.RandomOnce(filepath.Join(dir, "token"))
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.Open(ctx, dir, token, log)
	if err != nil {
		return nil, err
	}
	ext.Engine = func(c *runner.Config) { c.Mirrors = []string{mirror} }
	ext.BuiltInState = true
	ext.InitAdvice = "The demo installs no real provider, so a module that needs one stops at its form and its diff."
	ext.Credentials = config.Credentials{{
		Env:     map[string]string{sandboxtf.ProgramVariable: self, sandboxtf.URLVariable: box.ControlURL()},
		Secrets: map[string]string{sandboxtf.TokenVariable: token},
	}}
	ext.Prober.Resolver = box.Endpoints()[sandbox.RecordType]
	var addresses []string
	for _, endpoint := range box.Endpoints() {
		addresses = append(addresses, strings.TrimPrefix(endpoint, "http://"))
	}
	ext.Prober.Allowed, err = probe.Allow(addresses)
	return box, err
}
