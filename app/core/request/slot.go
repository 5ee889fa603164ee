package request

import (
	"fmt"
)

// Slot is where a resource's values live in the platform repo.
type Slot struct {
	File string `json:"file"`
	// Variable and Key name an entry of a map in a file that others share. They are "" for a file of its own.
	Variable string `json:"variable,omitempty"`
	Key      string `json:"key,omitempty"`
	// Vacancy is how the file wrote that map before the entry came, if it had no other.
	Vacancy string `json:"vacancy,omitempty"`
	Placement
}

// SlotKind is a way to keep a resource's values. Package platform has the code for each.
type SlotKind int

// The kinds of slot.
const (
	OwnFile SlotKind = iota
	MapEntry
)

// SlotTraits are what follows from a slot's kind for its rights and its pages. Code asks for a trait, so that a new kind is
// one more row in the table below.
type SlotTraits struct {
	// Noun is what a page calls such a slot.
	Noun string
	// NamesTeam is true if the slot's place says whose it is. Otherwise an admin assigns it, and it may be another team's.
	NamesTeam bool
	// SharesFile and SharesRoot are true if other resources, of any team, are in the same file or the same state.
	SharesFile, SharesRoot bool
}

var slotTraits = map[SlotKind]SlotTraits{
	OwnFile:  {Noun: "File", NamesTeam: true},
	MapEntry: {Noun: "Entry", SharesFile: true, SharesRoot: true},
}

// Kind is told from the fields that are stored.
func (s Slot) Kind() SlotKind {
	if s.Variable != "" {
		return MapEntry
	}
	return OwnFile
}

// Traits returns the row of the slot's kind.
func (s Slot) Traits() SlotTraits { return slotTraits[s.Kind()] }

// String is part of the seal, so it must not change for a kind that is released.
func (s Slot) String() string {
	if s.Kind() == MapEntry {
		return fmt.Sprintf("%s[%q] in %s", s.Variable, s.Key, s.File)
	}
	return s.File
}
