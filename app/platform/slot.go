package platform

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Slot returns what a slot holds. For an entry that is its attributes in a fixed form, so that nobody's comments or
// alignment make a conflict. The error is a *tfvars.Refusal where the file is at fault.
func (s *Snapshot) Slot(slot request.Slot) (request.Content, error) {
	if !slot.Shared() {
		return ReadFile(s.Files, slot.File)
	}
	entries, err := s.entries(slot)
	if err != nil {
		return request.Content{}, err
	}
	entry, err := entries.Entry(slot.Key)
	if err != nil || entry == nil {
		return request.Content{}, err
	}
	return request.Holding(entry.Text()), nil
}

// Values is nil for a slot that holds nothing that can be read.
func Values(slot request.Content) tfvars.Values {
	values, err := tfvars.Parse("", []byte(slot.Text))
	if err != nil || !slot.Present {
		return nil
	}
	return values
}

// SlotAt is Slot at any commit.
func (s *Source) SlotAt(commit string, slot request.Slot) (request.Content, error) {
	files, err := s.repo.Tree(commit)
	if err != nil {
		return request.Content{}, err
	}
	return (&Snapshot{Files: files}).Slot(slot)
}

// entries takes the map that the catalog has read, if it has.
func (s *Snapshot) entries(slot request.Slot) (*tfvars.Map, error) {
	if s.Broken == nil && s.Catalog != nil {
		for _, shared := range s.Catalog.SharedMaps() {
			if shared.Broken == nil && shared.Map != nil && shared.File == slot.File && shared.Variable == slot.Variable {
				return shared.Map, nil
			}
		}
	}
	return readMap(s.Files, slot)
}

func readMap(files fs.FS, slot request.Slot) (*tfvars.Map, error) {
	content, err := ReadFile(files, slot.File)
	if err == nil && !content.Present {
		err = &tfvars.Refusal{File: slot.File, Line: 1, Reason: "the file is gone"}
	}
	if err != nil {
		return nil, err
	}
	file, err := tfvars.Read(slot.File, content.Text)
	if err != nil {
		return nil, err
	}
	return file.Map(slot.Variable)
}

// ReadFile returns what a file holds in a tree.
func ReadFile(files fs.FS, name string) (request.Content, error) {
	text, err := fs.ReadFile(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return request.Content{}, nil
	}
	if err != nil {
		return request.Content{}, fmt.Errorf("read the slot: %w", err)
	}
	return request.Holding(string(text)), nil
}

// Edited returns the slot's whole file as it is once the slot holds content.
func Edited(files fs.FS, slot request.Slot, content request.Content) (request.Content, error) {
	if !slot.Shared() {
		return content, nil
	}
	entries, err := readMap(files, slot)
	if err != nil {
		return request.Content{}, err
	}
	if !content.Present {
		text, err := entries.Remove(slot.Key, slot.Vacancy)
		return request.Holding(text), err
	}
	values, err := tfvars.Parse(slot.File, []byte(content.Text))
	if err != nil {
		return request.Content{}, err
	}
	text, err := entries.Put(slot.Key, values)
	return request.Holding(text), err
}

// Unplaced returns a resource that is yet to be made, with the slot and the root that it would get.
func (s *Snapshot) Unplaced(id request.ResourceID) request.Resource {
	if shared := s.shared(id); shared != nil {
		return request.Resource{ID: id, Slot: shared.Slot(id.Name), Root: shared.Root()}
	}
	return request.Resource{ID: id, Slot: layout.Slot(id), Root: layout.Root(id)}
}

// Placed lets an entry follow its map, wherever sutler.hcl now says that is. A file of its own stays where it is.
func (s *Snapshot) Placed(resource request.Resource) request.Resource {
	if shared := s.shared(resource.ID); shared != nil && resource.Slot.Shared() {
		resource.Slot.File, resource.Slot.Variable, resource.Root = shared.File, shared.Variable, shared.Root()
	}
	return resource
}

// Entries lists what the map of like's kind and environment holds, as if each entry were applied as it stands. They have no Team.
func (s *Snapshot) Entries(like request.ResourceID) (list []request.Resource) {
	shared := s.shared(like)
	if shared == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(shared.Map.Without(""))) {
		id := request.ResourceID{Environment: like.Environment, Kind: like.Kind, Name: request.NameOfKey(key)}
		if values, err := shared.Map.Entry(key); err == nil {
			list = append(list, request.Resource{ID: id, Slot: shared.Slot(key), Root: shared.Root(), Applied: values.Text()})
		}
	}
	return list
}

// shared is nil unless the resource is an entry of a map that can be used.
func (s *Snapshot) shared(id request.ResourceID) *catalog.Shared {
	if kind := s.Catalog.Kind(id.Kind); kind != nil && kind.Fault(id.Environment) == nil {
		return kind.Shared[id.Environment]
	}
	return nil
}
