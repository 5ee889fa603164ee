package platform

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
)

// Differences are the ways in which a run in Sutler's work directory would differ from one in a checkout. Each names a place in
// the repo, and says what to do.
type Differences struct {
	// Certain ones stop a request.
	Certain []string
	// Possible ones depend on values that only a run has.
	Possible []string
}

// Differences compares the files that the code reaches for with those that are laid out.
func (r *Root) Differences() (Differences, error) {
	if !r.From.RunsEngine(r.Form.Resource) {
		return Differences{}, nil // An external applier runs it in a checkout.
	}
	reads, err := r.Code.Reads()
	if err != nil {
		return Differences{}, err
	}
	c := comparison{root: r, attributes: gitrepo.ReadAttributes(r.From.Files), reported: map[string]bool{}}
	c.Certain = slices.Clone(r.Code.Faults)
	for _, read := range reads {
		c.compare(read)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		c.compareContent(name, "If the code reads "+name+", it gets other bytes than in a checkout", false)
	}
	c.compareDialects()
	return c.Differences, nil
}

type comparison struct {
	Differences
	root       *Root
	attributes *gitrepo.Attributes
	// reported holds the paths that a difference is about, so that each is told once.
	reported map[string]bool
}

func (c *comparison) report(about string, certain bool, format string, args ...any) {
	if c.reported[about] {
		return
	}
	text := fmt.Sprintf(format, args...)
	if certain {
		c.reported[about] = true
		c.Certain = append(c.Certain, text)
	} else if !slices.Contains(c.Possible, text) {
		c.Possible = append(c.Possible, text)
	}
}

func (c *comparison) compare(read tfmodule.Read) {
	certain := read.Access != tfmodule.Resembles
	switch {
	case read.Fault != "":
		c.report(read.Glob, certain, "%s: %s", read.Place, read.Fault)
		return
	case read.Glob == "" && read.Access == tfmodule.Looks:
		c.report(read.Place, false, "%s: Sutler cannot tell where this looks for files. "+
			"If that is outside the module's folder, add it to include %s.", read.Place, c.root.Block)
		return
	case read.Glob == "":
		return
	}
	wanted, err := c.matches(read)
	if err != nil {
		c.report(read.Glob, certain, "%s: This reads what Sutler cannot: %v.", read.Place, err)
		return
	}
	var missing []string
	for _, name := range wanted {
		if _, laid := c.root.Files[name]; laid || name == c.root.at.File {
			c.compareContent(name, read.Place+": This reads "+name, certain && !read.Partial)
		} else {
			missing = append(missing, name)
		}
	}
	c.compareMissing(read, missing, len(missing) == len(wanted))
	c.compareAdded(read)
}

// matches lists the repo's files that a read is about. Where a provider is given a folder, that is all the files in it.
func (c *comparison) matches(read tfmodule.Read) ([]string, error) {
	repo := c.root.From.Files
	base, _ := doublestar.SplitPattern(read.Glob)
	for _, name := range []string{base, read.Glob} {
		if _, err := fs.Stat(repo, name); errors.Is(err, gitrepo.ErrSubmodule) {
			return nil, err
		}
	}
	names, _ := doublestar.Glob(repo, read.Glob) // The engine reports a bad pattern.
	wholeFolders := read.Access >= tfmodule.Names || read.Partial && read.Access == tfmodule.Opens
	var files []string
	for _, name := range names {
		info, err := fs.Stat(repo, name)
		switch {
		case err != nil || !info.IsDir():
			files = append(files, name)
		case wholeFolders && !holds(name, c.root.Dir):
			inside, _ := doublestar.Glob(repo, path.Join(tfmodule.Glob(name), "**"), doublestar.WithFilesOnly()) // The pattern is a good one.
			files = append(files, inside...)
		}
	}
	return files, nil
}

// holds reports whether dir is the other directory, or lies above it.
func holds(dir, other string) bool { return dir == "." || strings.HasPrefix(other+"/", dir+"/") }

// compareMissing is sure of a difference if the code wants every match, or if it gets none.
func (c *comparison) compareMissing(read tfmodule.Read, missing []string, all bool) {
	wantsEach := !read.Partial && read.Access <= tfmodule.Looks
	if len(missing) == 0 || !all && !wantsEach && read.Access != tfmodule.Looks {
		return
	}
	include := missing[0]
	if len(missing) > 1 || include != read.Glob {
		include = c.folderFor(read, missing[0])
	}
	if read.Access != tfmodule.Resembles && (all || wantsEach) {
		c.report(missing[0], true, "%s: This reads %s, which Sutler does not give the engine. Add %q to include %s.",
			read.Place, missing[0], include, c.root.Block)
		return
	}
	c.report(missing[0], false, "%s: This may read %s, which Sutler does not give the engine. If it does, add %q to include %s.",
		read.Place, missing[0], include, c.root.Block)
}

// folderFor names the folder that a read looks in, so that files which are added later come too. It names the first missing file
// instead of a folder that holds the root, which would bring other roots in.
func (c *comparison) folderFor(read tfmodule.Read, missing string) string {
	folder, _ := doublestar.SplitPattern(read.Glob)
	if holds(read.Glob, missing) {
		folder = read.Glob
	}
	if holds(folder, c.root.Dir) {
		return missing
	}
	return folder
}

// compareAdded finds a pattern that would also match the file in which Sutler names the backend.
func (c *comparison) compareAdded(read tfmodule.Read) {
	added := path.Join(c.root.Dir, c.root.BackendFile())
	if read.Access == tfmodule.Looks && !read.Partial && !c.root.OwnBackend && doublestar.MatchUnvalidated(read.Glob, added) {
		c.report(added, false, "%s: This also finds %s, which Sutler adds to name the backend. Use a narrower pattern.", read.Place, added)
	}
}

func (c *comparison) compareContent(name, finding string, certain bool) {
	attribute := c.attributes.Rewriting(name, c.root.Files[name].Content)
	if attribute != "" {
		c.report(name, certain, "%s: .gitattributes gives it %s, which Sutler does not apply. Commit it as a plain file.", finding, attribute)
	}
}

// compareDialects finds variables that the form takes from a file which only OpenTofu reads.
func (c *comparison) compareDialects() {
	if c.root.Pinned.Command == "tofu" {
		return
	}
	for _, name := range c.root.Code.Files() {
		forTofu := path.Ext(strings.TrimSuffix(name, ".json")) == ".tofu"
		if forTofu && path.Dir(name) == c.root.Dir && bytes.Contains(c.root.Files[name].Content, []byte("variable")) {
			c.report(name, false, "The form follows %s, which Terraform does not read. "+
				"If the server runs Terraform, declare the variables in a .tf file.", name)
		}
	}
}
