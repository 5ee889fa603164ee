package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/revlist"
)

// Refs returns what each branch and tag points to, by its full name.
func (r *Repo) Refs() (map[string]string, error) {
	return locked(r, func() (map[string]string, error) {
		all, err := r.storage.IterReferences()
		if err != nil {
			return nil, err
		}
		refs := map[string]string{}
		return refs, all.ForEach(func(ref *plumbing.Reference) error {
			if ref.Type() == plumbing.HashReference && ref.Name().Validate() == nil {
				refs[ref.Name().String()] = ref.Hash().String()
			}
			return nil
		})
	})
}

// EachObjectFile calls take with every object file that existed at the call, also those that only an old merge request refers to.
// Loose ones come first, because git packs them before it deletes them.
func (r *Repo) EachObjectFile(take func(name string, content io.Reader) error) error {
	objects := os.DirFS(filepath.Join(r.dir, "objects"))
	for _, pattern := range []string{"??/[0-9a-f]*", "pack/pack-*.pack"} {
		names, err := fs.Glob(objects, pattern)
		for _, name := range names {
			err = errors.Join(err, takeObjectFile(objects, name, take))
		}
		if err != nil {
			return fmt.Errorf("copy the repository: %w", err)
		}
	}
	return nil
}

// takeObjectFile passes on a pack with its index, or a loose object. A loose object that has gone meanwhile is in a pack.
func takeObjectFile(objects fs.FS, name string, take func(string, io.Reader) error) error {
	err := takeFile(objects, name, take)
	if base, packed := strings.CutSuffix(name, ".pack"); packed {
		return errors.Join(err, takeFile(objects, base+".idx", take))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func takeFile(dir fs.FS, name string, take func(string, io.Reader) error) error {
	file, err := dir.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(take(name, file), file.Close())
}

// Rebuild makes a bare repository in dir from what Refs and EachObjectFile gave, and checks that nothing is missing.
func Rebuild(dir string, objects fs.FS, refs map[string]string) error {
	if err := rebuild(dir, objects, refs); err != nil {
		return fmt.Errorf("rebuild the repository: %w", err)
	}
	return nil
}

func rebuild(dir string, objects fs.FS, refs map[string]string) error {
	repo, err := git.PlainInitWithOptions(dir, initOptions(true))
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(dir, "objects"), objects); err != nil {
		return err
	}
	var tips []plumbing.Hash
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		ref := plumbing.NewReferenceFromStrings(name, refs[name])
		if err := ref.Name().Validate(); err != nil {
			return err
		}
		if err := repo.Storer.SetReference(ref); err != nil {
			return err
		}
		tips = append(tips, ref.Hash())
	}
	_, err = revlist.Objects(newStorage(dir), tips, nil) // It fails at the first object that is missing.
	return err
}
