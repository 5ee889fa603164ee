package reconcile

import (
	"context"
	"reflect"
	"slices"

	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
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
	return func(addresses []string) func(string, bool) plan.Part {
		keys, passers := []string{j.r.Slot.Key}, []func(string) bool{}
		for _, sibling := range shared.Siblings {
			var theirs []string
			for _, other := range passing {
				if other.Resource.Kind == sibling.Kind {
					theirs = append(theirs, other.Slot.Key)
				}
			}
			if sibling == shared {
				keys = append(keys, theirs...)
			}
			if len(theirs) > 0 && sibling.Map != nil {
				owner := sibling.Owners(addresses, append(slices.Clone(theirs), j.r.Slot.Key))
				passers = append(passers, func(address string) bool { return slices.Contains(theirs, owner(address)) })
			}
		}
		owner, unmade := shared.Owners(addresses, keys), j.r.Unmade()
		return func(address string, exists bool) plan.Part {
			switch {
			case owner(address) == j.r.Slot.Key && (!exists || !unmade): // A new entry owns nothing that is there already.
				return plan.Asked
			case slices.ContainsFunc(passers, func(owns func(string) bool) bool { return owns(address) }):
				return plan.Passing
			}
			return plan.Also
		}
	}
}

// watchOver lets a run's log tell which of its lines are the request's own. addresses are those of the plan, where there is one yet.
func (j *job) watchOver(rn *run, addresses []string) {
	if shared := rn.form.Shared; shared != nil {
		owner := shared.Owners(addresses, []string{j.r.Slot.Key})
		rn.foreign = func(address string) bool { return owner(address) != j.r.Slot.Key }
	}
}

// neighbours returns the root's other resources that the apply has brought up to date: it applied all that main holds.
func (j *job) neighbours(ctx context.Context, root *platform.Root, state plan.State) (changed []request.Resource, err error) {
	if root.Form.Shared == nil {
		return nil, nil
	}
	apply := j.r.Current.Apply
	applied, err := j.Source.At(apply.Commit)
	if err != nil {
		return nil, err
	}
	for _, sibling := range root.Form.Shared.Siblings {
		stored, err := j.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: sibling.Environment, Kind: sibling.Kind}})
		if err != nil {
			return nil, err
		}
		for _, was := range stored {
			is := applied.Placed(was)
			slot, err := applied.Slot(is.Slot)
			if err != nil || !slot.Present || is.ID == j.r.Resource || is.Root != j.r.Root {
				continue
			}
			if is.Applied != slot.Text || is.Inputs != apply.Inputs {
				is.AppliedAt = j.Now()
			}
			is.Applied, is.Inputs, is.Backend = slot.Text, apply.Inputs, apply.Backend
			if is.Outputs = applied.Catalog.Kind(sibling.Kind).Publishable(state.Entry(sibling.Output, is.Slot.Key).Outputs); !reflect.DeepEqual(is, was) {
				changed = append(changed, is)
			}
		}
	}
	return changed, nil
}
