package reconcile

import (
	"context"
	"reflect"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// sorter tells the request's own objects from the rest of a shared root's. It is nil for a root of its own.
//
// passing are the requests that were landing while the plan was made. It may have seen the file from before one of them
// and the state from after, or the reverse. Their objects are left out: the final plan holds the lane, and sees none.
func (j *job) sorter(root *platform.Root, passing []request.Request) plan.Sorter {
	shared := root.Form.Shared
	if shared == nil {
		return nil
	}
	var passers []*catalog.Holding
	for _, sibling := range shared.Siblings {
		for _, other := range passing {
			if other.Resource.Kind == sibling.Kind && sibling.Broken == nil {
				passers = append(passers, sibling.Holding(other.Slot.Key, other.Versions()...))
			}
		}
	}
	asked, made := shared.Holding(j.r.Slot.Key, j.r.Versions()...), shared.Holding(j.r.Slot.Key, j.r.MadeVersions()...)
	return func(address string, exists bool) plan.Part {
		switch {
		case !exists && asked.Owns(address), exists && made.Owns(address): // New values take over nothing that is there already.
			return plan.Asked
		case slices.ContainsFunc(passers, func(other *catalog.Holding) bool { return other.Owns(address) }):
			return plan.Passing
		}
		return plan.Also
	}
}

// neighbours returns the root's other resources that the apply has brought up to date: it applied all that main holds.
func (j *job) neighbours(ctx context.Context, root *platform.Root, state plan.State) (changed []request.Resource, err error) {
	if root.Form.Shared == nil || j.r.Current.Plan.Partial {
		return nil, nil
	}
	apply, applied := j.r.Current.Apply, root.From
	for _, sibling := range root.Form.Shared.Siblings {
		stored, err := j.Store.AllChecked(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: sibling.Environment, Kind: sibling.Kind}})
		if err != nil {
			return nil, err
		}
		for _, was := range stored {
			is := applied.Placed(was.Resource)
			slot, err := applied.Slot(is.Slot)
			if err != nil || !slot.Present || is.ID == j.r.Resource || is.Root != j.r.Root {
				continue
			}
			if is.Applied != slot.Text || is.Inputs != apply.Inputs || is.Partial || len(was.Drift.Changes) > 0 {
				is.AppliedAt = j.Now()
			}
			if is.Applied != slot.Text || is.Inputs != apply.Inputs || is.Partial {
				is.Objects = nil // It may have more or fewer now.
			}
			is.Applied, is.Inputs, is.Backend, is.Partial = slot.Text, apply.Inputs, apply.Backend, false
			if is.Outputs = applied.Catalog.Kind(sibling.Kind).Publishable(state.Entry(sibling.Output, is.Slot.Key).Outputs); !reflect.DeepEqual(is, was.Resource) || was.Drift.Failure != nil {
				changed = append(changed, is)
			}
		}
	}
	return changed, nil
}

// checkSpared holds a plan that would destroy a resource whose entry was removed by hand, and so past the rules for deletions.
func (j *job) checkSpared(ctx context.Context, root *platform.Root, also []plan.Change) error {
	also = slices.DeleteFunc(slices.Clone(also), func(c plan.Change) bool { return c.Verb != plan.Destroy })
	if len(also) == 0 {
		return nil
	}
	for _, sibling := range root.Form.Shared.Siblings {
		stored, err := j.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: sibling.Environment, Kind: sibling.Kind}})
		if err != nil {
			return err
		}
		for _, other := range stored {
			if sibling.Broken != nil || other.ID == j.r.Resource {
				continue
			}
			if entry, _ := sibling.Map.Entry(other.Slot.Key); entry != nil {
				continue
			}
			own := sibling.Holding(other.Slot.Key, request.Holding(other.Applied))
			if slices.ContainsFunc(also, func(c plan.Change) bool { return own.Owns(c.Address) }) {
				return &holdError{cause: request.HoldSetup, message: "The plan would also destroy another resource, whose entry was removed from git by hand. " +
					"The platform team has to put that entry back, or have its team ask for the deletion."}
			}
		}
	}
	return nil
}
