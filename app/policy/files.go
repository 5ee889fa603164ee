package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

type file struct{ name, text string }

func readFiles(repo fs.FS) (policies, data []file, err error) {
	switch info, err := fs.Lstat(repo, Dir); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, fmt.Errorf("read %s/: %w", Dir, err)
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, nil, linkError(Dir)
	}
	err = fs.WalkDir(repo, Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			return linkError(name)
		}
		switch path.Ext(name) {
		case ".rego":
			policies, err = appendFile(policies, repo, name)
		case ".json", ".yaml", ".yml":
			data, err = appendFile(data, repo, name)
		}
		return err
	})
	return policies, data, err
}

// To follow a link could read the host's files, and to skip it could drop a policy.
func linkError(name string) error {
	return fmt.Errorf("%s is a symbolic link. Put what it points to in its place", name)
}

func appendFile(files []file, repo fs.FS, name string) ([]file, error) {
	raw, err := fs.ReadFile(repo, name)
	text := strings.ReplaceAll(strings.TrimPrefix(string(raw), "\uFEFF"), "\r\n", "\n")
	return append(files, file{name, text}), err
}
