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
	home, err := s.homeOf(id, at)
	if err != nil || home.last == target {
		return err
	}
	advice := fmt.Sprintf("set earlier_resources = true in the block of the target that they are really in, such as %q", home.last)
	if at.Traits().SharesRoot {
		advice = fmt.Sprintf("name the target that they are really in, such as target = %q, in the kind's shared block", home.last)
	}
	return fmt.Errorf("resources of kind %q in %s that were made without a target have counted as being in %q, "+
		"which is no longer the default target in sutler.hcl; %s", id.Kind, id.Environment, home.last, advice)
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
	if at.Target != "" || environment == nil || len(environment.Targets) == 0 {
		return home{last: at.Target}, nil
	}
	implied := environment.ImpliedTarget(id.Kind)
	if s.homes == nil {
		return home{first: implied, last: implied}, nil
	}
	all, err := s.homes()
	if err != nil {
		return home{}, fmt.Errorf("read the history of %s: %w", layout.Settings, err)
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
