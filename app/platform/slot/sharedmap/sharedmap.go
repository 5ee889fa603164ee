// Package sharedmap keeps each resource's values as one entry of a map, in a var file that the platform team also edits by hand.
// All the entries share one root, and so one state.
package sharedmap

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// Kind implements slot.Kind.
type Kind struct{}

// Holds reports whether the catalog keeps such a resource in a map that can be used.
func Holds(c *catalog.Catalog, id request.ResourceID) bool { return mapOf(c, id) != nil }

// mapOf is nil unless the resource is an entry of a map that can be used.
func mapOf(c *catalog.Catalog, id request.ResourceID) *sharedroot.Map {
	kind := c.Kind(id.Kind)
	if kind == nil || kind.Fault(id.Environment) != nil {
		return nil
	}
	return kind.Shared[id.Environment]
}

// Read returns the entry's attributes in a fixed form, so that nobody's comments or alignment make a conflict.
func (Kind) Read(repo slot.Repo, at request.Slot) (request.Content, error) {
	entries, err := findMap(repo, at)
	if err != nil {
		return request.Content{}, err
	}
	entry, err := entries.Entry(at.Key)
	if err != nil || entry == nil {
		return request.Content{}, err
	}
	return contentOf(entries, at.Key, entry), nil
}

// contentOf returns what the slot of an entry holds: its values, and the notes that it starts with.
func contentOf(entries *tfvars.Map, key string, values tfvars.Values) request.Content {
	notes := request.Holding(strings.Join(entries.Comments(key, request.IsNote), "\n"))
	return request.Holding(values.Text()).WithNotesOf(notes)
}

// findMap takes the map that the catalog has read, if it has.
func findMap(repo slot.Repo, at request.Slot) (*tfvars.Map, error) {
	if repo.Catalog != nil {
		for _, shared := range repo.Catalog.SharedMaps() {
			if shared.Broken == nil && shared.Entries != nil && shared.File == at.File && shared.Variable == at.Variable {
				return shared.Entries, nil
			}
		}
	}
	return readMap(repo.Files, at)
}

func readMap(files fs.FS, at request.Slot) (*tfvars.Map, error) {
	content, err := slot.ReadFile(files, at.File)
	if err != nil {
		return nil, err
	}
	if !content.Present {
		return nil, &tfvars.Refusal{File: at.File, Line: 1, Reason: "the file is gone"}
	}
	return parseMap(content.Text, at)
}

func parseMap(text string, at request.Slot) (*tfvars.Map, error) {
	file, err := tfvars.Read(at.File, text)
	if err != nil {
		return nil, err
	}
	return file.Map(at.Variable)
}

// Write changes only the bytes of the entry.
func (Kind) Write(files fs.FS, at request.Slot, values request.Content) (request.Content, error) {
	entries, err := readMap(files, at)
	if err != nil {
		return request.Content{}, err
	}
	if !values.Present {
		text, err := entries.Remove(at.Key, at.Vacancy)
		return request.Holding(text), err
	}
	attributes, err := tfvars.Parse(at.File, []byte(values.Text))
	if err != nil {
		return request.Content{}, err
	}
	text, err := entries.Put(at.Key, attributes)
	if err != nil {
		return request.Content{}, err
	}
	entries, err = parseMap(text, at)
	if err != nil {
		return request.Content{}, err
	}
	if slices.Equal(contentOf(entries, at.Key, nil).NoteLines(), values.NoteLines()) {
		return request.Holding(text), nil
	}
	text, err = entries.PutComments(at.Key, request.IsNote, values.NoteLines())
	return request.Holding(text), err
}

// MustRewrite is true after any change to the file. Git would merge the two line by line, or not at all.
func (Kind) MustRewrite(base func() (fs.FS, error), main fs.FS, at request.Slot) (bool, error) {
	files, err := base()
	if err != nil {
		return false, err
	}
	then, err := slot.ReadFile(files, at.File)
	if err != nil {
		return false, err
	}
	now, err := slot.ReadFile(main, at.File)
	return then != now, err
}

// Place is for a resource that Holds is true of.
func (Kind) Place(repo slot.Repo, id request.ResourceID) request.Resource {
	shared := mapOf(repo.Catalog, id)
	return request.Resource{ID: id, Slot: shared.Slot(id.Name), Root: shared.Root()}
}

// Locate lets an entry follow its map, wherever sutler.hcl now says that is.
func (Kind) Locate(c *catalog.Catalog, resource request.Resource) request.Resource {
	if shared := mapOf(c, resource.ID); shared != nil {
		resource.Slot.File, resource.Slot.Variable = shared.File, shared.Variable
		resource.Root = shared.Root()
	}
	return resource
}

// Adoptable lists every entry of the map.
func (Kind) Adoptable(c *catalog.Catalog, like request.ResourceID) (list []request.Resource) {
	shared := mapOf(c, like)
	if shared == nil {
		return nil
	}
	for _, key := range shared.Entries.Keys {
		id := request.ResourceID{Environment: like.Environment, Kind: like.Kind, Name: request.NameOfKey(key)}
		if values, err := shared.Entries.Entry(key); err == nil {
			applied := contentOf(shared.Entries, key, values).Text
			list = append(list, request.Resource{ID: id, Slot: shared.Slot(key), Root: shared.Root(), Applied: applied})
		}
	}
	return list
}

// Objects are found by evaluating the root's for_each with and without the entry. There is none if the map cannot be used.
func (Kind) Objects(c *catalog.Catalog, id request.ResourceID, at request.Slot, versions ...request.Content) slot.Objects {
	kind := c.Kind(id.Kind)
	if kind == nil {
		return nothing{}
	}
	shared := kind.Shared[id.Environment]
	if shared == nil || shared.Broken != nil || shared.Entries == nil {
		return nothing{}
	}
	return entryObjects{shared.Ownership(at.Key, versions...)}
}

// Root implements slot.Kind.
func (Kind) Root(form *catalog.Form, at request.Slot, id request.RootID) slot.Root {
	return root{shared: form.Shared, at: at, id: id}
}

type entryObjects struct{ *sharedroot.Ownership }

func (entryObjects) Whole() bool { return false }

type nothing struct{}

func (nothing) Owns(string) bool      { return false }
func (nothing) OwnsAny([]string) bool { return false }
func (nothing) Whole() bool           { return false }
