package tfmodule

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The two marks are characters for private use, which no real path has.
const (
	// unknownPart stands in a path for text that only the engine can work out, or that differs between resources.
	unknownPart = "\uE000"
	// repoTop stands for the absolute path of a checkout.
	repoTop = "/\uE001"
)

// absolute resolves a path as the engine does: from the root's directory, in whichever module it is written.
func (u *moduleUse) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(repoTop, u.root.Dir, name)
}

// leadsThroughModule reports whether a path, as it is written, passes through the module's own folder.
// Any other path starts at the root's.
func (u *moduleUse) leadsThroughModule(name string) bool {
	if u.dir == u.root.Dir {
		return true
	}
	own := strings.TrimPrefix(relativePath(u.root.Dir, u.dir), "./")
	return strings.HasPrefix(strings.TrimPrefix(name, "./"), own+"/") || strings.HasPrefix(name, u.absolute(own)+"/")
}

// inRepo gives a path from the top of the repo, and reports whether it is in there.
func (u *moduleUse) inRepo(name string) (string, bool) {
	if strings.HasPrefix(name, "~") {
		return "", false
	}
	rest, inside := strings.CutPrefix(u.absolute(name)+"/", repoTop+"/")
	return path.Clean(rest), inside
}

// relativePath leads from one directory of the repo to another, and starts with a dot.
func relativePath(from, to string) string {
	relative, _ := filepath.Rel(from, to) // Both are clean paths in one repo.
	if relative == "." || relative == ".." || strings.HasPrefix(relative, "../") {
		return relative
	}
	return "./" + relative
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, unknownPart, "*")

// Glob returns the pattern that matches a path, with any name for its unknown parts.
func Glob(name string) string { return globEscapes.Replace(name) }

// maxLinks ends a chain of symbolic links that goes round in a circle.
const maxLinks = 16

// realPath follows the symbolic links in a path.
func realPath(repo fs.FS, name string) string {
	links, hasLinks := repo.(interface{ ReadLink(string) (string, error) })
	resolved, rest := ".", strings.Split(name, "/")
	for followed := 0; hasLinks && len(rest) > 0 && followed < maxLinks; {
		next := path.Join(resolved, rest[0])
		target, err := links.ReadLink(next)
		if err != nil {
			resolved, rest = next, rest[1:]
			continue
		}
		rest = slices.Concat(strings.Split(target, "/"), rest[1:])
		followed++
	}
	return path.Join(resolved, path.Join(rest...))
}

// crossesLink says why the path from a module to target leads elsewhere in a checkout, or is "". Sutler lays a linked folder
// out as a copy, whose parent is that of the link.
func crossesLink(repo fs.FS, dir, target string) string {
	realDir := realPath(repo, dir)
	if realDir == dir {
		return ""
	}
	inCheckout := realPath(repo, path.Join(realDir, relativePath(dir, target)))
	if inCheckout == realPath(repo, target) {
		return ""
	}
	return fmt.Sprintf("%s is reached through a symbolic link, so this path leads to %s in a checkout and to %s in Sutler. "+
		"Name the module by its real path, %s.", dir, Glob(inCheckout), Glob(target), realDir)
}
