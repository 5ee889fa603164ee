package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// maxBytes bounds the policies and their data together.
const maxBytes = 16 << 20

// File is one policy or data file.
type File struct{ Name, Text string }

func readFiles(repo fs.FS) (*Set, error) {
	s := &Set{}
	switch info, err := fs.Lstat(repo, Dir); {
	case errors.Is(err, fs.ErrNotExist):
		return s, nil
	case err != nil:
		return nil, fmt.Errorf("read %s/: %w", Dir, err)
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, linkError(Dir)
	}
	size := 0
	err := fs.WalkDir(repo, Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			return linkError(name)
		}
		if !slices.Contains([]string{".rego", ".json", ".yaml", ".yml"}, path.Ext(name)) {
			return nil
		}
		raw, err := fs.ReadFile(repo, name)
		if err != nil {
			return err
		}
		size += len(raw)
		if size > maxBytes {
			return fmt.Errorf("%s: the files in %s/ are larger than the limit of %s together", name, Dir, humanize.IBytes(maxBytes))
		}
		s.add(File{Name: name, Text: strings.ReplaceAll(strings.TrimPrefix(string(raw), "\uFEFF"), "\r\n", "\n")})
		return nil
	})
	return s, err
}

func (s *Set) add(f File) {
	if path.Ext(f.Name) == ".rego" {
		s.Policies = append(s.Policies, f)
	} else {
		s.Data = append(s.Data, f)
	}
}

// linkError refuses a symbolic link. To follow it could read the host's files, and to skip it could drop a policy.
func linkError(name string) error {
	return fmt.Errorf("%s is a symbolic link. Put what it points to in its place", name)
}
