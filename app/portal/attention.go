package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Attention is a page of the resources that are not as git says, or do not work, and that no request is seeing to.
type Attention struct {
	Paged[Resource]
	// Rollouts count, on all pages, those whose module has changed and that the actor can ask to sync.
	Rollouts []Rollout
}

// Rollout is the resources of one kind in one environment.
type Rollout struct {
	Kind, Environment string
	Resources         int
}

// Attention lists what needs someone's attention.
func (p *Portal) Attention(ctx context.Context, a access.Actor, s Search, page int) (v Attention, err error) {
	list, err := p.troubled(ctx, a, s)
	for _, r := range list {
		if !rollsOut(a, r) {
			continue
		}
		i := slices.IndexFunc(v.Rollouts, func(o Rollout) bool { return o.Kind == r.ID.Kind && o.Environment == r.ID.Environment })
		if i < 0 {
			i, v.Rollouts = len(v.Rollouts), append(v.Rollouts, Rollout{Kind: r.ID.Kind, Environment: r.ID.Environment})
		}
		v.Rollouts[i].Resources++
	}
	v.Paged = paged(list, page)
	return v, err
}

func rollsOut(a access.Actor, r Resource) bool {
	return r.Lag == platform.CodeChanged && a.Can(access.Maintain, r.ID)
}

func (p *Portal) troubled(ctx context.Context, a access.Actor, s Search) ([]Resource, error) {
	main, err := p.Source.Main()
	if err == nil {
		s, err = p.checkSearch(a, s)
	}
	if err != nil {
		return nil, err
	}
	// Requests are read first, so one that is published meanwhile is in either list.
	busy, busyErr := p.Store.Busy(ctx)
	list, listErr := p.withStatus(ctx, a, main, store.ResourceFilter{Scope: scope(a), Search: s})
	filed, err := main.Filed()
	if err := cmp.Or(busyErr, listErr, err); err != nil {
		return nil, err
	}
	stored, matches := map[request.ResourceID]bool{}, matcher(s.Text)
	for _, r := range list {
		stored[r.ID] = true
	}
	for _, id := range filed {
		wanted := cmp.Or(s.Environment, id.Environment) == id.Environment && cmp.Or(s.Kind, id.Kind) == id.Kind && cmp.Or(s.Team, id.Team) == id.Team
		if wanted && !stored[id] && matches(id.String()) && a.Can(access.See, id) {
			added := store.Checked{Resource: main.Unplaced(id)}
			list = append(list, Resource{Resource: added.Resource, Kind: kindOf(main, id), Status: p.status(a, main, added, nil)})
		}
	}
	slices.SortFunc(list, func(x, y Resource) int { return cmp.Compare(x.ID.String(), y.ID.String()) })
	return slices.DeleteFunc(list, func(r Resource) bool {
		unseen := r.Sync == SyncUnknown && r.Drift.Failure == nil && r.Lag == platform.None
		return busy[r.ID.String()] || (r.Sync == Synced || unseen) && r.Health != Unhealthy
	}), nil
}

// MaxRollout is the most requests that one call to SyncAll opens.
const MaxRollout = 200

// SyncAll opens a sync request for each root that matches, and whose module has changed. It returns those, and why it left any out.
func (p *Portal) SyncAll(ctx context.Context, a access.Actor, s Search) (opened []request.Request, refused []string, err error) {
	if request.CleanName(s.Kind) == "" {
		return nil, nil, fault.InvalidField("kind", "Name the kind whose module has changed.")
	}
	list, err := p.troubled(ctx, a, s)
	if err == nil && len(list) == 0 {
		err = p.Misspelt(s)
	}
	syncing, syncingErr := p.Store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Search: Search{Kind: request.CleanName(s.Kind)}, OnlyOpen: true, Limit: InboxLimit})
	if err := cmp.Or(err, syncingErr); err != nil {
		return nil, nil, err
	}
	covered := map[request.RootID]bool{}
	for _, r := range syncing {
		covered[r.Root] = covered[r.Root] || r.Action == request.Sync
	}
	for _, resource := range list {
		if !rollsOut(a, resource) || covered[resource.Root] || len(opened) == MaxRollout {
			continue
		}
		r, err := p.Submit(ctx, a, Wish{Action: request.Sync, Resource: resource.ID, Answers: catalog.Typed{}, Reason: "Apply the changed module."})
		switch covered[resource.Root] = err == nil; {
		case err == nil:
			opened = append(opened, r)
		case fault.Is(err, fault.KindInternal):
			return opened, refused, err
		default:
			refused = append(refused, resource.ID.String()+": "+err.Error())
		}
	}
	return opened, refused, nil
}
