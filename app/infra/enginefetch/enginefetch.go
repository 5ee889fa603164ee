// Package enginefetch downloads the pinned OpenTofu for a machine that has no engine. The server never
// uses it: only `make run` and `make test` do.
package enginefetch

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/opentofu/tofudl"
)

// Version is the OpenTofu that is fetched.
const Version = "1.11.5"

// Source is where to fetch from. The zero Source is OpenTofu's own releases and signing key.
type Source struct {
	APIURL      string
	URLTemplate string
	GPGKey      string
}

// Fetch returns the path of that version of OpenTofu under dir, downloading it unless it is there.
// The download counts only if its checksum is in a list signed with the source's key.
func Fetch(ctx context.Context, source Source, version, dir string) (string, error) {
	path := filepath.Join(dir, "opentofu-"+version, "tofu")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := install(ctx, source, version, path); err != nil {
		return "", fmt.Errorf("there is no tofu or terraform on PATH, and OpenTofu %s could not be fetched: %w\n\n"+
			"Install OpenTofu 1.10 or later, in one of these ways, and run this again:\n"+
			"  brew install opentofu\n"+
			"  micromamba install -c conda-forge opentofu=%[1]s\n"+
			"  a package from https://opentofu.org/docs/intro/install/\n"+
			"Or set SUTLER_ENGINE to the path of a tofu or terraform that you have", version, err)
	}
	return path, nil
}

// install downloads the program to path, where it appears whole or not at all.
func install(ctx context.Context, source Source, version, path string) error {
	binary, err := download(ctx, source, version)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", binary, 0o750); err != nil { //nolint:gosec // It has to run.
		return err
	}
	return os.Rename(path+".new", path)
}

func download(ctx context.Context, source Source, version string) ([]byte, error) {
	downloader, err := tofudl.New(func(c *tofudl.Config) error {
		c.APIURL, c.DownloadMirrorURLTemplate, c.GPGKey = source.APIURL, source.URLTemplate, source.GPGKey
		c.HTTPClient = &http.Client{Timeout: 10 * time.Minute}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return downloader.Download(ctx, tofudl.DownloadOptVersion(tofudl.Version(version)))
}
