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
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// identityFile comes last among the var files, so that no file in git can rename a resource.
const identityFile = "sutler.tfvars"

// maxDepth ends the walk of a directory that links to its own parent.
const maxDepth = 32

// Root is everything that drives one state, apart from the resource's own values.
type Root struct {
	Form        *catalog.Form
	Environment *catalog.Environment
	// From is the commit that it was gathered from.
	From *Snapshot
	// Spec's Files lack the resource's own values. Its VarFiles are in order of rising precedence.
	runner.Spec
	// Code is where its modules lie.
	Code *catalog.Code
	// Reach says how the code would call out of the host without any provider, or is "".
	Reach string

	repo fs.FS
	slot request.Slot
}

// Root gathers a resource's root. Only these files reach the engine, so whatever can affect a plan
// is covered by Inputs. Its error is for the platform team to mend.
func (s *Snapshot) Root(id request.ResourceID, slot request.Slot, rootID request.RootID) (*Root, error) {
	form, err := s.Form(id, slot)
	if err != nil {
		return nil, err
	}
	root := &Root{Form: form, Environment: s.Catalog.Environment(id.Environment), From: s, repo: s.Files, slot: slot}
	if root.Files, root.Dir = map[string]runner.File{}, form.Kind.Dir; form.Shared != nil {
		root.Dir = form.Shared.Dir
	}
	root.Code, err = form.ReadCode(s.Files)
	if err != nil {
		return nil, err
	}
	root.Reach = root.Code.Reach
	for _, v := range form.RootVariables() {
		root.Variables = append(root.Variables, runner.Variable(v))
	}
	if form.Shared != nil {
		return root, root.gatherShared(rootID, s.builtInState)
	}
	if !s.builtInState {
		if root.Backend, err = catalog.Backend(s.Files, id.Environment, rootID); err != nil {
			return nil, err
		}
	}
	return root, root.gatherOwn()
}

// gatherOwn lets later var files win: the platform team's over the resource's, and the server's over both.
func (r *Root) gatherOwn() error {
	for _, dir := range r.Code.Dirs {
		if err := r.addTree(dir, nil); err != nil {
			return err
		}
	}
	if err := r.include(r.Form.Kind.Include); err != nil {
		return err
	}
	delete(r.Files, r.slot.File) // An included folder may hold it, and the resource's values are no part of its code.
	r.VarFiles = []string{r.slot.File}
	values := layout.PlatformValues(r.Form.Resource.Environment, r.Form.Kind.Name)
	if err := r.addTree(values, nil); err == nil {
		r.VarFiles = append(r.VarFiles, values)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	identity, err := tfvars.Write("", r.Form.Identity, nil)
	r.Files[identityFile], r.VarFiles = runner.File{Content: []byte(identity)}, append(r.VarFiles, identityFile)
	return err
}

func (r *Root) include(names []string) error {
	for _, name := range names {
		if err := r.addTree(name, nil); err != nil {
			return fmt.Errorf("include %q of kind %q in sutler.hcl: %w", name, r.Form.Kind.Name, err)
		}
	}
	return nil
}

// addTree adds a file, or a directory less what skip, which may be nil, picks from under it.
func (r *Root) addTree(top string, skip func(path string, isDir bool) bool) error {
	return fs.WalkDir(r.repo, top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch skipped := path != top && skip != nil && skip(path, entry.IsDir()); {
		case strings.Count(path, "/") > maxDepth:
			return fmt.Errorf("%s nests too deep; look for a symbolic link to a parent directory", top)
		case entry.IsDir() && (skipped || entry.Name() == ".terraform"):
			return fs.SkipDir
		case entry.IsDir() || skipped:
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(r.repo, path)
		r.Files[path] = runner.File{Content: content, Executable: info.Mode()&0o100 != 0}
		return err
	})
}

// Inputs digests the root's files and its backend. It leaves out the entries of shared maps, so that an approval
// outlasts a neighbour's landing.
func (r *Root) Inputs(ring *keys.Ring) string {
	parts := []string{r.Dir, r.state()}
	contents := r.withoutMaps()
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		content, replaced := contents[path]
		if !replaced {
			content = string(r.Files[path].Content)
		}
		parts = append(parts, path, strconv.FormatBool(r.Files[path].Executable), content)
	}
	if r.slot.Shared() {
		parts = append(parts, r.VarFiles...)
	}
	return ring.Digest("inputs", parts...)
}

// BuiltInState reports whether the root's state is in Sutler's own backend.
func (r *Root) BuiltInState() bool { return r.state() == "" }

func (r *Root) state() string {
	if r.OwnBackend {
		return string(r.Form.Shared.Root()) + "\n" + string(r.Files[r.BackendConfig].Content)
	}
	return r.Backend
}

// BackendDigest digests where the root's state is kept.
func (r *Root) BackendDigest(ring *keys.Ring) string {
	if r.slot.Shared() && r.BuiltInState() {
		return ring.Digest("backend", "", string(r.Form.Shared.Root()))
	}
	return ring.Digest("backend", r.state())
}

// Lay returns the root with the slot holding values.
func (r *Root) Lay(values request.Content) (runner.Spec, error) {
	return r.with(Edited(r.repo, r.slot, values))
}

// AsCommitted returns the root with the slot as git has it.
func (r *Root) AsCommitted() (runner.Spec, error) { return r.with(ReadFile(r.repo, r.slot.File)) }

func (r *Root) with(file request.Content, err error) (runner.Spec, error) {
	spec := r.Spec
	spec.Files = maps.Clone(r.Files)
	spec.Files[r.slot.File] = runner.File{Content: []byte(file.Text)}
	attributes := gitrepo.ReadAttributes(r.repo)
	for name, laid := range spec.Files {
		laid.Content = attributes.CheckedOut(name, laid.Content)
		spec.Files[name] = laid
	}
	return spec, err
}
