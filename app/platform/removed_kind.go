package platform

import (
	"io/fs"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// standInDir is where the empty module of a removed kind appears to lie.
const standInDir = ".sutler-removed-kind"

// ForForgetting returns the snapshot on which a resource is forgotten. That is s itself, unless sutler.hcl no longer has the
// resource's kind. The kind is then an empty module, which is enough to take a root's objects out of its state.
//
// No other plan may be made on the result: with an empty module, it would destroy everything.
func (s *Snapshot) ForForgetting(id request.ResourceID) *Snapshot {
	if s.Broken != nil || s.Catalog.Kind(id.Kind) != nil || !id.Valid() {
		return s
	}
	standIn := *s
	standIn.Files = withEmptyModule{repo: s.Files, id: id}
	standIn.Catalog = s.Catalog.WithModule(standIn.Files, id.Kind, standInDir)
	standIn.inputs = new(sync.Map)
	return &standIn
}

// withEmptyModule is a repo with a module in standInDir, and without the platform values of id's kind, which this module would not accept.
type withEmptyModule struct {
	repo fs.FS
	id   request.ResourceID
}

func (w withEmptyModule) Open(name string) (fs.File, error) {
	top, _, _ := strings.Cut(name, "/")
	kind, _, ofTarget := layout.ParseTargetValues(w.id.Environment, name)
	hidden := ofTarget && kind == w.id.Kind || name == layout.PlatformValues(w.id.Environment, w.id.Kind)
	if top != standInDir && !hidden {
		return w.repo.Open(name)
	}
	return fstest.MapFS{standInDir + "/main.tf": {Data: []byte("# This kind has been removed from sutler.hcl.\n")}}.Open(name)
}
