package platform

import (
	"io/fs"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/platform/slot/ownfile"
	"github.com/sutler-portal/sutler/app/platform/slot/sharedmap"
)

// slotKinds has the code for each kind of slot. Only kindOf and kindFor choose among them.
var slotKinds = map[request.SlotKind]slot.Kind{
	request.OwnFile:  ownfile.Kind{},
	request.MapEntry: sharedmap.Kind{},
}

// kindOf returns the kind of a slot that exists, or has been stored.
func kindOf(at request.Slot) slot.Kind {
	return slotKinds[at.Kind()]
}

// kindFor returns the kind of slot that a new resource gets.
func (s *Snapshot) kindFor(id request.ResourceID) slot.Kind {
	if sharedmap.Holds(s.Catalog, id) {
		return sharedmap.Kind{}
	}
	return ownfile.Kind{}
}

// ReadSlot returns what a slot holds. The error is a *tfvars.Refusal where the file is at fault.
func (s *Snapshot) ReadSlot(at request.Slot) (request.Content, error) {
	repo := slot.Repo{Files: s.Files}
	if s.Broken == nil { // Otherwise the catalog is of an earlier commit.
		repo.Catalog = s.Catalog
	}
	return kindOf(at).Read(repo, at)
}

// ReadSlotAt returns what a slot holds at any commit, and reads no catalog.
func (s *Source) ReadSlotAt(commit string, at request.Slot) (request.Content, error) {
	files, err := s.repo.Tree(commit)
	if err != nil {
		return request.Content{}, err
	}
	return kindOf(at).Read(slot.Repo{Files: files}, at)
}

// Edited returns the slot's whole file as it is once the slot holds values.
func Edited(files fs.FS, at request.Slot, values request.Content) (request.Content, error) {
	return kindOf(at).Write(files, at, values)
}

// MustRewrite reports that an edit of the slot which was made on base has to be made again on this commit.
func (s *Snapshot) MustRewrite(base func() (fs.FS, error), at request.Slot) (bool, error) {
	return kindOf(at).MustRewrite(base, s.Files, at)
}

// Values is nil for a slot that holds nothing that can be read.
func Values(content request.Content) tfvars.Values {
	values, err := tfvars.Parse("", []byte(content.Text))
	if err != nil || !content.Present {
		return nil
	}
	return values
}

// PlaceNew returns a resource that is yet to be made, with the slot and the root that it would get.
func (s *Snapshot) PlaceNew(id request.ResourceID) request.Resource {
	return s.kindFor(id).Place(slot.Repo{Files: s.Files, Catalog: s.Catalog}, id)
}

// Locate returns a stored resource with the slot and the root that it has at this commit.
func (s *Snapshot) Locate(resource request.Resource) request.Resource {
	return kindOf(resource.Slot).Locate(s.Catalog, resource)
}

// Adoptable lists what the repo holds for like's kind and environment without naming a team, as if each were applied as it stands.
func (s *Snapshot) Adoptable(like request.ResourceID) []request.Resource {
	return s.kindFor(like).Adoptable(s.Catalog, like)
}

// Objects tells which of its root's objects a resource makes with any of those values.
func (s *Snapshot) Objects(id request.ResourceID, at request.Slot, versions ...request.Content) slot.Objects {
	return kindOf(at).Objects(s.Catalog, id, at, versions...)
}

// SlotRoot returns what the kind of slot knows of a resource's root, without gathering its files.
func SlotRoot(form *catalog.Form, at request.Slot, id request.RootID) slot.Root {
	return kindOf(at).Root(form, at, id)
}
