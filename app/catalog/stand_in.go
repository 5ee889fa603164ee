package catalog

import (
	"io/fs"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
)

// WithModule returns a copy of the catalog with one more kind, which is the module in dir.
func (c *Catalog) WithModule(repo fs.FS, name, dir string) *Catalog {
	kind := newKind(&c.Settings, settings.Kind{Name: name, Dir: dir})
	kind.Broken = kind.load(repo)
	more := *c
	more.Kinds = append(slices.Clip(c.Kinds), kind)
	return &more
}
