package requests

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Get returns a request as it is stored.
func (s *Service) Get(ctx context.Context, a access.Actor, id request.ID) (request.Request, error) {
	return lookup.Request(ctx, s.store, a, access.See, id)
}

// pollWait is short, because what other nodes save is seen only at its end, and a browser has few connections.
const pollWait = time.Second

// AwaitChange returns a request to a page that shows that version. While Sutler is at work on it, it waits a moment for the next one.
func (s *Service) AwaitChange(ctx context.Context, a access.Actor, id request.ID, shown int64) (request.Request, error) {
	saved, stop := s.store.Watch(id)
	defer stop()
	r, err := s.Get(ctx, a, id)
	if err != nil {
		return request.Request{}, err
	}
	if r.Version != shown || r.Next() == request.Wait {
		return r, nil
	}
	select {
	case <-saved:
		return s.Get(ctx, a, id)
	case <-ctx.Done():
	case <-time.After(pollWait):
	}
	return r, nil
}

// Detail is all that is known of a request, apart from its logs.
type Detail struct {
	request.Request
	Kind         *catalog.Kind
	Rows         []valuediff.Row
	Consequences []forms.Consequence
	Changes      []plan.Change
	// UnrelatedChanges is what else the plan of a shared root does. It is empty for someone who sees only their own part.
	UnrelatedChanges []plan.Change
	// Withheld are the policy messages that only someone who sees the whole root gets.
	Withheld []string
	// Warnings are the engine's, of the plan and the apply.
	Warnings request.EngineWarnings
	// Diagnostics explain a failed plan or apply.
	Diagnostics []plan.Diagnostic
	Events      []request.Event
	// Objections are the reviewers' requests for changes that nothing has answered.
	Objections []request.Event
	// MadePermanent says, in sentences, what the request would make permanent that has a lease.
	MadePermanent []string
	// HandEdits are the values that were edited in git after the last apply, which the request applies too.
	HandEdits []valuediff.Row
	// Freeze is nil unless one holds for the request's root, and its apply has not begun.
	Freeze *store.Freeze
	// Blocked is true while another request on the root has to be repaired before this one can be applied.
	Blocked   bool
	Reviewers settings.Members
	Waivers   settings.Members
	// Requirements are those of the current revision, the reviewers' among them.
	Requirements []Requirement
	Can          Abilities
	// SeesResource is false for someone who may read this request, and not the pages of its resource.
	SeesResource bool
	// MovingLeases are the leases that go along with a transfer that has yet to be applied.
	MovingLeases []request.Lease
	// OutOfSync use an output that the plan changes. Users is set only for a transfer, and has all that use the resource.
	OutOfSync, Users Affected
	// TeamGone is true if sutler.hcl no longer has the request's team. PutBack then says what its plan may lack, or is "".
	TeamGone bool
	PutBack  string
	// NoWorker is true while it has a step to do, and no worker is up for its environment.
	NoWorker bool

	// form is nil where the kind is broken or gone.
	form *catalog.Form
}

// Detail returns a request with its values, its plan and its thread.
func (s *Service) Detail(ctx context.Context, a access.Actor, id request.ID) (Detail, error) {
	r, err := s.Get(ctx, a, id)
	if err != nil {
		return Detail{}, err
	}
	main, err := s.source.Main()
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Request: r, Kind: lookup.Kind(main, r.Resource)}
	d.Reviewers, d.Waivers = main.Catalog.ReviewersOf(r.Resource), main.Catalog.Waivers
	d.Requirements = requirementsOf(main.Catalog, &r)
	d.SeesResource = a.Can(access.See, r.Address())
	d.Can = abilitiesOf(a, &r, d.Kind, s.now())
	d.TeamGone = !main.Catalog.HasTeam(r.Resource.Team)
	main = s.source.WithFormerTeam(main, r.Destination().Team)
	d.PutBack = putBack(main, &r)
	if form, err := main.Form(r.Destination(), r.DestinationSlot()); err == nil {
		form.Cancel = ctx.Done()
		d.addValues(form)
	}
	d.Events, err = s.store.Events(ctx, id)
	if err != nil {
		return Detail{}, fmt.Errorf("read the events of %s: %w", id, err)
	}
	if err := s.addOutlook(ctx, &d); err != nil {
		return Detail{}, err
	}
	if err := s.addAffected(ctx, a, &d); err != nil {
		return Detail{}, err
	}
	if err := s.addPlan(ctx, a, &d); err != nil {
		return Detail{}, err
	}
	if err := s.addDiagnostics(ctx, a, &d); err != nil {
		return Detail{}, err
	}
	d.NoWorker, err = s.lacksWorker(ctx, &r)
	if err != nil {
		return Detail{}, err
	}
	return d, nil
}

// addValues adds the request's values in the form's own words, and what they lead to.
func (d *Detail) addValues(form *catalog.Form) {
	rev := d.Current
	d.form = form
	d.Rows = valuediff.All(form, request.Edit{Before: rev.Edit.Before, After: rev.Values()})
	if rev.Plan != nil && slices.Contains(rev.Plan.Extras, request.ExtraHandEdit) {
		d.HandEdits = valuediff.Changed(form, request.Edit{Before: d.Applied, After: d.Original})
	}
	if rev.Destroys() || d.Closed != nil {
		return
	}
	if values, err := tfvars.Parse("", []byte(rev.Edit.After.Text)); err == nil {
		d.Consequences = form.Consequences(values)
	}
}

// addOutlook adds what a reviewer has to know before the apply: who objects, what becomes permanent, and what holds it up.
func (s *Service) addOutlook(ctx context.Context, d *Detail) error {
	if !d.AwaitsApply() {
		return nil
	}
	d.Objections = d.Review().OpenObjections(d.Events)
	leases, err := leasesOf(ctx, s.store, d.Resource)
	if err != nil {
		return err
	}
	if d.Transfers() {
		d.MovingLeases = leases
	}
	d.MadePermanent = d.Request.Wording().MadePermanent(leases)
	d.Freeze, err = s.freezeOn(ctx, d.Resource, d.Root)
	if err != nil {
		return err
	}
	if !d.Slot.Traits().SharesRoot || d.NeedsRepair() {
		return nil
	}
	others, err := s.store.Landing(ctx, &d.Request, s.now())
	if err != nil {
		return fmt.Errorf("list the other requests on %s: %w", d.Root, err)
	}
	d.Blocked = slices.ContainsFunc(others, func(other request.Request) bool { return other.LanePlace() == request.BlocksLane })
	return nil
}

// lacksWorker reports that the request has a step to do, and that no worker is up that could take it.
func (s *Service) lacksWorker(ctx context.Context, r *request.Request) (bool, error) {
	step := r.Next()
	if step == request.Wait || step == request.Report {
		return false, nil
	}
	nodes, err := s.store.Nodes(ctx)
	if err != nil {
		return false, fmt.Errorf("list the nodes: %w", err)
	}
	canTake := func(n store.Node) bool {
		if step == request.Follow && n.ID != r.Current.Apply.Node {
			return false // Only the node that started an apply can follow it.
		}
		return n.Serves(r.Resource.Environment) && n.Alive(s.now())
	}
	return !slices.ContainsFunc(nodes, canTake), nil
}
