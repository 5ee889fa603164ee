// Package ownfile keeps each resource's values in a var file of its own. The resource then has a root, and a state, to itself.
package ownfile

import (
	"io/fs"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// Kind implements slot.Kind.
type Kind struct{}

// Read returns the file as it is.
func (Kind) Read(repo slot.Repo, at request.Slot) (request.Content, error) {
	return slot.ReadFile(repo.Files, at.File)
}

// Write returns the values, which are the whole file.
func (Kind) Write(_ fs.FS, _ request.Slot, values request.Content) (request.Content, error) {
	return values, nil
}

// MustRewrite is false: any change to the file on main is a conflict, which is found by reading the slot.
func (Kind) MustRewrite(func() (fs.FS, error), fs.FS, request.Slot) (bool, error) { return false, nil }

// Place goes by the placement that the resource's file records, if git has that file already.
func (Kind) Place(repo slot.Repo, id request.ResourceID) request.Resource {
	at := layout.Slot(id)
	file, _ := slot.ReadFile(repo.Files, at.File) // What cannot be read records nothing.
	at.Placement = layout.ReadPlacement(file.Text)
	if !request.ValidName(at.OriginalTeam) || at.OriginalTeam == id.Team {
		at.OriginalTeam = ""
	}
	if !request.ValidName(at.OriginalName) || at.OriginalName == id.Name {
		at.OriginalName = ""
	}
	return request.Resource{ID: id, Slot: at, Root: layout.Root(at.OriginalID(id))}
}

// Locate leaves the resource where it was made.
func (Kind) Locate(_ *catalog.Catalog, resource request.Resource) request.Resource { return resource }

// Adoptable finds nothing, since a file's path names its team.
func (Kind) Adoptable(*catalog.Catalog, request.ResourceID) []request.Resource { return nil }

// Objects are all of the root's.
func (Kind) Objects(*catalog.Catalog, request.ResourceID, request.Slot, ...request.Content) slot.Objects {
	return everything{}
}

// Root implements slot.Kind.
func (Kind) Root(form *catalog.Form, at request.Slot, id request.RootID) slot.Root {
	return root{form: form, at: at, id: id}
}

type everything struct{}

func (everything) Owns(string) bool                { return true }
func (everything) OwnsAny(addresses []string) bool { return len(addresses) > 0 }
func (everything) Whole() bool                     { return true }
