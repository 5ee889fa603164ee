package platform

import (
	"io/fs"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Held returns what git holds in the place that a request edits. For a transfer that moves a file, that place is both files, and
// the content says which of them has the values. The error is as from ReadSlot.
func (s *Snapshot) Held(r *request.Request) (request.Content, error) {
	old, err := s.ReadSlot(r.Slot)
	if err != nil || !r.MovesFile() {
		return old, err
	}
	moved, err := s.ReadSlot(r.Move.Slot)
	if err != nil || !moved.Present {
		return old, err
	}
	moved.Moved = true
	if old.Present { // No edit starts from two files or leads to them, so this is a conflict for any.
		moved.Text = "# " + r.Slot.File + " exists too.\n" + moved.Text
	}
	return moved, nil
}

// EditedFiles returns, by name, each of the request's files as it is once the current revision is written on top of files.
func EditedFiles(files fs.FS, r *request.Request) (map[string]request.Content, error) {
	after := r.Current.Edit.After
	at := r.Slot
	if after.Moved {
		at, after.Moved = r.Move.Slot, false
	}
	edited := map[string]request.Content{}
	for _, name := range r.Files() {
		edited[name] = request.Content{}
	}
	file, err := Edited(files, at, after)
	edited[at.File] = file
	return edited, err
}

// MadeAt reports whether another team's file of the same name says that its resource was made at that address, and so has its state.
func (s *Snapshot) MadeAt(id request.ResourceID) bool {
	names, _ := fs.Glob(s.Files, layout.Slot(id.WithTeam("*")).File) // A valid name has no wildcard, so the pattern is valid.
	for _, name := range names {
		other, isSlot := resourceOfFile(name)
		if isSlot && other != id && s.PlaceNew(other).Slot.OriginalID(other) == id {
			return true
		}
	}
	return false
}

// SlotAfterTransfer returns the slot that a resource gets with its new address. Only a slot whose place names the team moves.
func (s *Snapshot) SlotAfterTransfer(from request.ResourceID, at request.Slot, to request.ResourceID) request.Slot {
	moved := at
	if at.Traits().NamesTeam {
		moved = s.PlaceNew(to).Slot
	}
	moved.Placement = at.After(from, to)
	return moved
}
