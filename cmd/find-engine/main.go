// Command find-engine prints the path of an engine for `make run` and `make test`: the one that
// Sutler would use, or else a pinned OpenTofu, which it fetches into the directory named by its argument.
//
// TOFUDL_API_URL and TOFUDL_DOWNLOAD_MIRROR_URL_TEMPLATE name a mirror. Its files must still carry
// OpenTofu's signature.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sutler-portal/sutler/app/infra/enginefetch"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

func main() {
	path, err := find()
	if err != nil {
		fmt.Fprintln(os.Stderr, "find-engine:", err)
		os.Exit(1)
	}
	fmt.Println(path)
}

func find() (string, error) {
	setting := os.Getenv("SUTLER_ENGINE")
	if path, err := runner.FindEngine(setting); err == nil || setting != "" || len(os.Args) != 2 {
		return path, err
	}
	dir, err := filepath.Abs(os.Args[1])
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "No engine on PATH; using OpenTofu %s, kept in %s.\n", enginefetch.Version, dir)
	source := enginefetch.Source{APIURL: os.Getenv("TOFUDL_API_URL"), URLTemplate: os.Getenv("TOFUDL_DOWNLOAD_MIRROR_URL_TEMPLATE")}
	return enginefetch.Fetch(context.Background(), source, enginefetch.Version, dir)
}
