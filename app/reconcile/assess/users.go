package assess

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// addUsers records what the plan means for the resources that use this one's outputs. Those that wait for a new resource get the
// outputs that are known already. For one that exists, the plan names the outputs that would put its users out of sync.
func (a assessor) addUsers(ctx context.Context, p *request.Plan, findings *store.Findings) error {
	r := a.Request
	if r.Current.Destroys() {
		return nil
	}
	users, err := a.Store.Users(ctx, r.Resource)
	if err != nil || len(users) == 0 {
		return err
	}
	planned := a.root.Form.Kind.Publishable(a.root.Slot.Outputs(a.parsed.After, r.Resource.Kind, r.Slot).Outputs)
	known := slices.DeleteFunc(planned, func(o request.Output) bool { return !plan.IsKnown(o) })
	resource, err := a.Store.Resource(ctx, r.Resource)
	if errors.Is(err, store.ErrNotFound) {
		findings.Outputs = known
		return nil
	}
	if err != nil {
		return err
	}
	for _, user := range users {
		name := user.Link.Output
		before, _ := resource.Output(name)
		after, _ := request.FindOutput(known, name)
		if !request.SameJSON(before.Value, after.Value) && !slices.Contains(p.ChangesUsed, name) {
			p.ChangesUsed = append(p.ChangesUsed, name)
		}
	}
	slices.Sort(p.ChangesUsed)
	return nil
}
