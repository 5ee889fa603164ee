package platform

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/keys"
	"github.com/sutler-portal/sutler/app/layout"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// identityFile comes last among the var files, so that no file in git can rename a resource.
const identityFile = "sutler.tfvars"

// maxDepth ends the walk of a directory that links to its own parent.
const maxDepth = 32

// Root is everything that drives one state, apart from the resource's own values.
type Root struct {
	Form  *catalog.Form
	Rules request.Rules
	// PlatformValues is the platform team's var file, or "" if there is none.
	PlatformValues string
	// Backend is the terraform block for the environment's backend, or "" for the built-in one.
	Backend string

	files map[string]runner.File
}

// Root gathers a resource's root. Only these files reach the engine, so whatever can affect a plan
// is covered by Inputs. Its error is for the platform team to mend.
func (s *Snapshot) Root(id request.ResourceID, rootID request.RootID) (*Root, error) {
	form, err := s.Form(id)
	if err != nil {
		return nil, err
	}
	root := &Root{Form: form, Rules: s.Catalog.Environment(id.Environment).Rules, files: map[string]runner.File{}}
	if !s.builtInState {
		if root.Backend, err = catalog.Backend(s.Files, id.Environment, rootID); err != nil {
			return nil, err
		}
	}
	dirs, err := form.Kind.ModuleDirs(s.Files)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if err := root.addTree(s.Files, dir); err != nil {
			return nil, err
		}
	}
	values := layout.PlatformValues(id.Environment, id.Kind)
	if err := root.addTree(s.Files, values); err == nil {
		root.PlatformValues = values
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	identity, err := tfvars.Write("", form.Identity, nil)
	root.files[identityFile] = runner.File{Content: []byte(identity)}
	return root, err
}

func (r *Root) addTree(repo fs.FS, top string) error {
	return fs.WalkDir(repo, top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.Count(path, "/") > maxDepth:
			return fmt.Errorf("%s nests too deep; look for a symbolic link to a parent directory", top)
		case entry.IsDir() && entry.Name() == ".terraform":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(repo, path)
		r.files[path] = runner.File{Content: content, Executable: info.Mode()&0o100 != 0}
		return err
	})
}

// Inputs digests the root's files and its backend.
func (r *Root) Inputs(ring *keys.Ring) string {
	parts := []string{r.Form.Kind.Dir, r.Backend}
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		parts = append(parts, path, strconv.FormatBool(r.files[path].Executable), string(r.files[path].Content))
	}
	return ring.Digest("inputs", parts...)
}

// BackendDigest digests where the root's state is kept.
func (r *Root) BackendDigest(ring *keys.Ring) string { return ring.Digest("backend", r.Backend) }

// Workspace lays the resource's values into the root. Later var files win: the platform team's
// over the resource's, and the server's over both.
func (r *Root) Workspace(slot request.Slot, values string) runner.Spec {
	files := maps.Clone(r.files)
	files[slot.File] = runner.File{Content: []byte(values)}
	return runner.Spec{
		Files: files, Dir: r.Form.Kind.Dir, Backend: r.Backend,
		VarFiles: slices.DeleteFunc([]string{slot.File, r.PlatformValues, identityFile}, func(file string) bool { return file == "" }),
	}
}
