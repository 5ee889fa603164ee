package portal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Resource is a resource with what its kind says about it.
type Resource struct {
	request.Resource
	// Status is filled in on its own page and in lists, but not on a team's.
	Status
	Kind *catalog.Kind
	// Values are the applied ones, as far as requesters may see them, with defaults filled in.
	Values map[string]json.RawMessage
	Rows   []ValueRow
	// UsageHTML is safe to put in a page.
	UsageHTML string
	// UsageProblem says why there is no UsageHTML although the module has a template.
	UsageProblem string
}

// ResourceDetail adds what only a resource's own page needs.
type ResourceDetail struct {
	Resource
	// History has its latest requests, the newest first. That one is its last operation.
	History []request.Request
	// Open is the request that is changing it, if any.
	Open   *request.Request
	Leases []request.Lease
	// CanExtend is true for its team.
	CanExtend bool
	// Cost is nil without prices.
	Cost *request.Cost
	// Freeze is nil unless its applies are frozen.
	Freeze *store.Freeze
	// Environment holds the rules for deleting it. Next is the one that the actor can promote it to, or "".
	Environment catalog.Environment
	Next        string
	// CanChange covers ending it too. CanSync and CanCheck reach beyond its team.
	CanChange, CanSync, CanCheck bool
	// CanRelease is true for an admin, on an entry that they can take back from its team.
	CanRelease bool
	// RemoteState is Terraform code that reads the outputs from the state, or "" where the backend does not allow that.
	RemoteState string
}

const shownHistory = 5

// Resource returns a resource's page.
func (p *Portal) Resource(ctx context.Context, a access.Actor, id request.ResourceID) (d ResourceDetail, err error) {
	main, err := p.Source.Main()
	if err != nil {
		return d, err
	}
	c, err := p.checked(ctx, a, main, id)
	if err != nil {
		return d, err
	}
	d = ResourceDetail{Resource: describe(ctx, a, main, c.Resource), RemoteState: p.remoteState(main, c.Resource)}
	if d.History, err = p.Store.Requests(ctx, store.RequestFilter{Scope: scope(a), Resource: c.ID, Limit: shownHistory}); err != nil {
		return d, err
	}
	if len(d.History) > 0 && d.History[0].Closed == nil {
		d.Open = &d.History[0]
	}
	if environment := main.Catalog.Environment(c.ID.Environment); environment != nil {
		d.Environment = *environment
	}
	d.Status = p.status(a, main, c, d.Open)
	d.CanSync = d.Open == nil && a.Can(access.Maintain, c.ID)
	if d.Lag == platform.Added {
		d.Rows, d.Values, d.UsageHTML, d.UsageProblem = nil, map[string]json.RawMessage{}, "", ""
		return d, nil
	}
	d.Next, d.CanCheck = nextEnvironment(a, main.Catalog, c.ID), a.Can(access.Maintain, c.ID)
	d.CanChange = d.Open == nil && a.Can(access.Ask, c.ID)
	d.CanRelease = d.Open == nil && c.Slot.Shared() && a.CheckAdmin() == nil
	if form, err := main.LastForm(c.ID); err == nil {
		d.Cost = form.Cost(&d.Environment, request.Content{}, request.Holding(c.Applied))
	}
	if d.Leases, err = p.Store.Leases(ctx, c.ID); err != nil {
		return d, err
	}
	d.CanExtend = a.Can(access.Ask, c.ID)
	d.Freeze, err = p.Store.FreezeOn(ctx, c.ID.Environment, c.Root)
	return d, err
}

// remoteState points only at the backend that the last apply used.
func (p *Portal) remoteState(main *platform.Snapshot, resource request.Resource) string {
	root, err := main.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil || root.Backend == "" || root.BackendDigest(p.Keys) != resource.Backend {
		return ""
	}
	backend, config, err := catalog.RemoteState(main.Files, resource.ID.Environment, resource.Root)
	if err != nil || backend == "" {
		return ""
	}
	return endpoints.RemoteState(resource.ID, backend, config)
}

// Outputs writes a resource's published outputs.
func (p *Portal) Outputs(ctx context.Context, a access.Actor, id request.ResourceID, formatName string) (endpoints.File, error) {
	resource, err := p.resource(ctx, a, id)
	format, formatErr := endpoints.ParseFormat(formatName)
	if err := cmp.Or(err, formatErr); err != nil {
		return endpoints.File{}, err
	}
	return format.One(resource)
}

func (p *Portal) resource(ctx context.Context, a access.Actor, id request.ResourceID) (request.Resource, error) {
	id = clean(id)
	if err := a.Check(access.See, id); err != nil {
		return request.Resource{}, err
	}
	if !id.Valid() {
		return request.Resource{}, access.ErrNotFound()
	}
	resource, err := p.Store.Resource(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		if open, _ := p.openRequest(ctx, id); open != nil { // Without it, the plain answer is still true.
			return resource, fault.NotFound("It has not been applied yet. Request %s: %s", open.ID, open.WaitingFor())
		}
	}
	return resource, hide(err)
}

// checked is resource, Placed and with its checks. It also finds a file that was added by hand, which has no AppliedAt.
func (p *Portal) checked(ctx context.Context, a access.Actor, main *platform.Snapshot, id request.ResourceID) (store.Checked, error) {
	id = clean(id)
	if a.Can(access.See, id) && id.Valid() {
		if c, err := p.Store.Checked(ctx, id); !errors.Is(err, store.ErrNotFound) {
			c.Resource = main.Placed(c.Resource)
			return c, err
		}
	}
	_, missing := p.resource(ctx, a, id)
	if missing == nil { // It has been applied this moment.
		missing = access.ErrNotFound()
	}
	if fault.Is(missing, fault.KindNotFound) && a.Can(access.See, id) && main.CouldFile(id) {
		added := main.Unplaced(id)
		open, err := p.openRequest(ctx, id)
		if slot, _ := main.Slot(added.Slot); slot.Present && open == nil {
			return store.Checked{Resource: added}, err
		}
	}
	return store.Checked{}, missing
}

// describe shows what it can: a resource whose kind is broken or gone still has its outputs.
func describe(ctx context.Context, a access.Actor, main *platform.Snapshot, stored request.Resource) Resource {
	resource := Resource{Resource: stored, Kind: kindOf(main, stored.ID), Values: map[string]json.RawMessage{}}
	form, err := main.Form(stored.ID, stored.Slot)
	if err != nil {
		return resource
	}
	applied := request.Holding(stored.Applied)
	resource.Rows = valueRows(form, request.Edit{Before: applied, After: applied})
	values, _ := tfvars.Parse(stored.Slot.File, []byte(stored.Applied)) // It has been applied, so it parses.
	resource.Values, err = form.Effective(values).JSON()
	if err == nil {
		addUsage(ctx, a, &resource, form.Kind.Usage)
	}
	return resource
}

func kindOf(main *platform.Snapshot, id request.ResourceID) *catalog.Kind {
	if kind := main.Catalog.Kind(id.Kind); kind != nil {
		return kind
	}
	return &catalog.Kind{Name: id.Kind, Title: id.Kind}
}
