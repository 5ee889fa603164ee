// Package static holds the files that pages load. They are built into the binary.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"sync"
)

// FS holds the files.
//
//go:embed *.css *.js *.svg lib
var FS embed.FS

var version = sync.OnceValue(func() string {
	h := sha256.New()
	_ = fs.WalkDir(FS, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := FS.ReadFile(name) // A directory has none.
		h.Write(content)
		return nil
	})
	return fmt.Sprintf("%x", h.Sum(nil)[:5])
})

// URL returns a file's address. It changes with the files, so browsers may cache it for good.
func URL(name string) string { return "/static/" + name + "?v=" + version() }
