package resources

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// ResourceDetail is a resource with what only its own page needs.
type ResourceDetail struct {
	Resource
	// History has its latest requests, newest first. The first is its last operation.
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
	// Environment holds the rules for deleting it.
	Environment settings.Environment
	// NextEnvironment is the environment that the actor can promote it to, or "".
	NextEnvironment string
	// KindRemoved is true if sutler.hcl no longer has its kind. It can then only be forgotten, or taken back from its team.
	KindRemoved bool
	// CanSync and CanCheck reach beyond its team.
	CanChange, CanSync, CanCheck bool
	// These three are also true for an admin, if its team is gone.
	CanDelete, CanForget, CanTransfer bool
	// FormerAddresses are those that it was transferred from.
	FormerAddresses []string
	// Connections are what it uses, and what uses it.
	Connections Connections
	// CanRelease is true for an admin, on an entry that they can take back from its team.
	CanRelease bool
	// RemoteState is Terraform code that reads the outputs from the state, or "" where the backend does not allow that.
	RemoteState string
}

const shownHistory = 5

// Get returns a resource's page.
func (s *Service) Get(ctx context.Context, a access.Actor, id request.ResourceID) (ResourceDetail, error) {
	main, err := s.source.Main()
	if err != nil {
		return ResourceDetail{}, err
	}
	checked, err := lookup.Checked(ctx, s.store, a, main, id)
	if err != nil {
		return ResourceDetail{}, err
	}
	id = checked.ID
	main = s.source.WithFormerTeam(main, id.Team)
	d := ResourceDetail{Resource: describe(ctx, a, main, checked.Resource), RemoteState: s.remoteState(main, checked.Resource)}
	d.History, err = s.store.Requests(ctx, requestsOf(id, shownHistory))
	if err != nil {
		return ResourceDetail{}, fmt.Errorf("list the requests for %s: %w", id, err)
	}
	if len(d.History) > 0 && d.History[0].Closed == nil {
		d.Open = &d.History[0]
	}
	if environment := main.Catalog.Environment(id.Environment); environment != nil {
		d.Environment = *environment
	}
	d.Status = StatusOf(a, main, s.keys, checked, d.Open)
	d.CanSync = d.Open == nil && a.Can(access.Maintain, id)
	if d.Lag == platform.Added { // Nothing has been applied, so there is nothing to show or to change.
		d.Rows, d.Values = nil, map[string]json.RawMessage{}
		d.UsageHTML, d.UsageProblem = "", ""
		return d, nil
	}

	d.NextEnvironment = offers.NextEnvironment(a, main.Catalog, id)
	d.CanCheck = a.Can(access.Maintain, id)
	d.CanExtend = a.Can(access.Ask, id)
	d.CanChange = d.Open == nil && a.Can(access.Ask, id)
	d.CanRelease = d.Open == nil && !checked.Slot.Traits().NamesTeam && a.CheckAdmin() == nil
	d.CanForget = d.CanChange && main.RunsEngine(id)
	if main.Catalog.Kind(id.Kind) == nil {
		d.limitToRemovedKind()
	}
	d.addWaysOut(a, main.RunsEngine(id))
	d.Connections, err = s.connections(ctx, a, id)
	if err != nil {
		return ResourceDetail{}, err
	}
	d.FormerAddresses, err = s.store.FormerAddresses(ctx, id)
	if err != nil {
		return ResourceDetail{}, err
	}
	if form, err := main.LastForm(id, checked.Slot); err == nil {
		d.Cost = form.Cost(&d.Environment, request.Content{}, request.Holding(checked.Applied))
	}
	d.Leases, err = s.store.Leases(ctx, id)
	if err != nil {
		return ResourceDetail{}, fmt.Errorf("read the leases of %s: %w", id, err)
	}
	d.Freeze, err = s.store.FreezeOn(ctx, id.Environment, checked.Root)
	if err != nil {
		return ResourceDetail{}, fmt.Errorf("look for a freeze on %s: %w", checked.Root, err)
	}
	return d, nil
}

// limitToRemovedKind withdraws every action that needs the kind's module. So does forgetting an entry of a shared root.
func (d *ResourceDetail) limitToRemovedKind() {
	d.KindRemoved = true
	d.NextEnvironment = ""
	d.CanChange, d.CanSync, d.CanCheck, d.CanExtend = false, false, false, false
	d.CanForget = d.CanForget && !d.Slot.Traits().SharesRoot
}

// remoteState returns a terraform_remote_state block, but only for the backend that the last apply used.
func (s *Service) remoteState(main *platform.Snapshot, resource request.Resource) string {
	root, err := main.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil || root.Backend == "" || root.BackendDigest(s.keys) != resource.Backend {
		return ""
	}
	backend, config, err := settings.RemoteState(main.Files, resource.ID.Environment, resource.Root)
	if err != nil || backend == "" {
		return ""
	}
	return endpoints.RemoteState(resource.ID, backend, config)
}

// describe adds a resource's values and usage notes, as far as it can: one whose kind is broken or gone still has its outputs.
func describe(ctx context.Context, a access.Actor, main *platform.Snapshot, stored request.Resource) Resource {
	resource := newResource(main, stored)
	resource.Values = map[string]json.RawMessage{}
	form, err := main.Form(stored.ID, stored.Slot)
	if err != nil {
		return resource
	}
	applied := request.Holding(stored.Applied)
	resource.Rows = valuediff.All(form, request.Edit{Before: applied, After: applied})
	values, _ := tfvars.Parse(stored.Slot.File, []byte(stored.Applied)) // It has been applied, so it parses.
	resource.Values, err = form.Effective(values).JSON()
	if err != nil {
		return resource
	}
	addUsage(ctx, a, &resource, form.Kind.Usage)
	return resource
}

// addUsage renders the usage notes of a resource that has its Values.
func addUsage(ctx context.Context, a access.Actor, resource *Resource, notes *usage.Template) {
	if notes == nil || resource.Partial {
		return
	}
	resource.UsageHTML, resource.UsageProblem = RenderUsage(ctx, a, notes, resource.UsageData())
}

// UsageData is what usage notes can say of a resource that has its Values.
func (r *Resource) UsageData() usage.Data {
	data := usage.Data{
		Name: r.Slot.OriginalID(r.ID).Name, Team: r.ID.Team, Environment: r.ID.Environment,
		Address: r.ID.String(), Values: r.Values, Outputs: map[string]json.RawMessage{},
	}
	for _, output := range r.Outputs {
		data.Outputs[output.Name] = output.Value
	}
	return data
}

// RenderUsage fills usage notes in. problem says what is wrong with them, as far as the actor may know, or is "".
func RenderUsage(ctx context.Context, a access.Actor, notes *usage.Template, data usage.Data) (html, problem string) {
	rendered, err := notes.Render(ctx, data)
	switch {
	case err != nil && a.HasPlatformRole():
		problem = "The usage notes cannot be shown: " + err.Error()
	case err != nil:
		problem = "The usage notes cannot be shown, because their template fails. The platform team can see why on this page."
	case rendered.Incomplete:
		problem = "Where the usage notes say " + usage.NotAvailable + ", they need an output " +
			"that this resource does not publish. The output may be empty or secret, or may have been added after the last apply."
	}
	return rendered.HTML, problem
}
