package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// identity is who the engine runs as, with no further groups. Nil is the server's own user.
//
// The engine then owns only a work directory's tree and home, and the provider cache. What the
// server later trusts, such as the plan's JSON and the apply's exit code, lies beside them, out of its reach.
type identity = *syscall.Credential

// parseUser takes a user's name or number, or UID:GID for one that the host does not list.
func parseUser(setting string) (identity, error) {
	setting = strings.TrimSpace(setting)
	if setting == "" {
		return nil, nil
	}
	uidText, gidText, numeric := strings.Cut(setting, ":")
	if !numeric {
		found, err := user.Lookup(setting)
		if err != nil {
			found, err = user.LookupId(setting)
		}
		if err != nil {
			return nil, fmt.Errorf("there is no user %q to run the engine as; name one, or give UID:GID", setting)
		}
		uidText, gidText = found.Uid, found.Gid
	}
	uid, uidErr := strconv.ParseUint(uidText, 10, 31)
	gid, gidErr := strconv.ParseUint(gidText, 10, 31)
	switch {
	case uidErr != nil || gidErr != nil:
		return nil, fmt.Errorf("the engine's user %q must be a name, or UID:GID in numbers", setting)
	case uid == 0 || gid == 0:
		return nil, errors.New("the engine's user and group must not be root")
	case os.Geteuid() != 0:
		// Ambient capabilities would do too, but the engine would inherit them.
		return nil, errors.New("only a server that runs as root can run the engine as another user")
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

func formatUser(id identity) string {
	if id == nil {
		return ""
	}
	return fmt.Sprintf("%d:%d", id.Uid, id.Gid)
}

// makeTraversable makes a directory that the engine can pass through, but neither list nor change.
func (r *Runner) makeTraversable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil || r.user == nil {
		return err
	}
	if err := os.Chown(dir, os.Geteuid(), int(r.user.Gid)); err != nil {
		return err
	}
	return os.Chmod(dir, 0o710) //nolint:gosec // A directory needs x.
}

// chownToEngine gives the engine a tree. Its top goes last, so the engine cannot swap in a link meanwhile.
func (r *Runner) chownToEngine(top string) error {
	if r.user == nil {
		return nil
	}
	// What is the engine's already is never walked: it may have planted a hard link there.
	var stat syscall.Stat_t
	if err := syscall.Lstat(top, &stat); err != nil || stat.Uid == r.user.Uid {
		return err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var names []string
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(names) {
		if err := root.Lchown(name, int(r.user.Uid), int(r.user.Gid)); err != nil {
			return err
		}
	}
	return nil
}

// Exposes reports whether the engine has a user of its own who can read the file or enter the directory.
func (r *Runner) Exposes(ctx context.Context, path string) (bool, error) {
	if r.user == nil {
		return false, nil
	}
	cmd := interruptible(ctx, r.user, stopGrace, "/bin/sh", "-c", `test -r "$1" || { test -d "$1" && test -x "$1"; }`, "sh", path)
	cmd.Dir, cmd.Env = "/", []string{}
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return false, nil
	}
	return err == nil, err
}
