// Package repofile finds, reads and decodes files of the platform repo.
//
// Its errors name the file already, and the platform team reads them as they are.
package repofile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// ReadOptional reads a file, and returns nil for one that is not there.
func ReadOptional(repo fs.FS, name string) ([]byte, error) {
	src, err := fs.ReadFile(repo, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return src, err
}

// Decode decodes HCL into a struct with hcl tags.
func Decode(name string, src []byte, into any) error {
	file, diags := bounded.ParseConfig(name, src)
	if diags.HasErrors() {
		return diags
	}
	if diags := gohcl.DecodeBody(file.Body, nil, into); diags.HasErrors() {
		return diags
	}
	return nil
}

// Join joins a path that a person wrote to the directory that it is relative to. The path may have backslashes for slashes.
func Join(dir, name string) string {
	return path.Join(dir, strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
}

// Resolve is Join for a path that has to stay inside the repo. It returns the joined path with its error too.
func Resolve(dir, name string) (string, error) {
	joined := Join(dir, name)
	if !fs.ValidPath(joined) || path.IsAbs(name) {
		return joined, fmt.Errorf("%q must be a path inside the repo", name)
	}
	return joined, nil
}
