package platform

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// blocks lists the blocks of sutler.hcl that resources depend on.
func (s *Snapshot) blocks() []stranded.Block {
	var blocks []stranded.Block
	for _, team := range s.Catalog.Teams {
		blocks = append(blocks, stranded.Block{Type: stranded.Team, Name: team.Name})
	}
	for _, kind := range s.Catalog.Kinds {
		blocks = append(blocks, stranded.Block{Type: stranded.Kind, Name: kind.Name})
	}
	for _, shared := range s.Catalog.SharedMaps() {
		blocks = append(blocks, stranded.Block{Type: stranded.SharedMap, Name: shared.Kind, Environment: shared.Environment})
	}
	for _, e := range s.Catalog.Environments {
		blocks = append(blocks, stranded.Block{Type: stranded.Environment, Name: e.Name})
		for _, target := range e.Targets {
			blocks = append(blocks, stranded.Block{Type: stranded.Target, Name: target.Name, Environment: e.Name})
		}
	}
	return blocks
}

// RemovedBlocks lists the blocks that sutler.hcl has at this commit, and no longer has at next.
func (s *Snapshot) RemovedBlocks(next *Snapshot) []stranded.Block {
	kept := next.blocks()
	return slices.DeleteFunc(s.blocks(), func(block stranded.Block) bool { return slices.Contains(kept, block) })
}

// Stranded groups the resources and the open requests that depend on a block which sutler.hcl does not have at this commit.
func (s *Snapshot) Stranded(resources []request.Resource, open []request.Request) []stranded.Group {
	return s.groupByBlock(s.lacks(), resources, open)
}

// StrandedWithout groups the resources and the open requests that depend, at this commit, on one of those blocks.
func (s *Snapshot) StrandedWithout(removed []stranded.Block, resources []request.Resource, open []request.Request) []stranded.Group {
	return s.groupByBlock(func(block stranded.Block) bool { return slices.Contains(removed, block) }, resources, open)
}

func (s *Snapshot) lacks() func(stranded.Block) bool {
	present := map[stranded.Block]bool{}
	for _, block := range s.blocks() {
		present[block] = true
	}
	return func(block stranded.Block) bool { return !present[block] }
}

func (s *Snapshot) groupByBlock(gone func(stranded.Block) bool, resources []request.Resource, open []request.Request) []stranded.Group {
	var groups []stranded.Group
	groupOf := func(id request.ResourceID, at request.Slot) *stranded.Group {
		needed := s.blocksOf(id, at)
		first := slices.IndexFunc(needed, gone)
		if first < 0 {
			return nil
		}
		i := slices.IndexFunc(groups, func(group stranded.Group) bool { return group.Block == needed[first] })
		if i < 0 {
			i = len(groups)
			groups = append(groups, stranded.Group{Block: needed[first]})
		}
		return &groups[i]
	}
	for _, resource := range resources {
		if group := groupOf(resource.ID, resource.Slot); group != nil {
			group.Resources = append(group.Resources, resource.ID)
		}
	}
	for _, r := range open {
		group := groupOf(r.Resource, r.Slot)
		if group == nil && r.Transfers() {
			group = groupOf(r.Destination(), r.DestinationSlot())
		}
		if group != nil {
			group.Requests = append(group.Requests, stranded.Request{ID: r.ID, Resource: r.Resource})
		}
	}
	return groups
}

// blocksOf lists the blocks that a resource depends on. The team comes last, since a transfer helps only if the others stay.
func (s *Snapshot) blocksOf(id request.ResourceID, at request.Slot) []stranded.Block {
	blocks := []stranded.Block{{Type: stranded.Environment, Name: id.Environment}, {Type: stranded.Kind, Name: id.Kind}}
	if at.Kind() == request.MapEntry {
		blocks = append(blocks, stranded.Block{Type: stranded.SharedMap, Name: id.Kind, Environment: id.Environment})
	}
	if target := s.Catalog.TargetName(id, at.Target); target != "" {
		blocks = append(blocks, stranded.Block{Type: stranded.Target, Name: target, Environment: id.Environment})
	}
	return append(blocks, stranded.Block{Type: stranded.Team, Name: id.Team})
}

// writtenBySutler ends the comment that Sutler puts at the top of each new resource's file.
const writtenBySutler = "Change them through Sutler."

// StrandedFiles is Stranded for the resources that have a file of their own in git. It needs no database.
func (s *Snapshot) StrandedFiles() ([]stranded.Group, error) {
	names, err := fs.Glob(s.Files, layout.Slot(request.ResourceID{Environment: "*", Team: "*", Kind: "*", Name: "*"}).File)
	if err != nil {
		return nil, fmt.Errorf("list the resources' files: %w", err)
	}
	var resources []request.Resource
	for _, name := range names {
		id, isSlot := resourceOfFile(name)
		if !isSlot || !id.Valid() {
			continue
		}
		file, _ := slot.ReadFile(s.Files, name) // What cannot be read records nothing.
		// An adopted repo may have var files of its own at such a path.
		if s.declaredParts(id) >= 2 || strings.Contains(file.Text, writtenBySutler) {
			at := layout.Slot(id)
			at.Placement = layout.ReadPlacement(file.Text)
			resources = append(resources, request.Resource{ID: id, Slot: at})
		}
	}
	return s.Stranded(resources, nil), nil
}

// declaredParts counts how many of a resource's environment, team and kind are in sutler.hcl.
func (s *Snapshot) declaredParts(id request.ResourceID) int {
	c := s.Catalog
	declared := []bool{c.Environment(id.Environment) != nil, c.HasTeam(id.Team), c.Kind(id.Kind) != nil}
	return len(slices.DeleteFunc(declared, func(is bool) bool { return !is }))
}

// Moves finds the stored resources whose file next has in another team's folder instead. files are the ones that differ.
func (s *Snapshot) Moves(next *Snapshot, files []string, stored []request.Resource) []stranded.Move {
	has := func(at *Snapshot, name string) bool {
		_, err := fs.Stat(at.Files, name)
		return err == nil
	}
	// left holds the resources that lose their file, by their address without the team.
	left := map[request.ResourceID][]request.ResourceID{}
	for _, resource := range stored {
		file := resource.Slot.File
		if resource.Slot.Kind() == request.OwnFile && slices.Contains(files, file) && !has(next, file) {
			key := resource.ID.WithTeam("")
			left[key] = append(left[key], resource.ID)
		}
	}
	var moves []stranded.Move
	for _, file := range slices.Sorted(slices.Values(files)) {
		id, isSlot := resourceOfFile(file)
		key := id.WithTeam("")
		if isSlot && id.Valid() && len(left[key]) > 0 && has(next, file) && !has(s, file) {
			moves = append(moves, stranded.Move{Resource: left[key][0], ToTeam: id.Team})
			left[key] = left[key][1:]
		}
	}
	return moves
}
