package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// builtInBackend is configured by TF_HTTP_* variables, which are stored in neither plan nor directory.
const builtInBackend = "terraform {\n  backend \"http\" {}\n}\n"

// LocalBackend keeps the state in a file in the root's directory.
const LocalBackend = "terraform {\n  backend \"local\" {}\n}\n"

// The entries of a work directory.
const (
	treeDir       = "tree"
	homeDir       = "home"
	rootLink      = "root"
	planFile      = homeDir + "/saved.tfplan"
	planJSONFile  = "plan.json"
	verifiedFile  = "verified.json"
	commandFile   = "apply.command"
	variablesFile = "variables.json"
)

// File is one file of a work directory.
type File struct {
	Content    []byte
	Executable bool
}

// Spec describes a root. Its paths are relative to the top of the platform repo.
type Spec struct {
	Files map[string]File
	// Dir is the root module's directory.
	Dir string
	// VarFiles are in order of rising precedence.
	VarFiles []string
	// Variables are the root module's.
	Variables []Variable
	// Backend is a terraform block, or "" for the built-in backend.
	Backend string
	// OwnBackend keeps the root's own backend instead. BackendConfig is then a file with more of its settings, and
	// Workspace one of its workspaces. Either may be "".
	OwnBackend               bool
	BackendConfig, Workspace string
	// Protected is true for a root with a team's secrets, of which nothing may be on the disk in clear.
	Protected bool
}

// BackendFile names the file that is laid into the root module. As the override that sorts last, it wins over any backend
// that the module names.
func (s Spec) BackendFile() string {
	last := "zz_sutler_override.tf"
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if base := path.Base(name); path.Dir(name) == s.Dir && strings.Contains(base, "override.t") && base >= last {
			last = base + "_sutler_override.tf"
		}
	}
	return last
}

// Flags names each file that is not "" from the root's directory, so that diagnostics name it as the repo does.
func (s Spec) Flags(flag string, files ...string) (flags []string) {
	for _, name := range files {
		if relative, err := filepath.Rel(s.Dir, name); name != "" && err == nil { // Both are clean paths in one repo.
			flags = append(flags, flag+"="+relative)
		}
	}
	return flags
}

// Workspace is one work directory. Unless it is protected, its plans hold secrets in clear, so
// only the server and the engine can enter it.
type Workspace struct {
	runner  *Runner
	dir     string
	rootDir string
	// backendFlags go to init.
	backendFlags []string
	// files are the Files of each command.
	files []*os.File
}

// Workspace returns the work directory of that name, which need not exist.
//
// A request uses one name for all its runs: a module that puts its own absolute path in a value
// must get the same plan twice, or no approval would ever hold.
func (r *Runner) Workspace(name string) *Workspace {
	return &Workspace{runner: r, dir: filepath.Join(r.config.Dir, "work", name)}
}

// Workspaces names the work directories that exist.
func (r *Runner) Workspaces() ([]string, error) {
	return fs.Glob(os.DirFS(filepath.Join(r.config.Dir, "work")), "*")
}

func (w *Workspace) path(name string) string { return filepath.Join(w.dir, name) }

// Planned reports whether the directory is whole and holds a saved plan, which is not encrypted with a former key.
func (w *Workspace) Planned() bool {
	_, err := os.Stat(w.path(planJSONFile))
	_, keyErr := w.protection()
	return err == nil && !errors.Is(keyErr, ErrOtherKey)
}

// Prepare replaces whatever is in the directory with spec.
func (w *Workspace) Prepare(spec Spec) error {
	if err := w.prepare(spec); err != nil {
		return fmt.Errorf("prepare the work directory: %w", err)
	}
	return nil
}

func (w *Workspace) prepare(spec Spec) error {
	if err := w.Remove(); err != nil {
		return err
	}
	if err := w.runner.CheckRoom(); err != nil {
		return err
	}
	if err := w.makeDirs(); err != nil {
		return err
	}
	if spec.Protected {
		if err := w.protect(); err != nil {
			return err
		}
	}
	if err := w.writeTree(spec); err != nil {
		return err
	}
	w.rootDir = spec.Dir
	w.backendFlags = spec.Flags("-backend-config", spec.BackendConfig)
	if err := w.writeVariables(variables{Flags: spec.Flags("-var-file", spec.VarFiles...), Declared: spec.Variables}); err != nil {
		return err
	}
	if err := os.Symlink(filepath.Join(treeDir, spec.Dir), w.path(rootLink)); err != nil {
		return err
	}
	if err := w.runner.chownToEngine(w.path(treeDir)); err != nil {
		return err
	}
	return w.runner.chownToEngine(w.path(homeDir))
}

func (w *Workspace) makeDirs() error {
	for _, dir := range []string{filepath.Dir(w.dir), w.dir} {
		if err := w.runner.makeTraversable(dir); err != nil {
			return err
		}
	}
	for _, name := range []string{treeDir, homeDir} {
		if err := os.MkdirAll(w.path(name), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// writeTree writes the spec's files, with those that select its backend and its workspace.
func (w *Workspace) writeTree(spec Spec) error {
	tree, err := os.OpenRoot(w.path(treeDir))
	if err != nil {
		return err
	}
	defer func() { _ = tree.Close() }()

	files := maps.Clone(spec.Files)
	if !spec.OwnBackend {
		files[path.Join(spec.Dir, spec.BackendFile())] = File{Content: []byte(cmp.Or(spec.Backend, builtInBackend))}
	}
	if spec.Workspace != "" {
		// The engine's own note of the selected workspace, so that every later command finds it, also after a restart.
		files[path.Join(spec.Dir, ".terraform", "environment")] = File{Content: []byte(spec.Workspace)}
	}
	for name, file := range files {
		mode := fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := tree.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := tree.WriteFile(name, file.Content, mode); err != nil {
			return err
		}
	}
	return nil
}

// Lay puts Terraform code for this run alone into the root module, in place of any that it put there before.
func (w *Workspace) Lay(code string) (err error) {
	tree, err := os.OpenRoot(w.path(treeDir)) // The engine's user may have made links in it.
	if err != nil {
		return err
	}
	defer func() { _ = tree.Close() }()
	name := path.Join(w.rootDir, "zz_sutler_request.tf")
	if err := tree.RemoveAll(name); err != nil {
		return err
	}
	file, err := tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := file.WriteString(code); err != nil {
		return err
	}
	if w.runner.user == nil {
		return nil
	}
	return file.Chown(int(w.runner.user.Uid), int(w.runner.user.Gid))
}

// Remove deletes the directory. It refuses while an apply is running there, and first rescues any
// state that the engine could not save.
func (w *Workspace) Remove() error {
	alive, err := w.applyAlive()
	if err != nil {
		return err
	}
	if alive {
		return errors.New("an apply is still running in the work directory")
	}
	if _, err := w.RescueState(); err != nil {
		return err
	}
	// This goes first, so that a half-removed directory does not count as planned.
	if err := os.Remove(w.path(planJSONFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(w.dir)
}
