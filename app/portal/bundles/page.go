package bundles

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Page is everything on the page of a request for a bundle.
type Page struct {
	*bundle.Request
	// Parts has the members that the actor may see. Each is the very state that the request's seal covers.
	Parts []PartPage
	Can   Abilities
	// Lease is that of the part which ends first, or nil.
	Lease *request.Lease
	// NextEnvironment is the one that the actor can promote the bundle to, or "".
	NextEnvironment string
	// Others are the latest other requests for the same bundle.
	Others []*bundle.Request
	// UsageHTML is the bundle's own usage notes. It is "" until all parts exist. UsageProblem may say what is wrong with them.
	UsageHTML, UsageProblem string
}

// PartPage is one member on a Page.
type PartPage struct {
	requests.RequestPage
	Name, Label string
	// Now is the part's resource, if it exists and the actor may see it.
	Now *resources.Resource
}

// Abilities are the buttons that a person gets on a request for a bundle.
type Abilities struct {
	Approve, Apply, Reject, Cancel, Retry, Undo, Delete, Extend bool
	// Confirms is true if the approval or the apply needs the bundle's name typed.
	Confirms bool
	// OnlyShares is true if the approval is only an owner's agreement to share a resource, which comes before any plan.
	OnlyShares bool
	// Refusal tells an approver why a request that is in review is not theirs to approve.
	Refusal string
	// StepUp says why a reviewer has to sign in again before they approve or apply.
	StepUp string
}

// Page returns the page of a request. Unless it is polling, it notes that the actor has seen the members.
func (s *Service) Page(ctx context.Context, a access.Actor, id request.BatchID, polling bool) (Page, error) {
	q, err := s.Get(ctx, a, id)
	if err != nil {
		return Page{}, err
	}
	standing, err := s.store.StandingBundle(ctx, q.Bundle)
	if err != nil {
		return Page{}, err
	}
	p := Page{Request: q}
	for i, r := range q.Members {
		if !a.CanOn(access.See, r) {
			continue
		}
		part := PartPage{Name: q.Places[i].Name, Label: q.Places[i].Label}
		part.RequestPage, err = s.requests.RequestPage(ctx, a, r.ID, requests.PageOptions{Polling: polling})
		if err != nil {
			return Page{}, err
		}
		q.Members[i] = new(part.Request) // It may have changed since the batch was read, and the seal has to be for what is shown.
		if standing.CreatedBy(r) || r.Action == request.Update {
			part.Now = part.Result
		}
		p.Parts = append(p.Parts, part)
	}
	p.Can = s.abilities(a, q, standing)
	if err := s.addStanding(ctx, a, &p, standing); err != nil {
		return Page{}, err
	}
	others, err := s.store.BundleRequests(ctx, store.BundleFilter{Scope: listing.Scope(a), Bundle: q.Bundle.ID, Limit: listing.SummarySize})
	p.Others = slices.DeleteFunc(others, func(other *bundle.Request) bool { return other.ID == id })
	return p, err
}

func (s *Service) abilities(a access.Actor, q *bundle.Request, standing bundle.Standing) Abilities {
	g := &q.Group
	may := func(d decision) bool {
		_, err := d.members(a, g)
		return err == nil
	}
	can := Abilities{
		Reject: may(rejecting) && g.CanRecall() == nil, Cancel: may(cancelling) && g.CanRecall() == nil,
		Retry: may(retrying), Undo: checkUndo(a, q, standing) == nil,
	}
	if g.SealText() == "" {
		return can
	}
	consented, refusal := approving.members(a, g)
	can.Approve = refusal == nil
	can.OnlyShares = can.Approve && !slices.ContainsFunc(consented, func(r *request.Request) bool { return !r.AwaitsOwners() })
	if !can.Approve && g.FirstIn(request.InReview) == nil {
		consented, _ = applying.members(a, g) // Without any, there is no button.
		can.Apply = len(consented) > 0
	}
	if !can.Approve && g.Phase() == request.InReview && approving.checkRight(a, g) == nil {
		can.Refusal = fault.From(refusal).Message
	}
	can.Confirms = slices.ContainsFunc(consented, losesData)
	if err := a.CheckSignIn(q.Bundle.ID.Environment, s.now()); err != nil && len(consented) > 0 {
		can.StepUp = err.Error()
	}
	return can
}

func losesData(r *request.Request) bool { return r.Current.Plan != nil && r.Current.Plan.LosesData() }

// addStanding adds what concerns the bundle as it is now, and not the request.
func (s *Service) addStanding(ctx context.Context, a access.Actor, p *Page, standing bundle.Standing) error {
	existing := standing.Existing()
	hidden := func(part bundle.Part) bool { return !a.Can(access.See, part.Resource) }
	if len(existing) == 0 || slices.ContainsFunc(existing, hidden) {
		return nil
	}
	main, err := s.source.Main()
	if err != nil {
		return err
	}
	for _, part := range existing {
		lease, err := s.wholeLease(ctx, part.Resource)
		if err != nil {
			return err
		}
		if lease != nil && (p.Lease == nil || lease.Until.Before(p.Lease.Until)) {
			p.Lease = lease
		}
	}
	asks := !slices.ContainsFunc(existing, func(part bundle.Part) bool { return !a.Can(access.Ask, part.Resource) })
	p.Can.Extend = asks && p.Lease != nil && (p.Closed() || p.Members[0].Source.Expiry != "")
	if !p.Closed() {
		return nil
	}
	if asks {
		environment := main.Catalog.Environment(standing.ID.Environment)
		p.Can.Delete = environment != nil && !environment.Deletion.Forbidden && !p.Can.Undo
		p.NextEnvironment = offers.NextEnvironment(a, main.Catalog, existing[0].Resource)
	}
	if declared := main.Catalog.Bundle(standing.ID.Kind); declared != nil && declared.Usage != nil && len(existing) == len(standing.Parts) {
		return s.addUsage(ctx, a, p, existing, declared.Usage)
	}
	return nil
}

func (s *Service) addUsage(ctx context.Context, a access.Actor, p *Page, parts []bundle.Part, notes *usage.Template) error {
	id := p.Bundle.ID
	data := usage.Data{Name: id.Name, Team: id.Team, Environment: id.Environment, Parts: map[string]usage.Data{}}
	for _, part := range parts {
		found, err := s.resources.Get(ctx, a, part.Resource)
		if fault.Is(err, fault.KindNotFound) {
			return nil // It has gone this moment.
		}
		if err != nil {
			return err
		}
		data.Parts[part.Name] = found.UsageData()
	}
	p.UsageHTML, p.UsageProblem = resources.RenderUsage(ctx, a, notes, data)
	return nil
}

// Outputs returns the published outputs of the bundle's parts that exist and that the actor may see, by part and by output.
func (s *Service) Outputs(ctx context.Context, a access.Actor, id request.BatchID) (map[string]map[string]json.RawMessage, error) {
	q, err := s.Get(ctx, a, id)
	if err != nil {
		return nil, err
	}
	standing, err := s.store.StandingBundle(ctx, q.Bundle)
	if err != nil {
		return nil, err
	}
	outputs := map[string]map[string]json.RawMessage{}
	for _, part := range standing.Existing() {
		if !a.Can(access.See, part.Resource) {
			continue
		}
		outputs[part.Name] = map[string]json.RawMessage{}
		for _, output := range standing.Resources[part.Resource].Outputs {
			outputs[part.Name][output.Name] = output.Value
		}
	}
	return outputs, nil
}
