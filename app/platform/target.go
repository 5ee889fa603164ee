package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// PlaceIn is PlaceNew for a resource that is to go in a target, which may be "". An entry of a shared map records no target,
// since its whole root is in one.
func (s *Snapshot) PlaceIn(id request.ResourceID, target string) request.Resource {
	resource := s.PlaceNew(id)
	if !resource.Slot.Traits().SharesRoot {
		resource.Slot.Target = target
	}
	return resource
}

// CheckTarget returns why Sutler cannot be sure which account a resource is in, or nil. Its error is for the platform team to fix.
func (s *Snapshot) CheckTarget(id request.ResourceID, at request.Slot) error {
	if _, err := s.Catalog.TargetOf(id, at.Target); err != nil {
		return err
	}
	target := s.Catalog.TargetName(id, at.Target)
	if err := s.checkRecordedTarget(at, target); err != nil {
		return err
	}
	return s.CheckHome(id, at)
}

// CheckHome is the part of CheckTarget that reads no resource's file. It refuses a slot that records no target, if sutler.hcl
// no longer implies the one that such resources have been in.
func (s *Snapshot) CheckHome(id request.ResourceID, at request.Slot) error {
	home, err := s.homeOf(id, at)
	if err != nil || home.last == s.Catalog.TargetName(id, at.Target) {
		return err
	}
	return fmt.Errorf("resources of kind %q in %s that record no target have counted as being in %q, and sutler.hcl no longer says so; %s",
		id.Kind, id.Environment, home.last, s.adviceToRestore(id, at, home.last))
}

// adviceToRestore says how to make sutler.hcl imply that target again.
func (s *Snapshot) adviceToRestore(id request.ResourceID, at request.Slot, name string) string {
	target, kind := s.Catalog.Environment(id.Environment).Target(name), s.Catalog.Kind(id.Kind)
	switch {
	case target == nil && s.Catalog.TargetName(id, "") == "":
		return fmt.Sprintf("put that target block back, or set earlier_resources_from = %q in the environment's block to use none", name)
	case target == nil:
		return "put that target block back"
	case at.Traits().SharesRoot:
		return fmt.Sprintf("set target = %q in the kind's shared block", name)
	case target.Kinds.Allows(id.Kind):
		return "set earlier_resources = true in the block of that target, and of no other"
	case kind == nil || kind.Dir == standInDir:
		return "put the kind's block back, and add the kind to that target's kinds"
	default:
		return fmt.Sprintf("set earlier_kinds = [%q] in the block of that target", id.Kind)
	}
}

// checkRecordedTarget refuses a file whose comment names another target than the one that its resource is in.
// A file may lack the comment, since Sutler has stored the target too.
func (s *Snapshot) checkRecordedTarget(at request.Slot, target string) error {
	if at.Traits().SharesFile {
		return nil
	}
	content, _ := s.ReadSlot(at) // What cannot be read records nothing.
	switch recorded := layout.ReadPlacement(content.Text).Target; {
	case recorded == "" || recorded == target:
		return nil
	case target == "":
		return fmt.Errorf("%s names the target %.40q, but the resource was made without one and cannot be moved; remove that comment",
			at.File, recorded)
	default:
		return fmt.Errorf("%s names the target %.40q, but the resource is in %q and cannot be moved; change that comment back",
			at.File, recorded, target)
	}
}

// homeOf says where a resource has been so far. For one that records its target, there is no first home to compare with.
func (s *Snapshot) homeOf(id request.ResourceID, at request.Slot) (home, error) {
	environment := s.Catalog.Environment(id.Environment)
	if at.Target != "" || environment == nil {
		return home{last: at.Target}, nil
	}
	implied := environment.ImpliedTarget(id.Kind)
	all, err := s.homes()
	if err != nil {
		return home{}, err
	}
	found := all[offering{id.Environment, id.Kind}]
	return home{first: cmp.Or(found.first, implied), last: cmp.Or(found.last, implied)}, nil
}

// confineToTarget checks the root's target, takes other targets' values out of its files, and has its inputs cover the target.
//
// A resource from before there were targets keeps its digest while it is in its first home, so that adding targets voids no approval.
func (r *Root) confineToTarget() error {
	id, target := r.Form.Resource, r.Form.TargetName()
	if err := r.From.CheckTarget(id, r.at); err != nil {
		return err
	}
	maps.DeleteFunc(r.Files, func(name string, _ runner.File) bool {
		_, owner, isTargetValues := layout.ParseTargetValues(id.Environment, name)
		return isTargetValues && owner != target && r.Environment.Target(owner) != nil && !slices.Contains(r.VarFiles, name)
	})
	home, err := r.From.homeOf(id, r.at)
	if err != nil {
		return err
	}
	if target != home.first {
		r.SealedAlso = append(slices.Clip(r.SealedAlso), "target "+target)
	}
	return nil
}
