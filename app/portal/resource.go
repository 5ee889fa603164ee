package portal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/endpoints"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/app/tfvars"
	"github.com/sutler-portal/sutler/app/usage"
)

// Sync says whether what was last applied is what git holds now.
type Sync string

// The answers.
const (
	Synced      Sync = "synced"
	OutOfSync   Sync = "out_of_sync"
	SyncUnknown Sync = "unknown"
)

// Resource is a resource with what its kind says about it.
type Resource struct {
	request.Resource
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
	Sync    Sync
	History []request.Request
	// Open is the request that is changing it, if any.
	Open      *request.Request
	CanChange bool
	// CanRelease is true for an admin, on an entry that they can take back from its team.
	CanRelease bool
	// RemoteState is Terraform code that reads the outputs from the state, or "" where the backend does not allow that.
	RemoteState string
}

// Resource returns a resource's page.
func (p *Portal) Resource(ctx context.Context, a access.Actor, id request.ResourceID) (ResourceDetail, error) {
	resource, err := p.resource(ctx, a, id)
	if err != nil {
		return ResourceDetail{}, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return ResourceDetail{}, err
	}
	resource = main.Placed(resource)
	detail := ResourceDetail{Resource: describe(a, main, resource), Sync: p.sync(main, resource), RemoteState: p.remoteState(main, resource)}
	detail.History, err = p.Store.Requests(ctx, store.RequestFilter{Scope: scope(a), Resource: resource.ID, Limit: 20})
	if len(detail.History) > 0 && detail.History[0].Closed == nil {
		detail.Open = &detail.History[0]
	}
	detail.CanChange = detail.Open == nil && a.Can(access.Ask, resource.ID)
	detail.CanRelease = detail.Open == nil && resource.Slot.Shared() && a.CheckAdmin() == nil
	return detail, err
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

func (p *Portal) sync(main *platform.Snapshot, resource request.Resource) Sync {
	slot, err := main.Slot(resource.Slot)
	if err != nil {
		return SyncUnknown
	}
	root, err := main.Root(resource.ID, resource.Slot, resource.Root)
	switch {
	case slot != request.Holding(resource.Applied):
		return OutOfSync
	case err != nil || resource.Inputs == "":
		return SyncUnknown
	case root.Inputs(p.Keys) != resource.Inputs:
		return OutOfSync
	}
	return Synced
}

// describe shows what it can: a resource whose kind is broken or gone still has its outputs.
func describe(a access.Actor, main *platform.Snapshot, stored request.Resource) Resource {
	resource := Resource{Resource: stored, Kind: kindOf(main, stored.ID), Values: map[string]json.RawMessage{}}
	form, err := main.Form(stored.ID, stored.Slot)
	if err != nil {
		return resource
	}
	applied := request.Holding(stored.Applied)
	resource.Rows = valueRows(form, request.Edit{Before: applied, After: applied})
	values, _ := tfvars.Parse(stored.Slot.File, []byte(stored.Applied)) // It has been applied, so it parses.
	if resource.Values, err = form.Effective(values).JSON(); err != nil || form.Kind.Usage == nil {
		return resource
	}
	data := usage.Data{
		Name: stored.ID.Name, Team: stored.ID.Team, Environment: stored.ID.Environment,
		Values: resource.Values, Outputs: map[string]json.RawMessage{},
	}
	for _, output := range stored.Outputs {
		data.Outputs[output.Name] = output.Value
	}
	if resource.UsageHTML, err = form.Kind.Usage.HTML(data); err != nil {
		resource.UsageProblem = "The usage notes do not fit this resource's outputs. The platform team can see why on this page."
		if a.Platform() {
			resource.UsageProblem = "The usage notes cannot be shown: " + err.Error()
		}
	}
	return resource
}

func kindOf(main *platform.Snapshot, id request.ResourceID) *catalog.Kind {
	if kind := main.Catalog.Kind(id.Kind); kind != nil {
		return kind
	}
	return &catalog.Kind{Name: id.Kind, Title: id.Kind}
}

// ValueRow is one field's value in the form's own words. A value that is not set is "".
type ValueRow struct {
	Field  string
	Label  string
	Before string
	// Between are the values that it had on the way, where that is of interest.
	Between []string
	After   string
	Changed bool
	// Default is true for a field of a long form that is left at its default.
	Default bool
	// Code is true where the texts are HCL.
	Code bool
	// Blamed is true where the engine's error is about this field.
	Blamed bool
}

func valueRows(form *catalog.Form, edit request.Edit) []ValueRow {
	before, _ := tfvars.Parse("", []byte(edit.Before.Text)) // The diff shows what does not parse.
	after, _ := tfvars.Parse("", []byte(edit.After.Text))
	var rows []ValueRow
	for _, field := range form.Fields {
		row := ValueRow{Field: field.Name, Label: field.Label, Before: field.Display(before), After: field.Display(after)}
		row.Changed = edit.Before.Present && row.Before != row.After
		_, set := after[field.Name]
		row.Default, row.Code = field.Folded && !set && !row.Changed, field.IsNested()
		rows = append(rows, row)
	}
	return rows
}
