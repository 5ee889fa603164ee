package portal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Request returns a request's facts.
func (p *Portal) Request(ctx context.Context, a access.Actor, id request.ID) (request.Request, error) {
	return p.load(ctx, a, access.See, id)
}

// newsWait is short, because what other nodes save is seen only at its end, and a browser has few connections.
const newsWait = time.Second

// News is Request for a page that shows that version. While Sutler is at work on the request, it waits a moment for the next one.
func (p *Portal) News(ctx context.Context, a access.Actor, id request.ID, shown int64) (request.Request, error) {
	saved, stop := p.Store.Watch(id)
	defer stop()
	r, err := p.Request(ctx, a, id)
	if err != nil || r.Version != shown || r.Next() == request.Wait {
		return r, err
	}
	select {
	case <-saved:
		return p.Request(ctx, a, id)
	case <-ctx.Done():
	case <-time.After(newsWait):
	}
	return r, nil
}

// Detail is all that is known of a request, apart from its logs.
type Detail struct {
	request.Request
	Kind         *catalog.Kind
	Rows         []ValueRow
	Consequences []catalog.Consequence
	Changes      []plan.Change
	// Also is what else the plan of a shared root does. It is empty for someone who sees only their own part.
	Also []plan.Change
	// Withheld are the policy messages that only someone who sees the whole root gets.
	Withheld []string
	// Warnings are the engine's, of the plan and the apply.
	Warnings request.EngineWarnings
	// Diagnostics explain a failed plan or apply.
	Diagnostics []plan.Diagnostic
	Events      []request.Event
	// Objections are the reviewers' requests for changes that nothing has answered.
	Objections []request.Event
	// ForGood says how the request would make permanent what has an end.
	ForGood []string
	// HandEdits are the values that were edited in git after the last apply, which the request applies too.
	HandEdits []ValueRow
	// Freeze is nil unless one holds for the request's root, and its apply has not begun.
	Freeze *store.Freeze
	// Blocked is true while another request on the root has to be repaired before this one can be applied.
	Blocked   bool
	Reviewers catalog.Members
	Waivers   catalog.Members
	Can       Abilities
	// Unserved is true while it has a step to do, and no worker is up for its environment.
	Unserved bool

	// form is nil where the kind is broken or gone.
	form *catalog.Form
}

// Detail returns a request with its values, its plan and its thread.
func (p *Portal) Detail(ctx context.Context, a access.Actor, id request.ID) (Detail, error) {
	r, err := p.load(ctx, a, access.See, id)
	if err != nil {
		return Detail{}, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Request: r, Kind: kindOf(main, r.Resource), Reviewers: main.Catalog.ReviewersOf(r.Resource), Waivers: main.Catalog.Waivers, Can: p.abilities(a, &r)}
	d.Can.Import = d.Can.Import && d.Kind.Importable() && r.Current.External == nil
	if d.form, err = main.Form(r.Resource, r.Slot); err == nil {
		d.form.Cancel = ctx.Done()
		d.Rows = valueRows(d.form, request.Edit{Before: r.Current.Edit.Before, After: r.Current.Values()})
		if values, err := tfvars.Parse("", []byte(r.Current.Edit.After.Text)); err == nil && !r.Current.Destroys() && r.Closed == nil {
			d.Consequences = d.form.Consequences(values)
		}
	}
	if d.Events, err = p.Store.Events(ctx, id); err != nil {
		return Detail{}, err
	}
	if err := p.addOutlook(ctx, &d); err != nil {
		return Detail{}, err
	}
	if r.Current.Plan != nil {
		d.Warnings, err = p.warnings(ctx, a, &r, r.Current.Plan.Warnings)
		if err != nil {
			return Detail{}, err
		}
	}
	if step := r.Next(); step != request.Wait && step != request.Report {
		nodes, err := p.Store.Nodes(ctx)
		if err != nil {
			return Detail{}, err
		}
		d.Unserved = !slices.ContainsFunc(nodes, func(n store.Node) bool {
			return n.Serves(r.Resource.Environment) && n.Heard(p.Now()) && (step != request.Follow || n.ID == r.Current.Apply.Node)
		})
	}
	return d, p.addFindings(ctx, a, &d)
}

// addOutlook adds what a reviewer has to know beside the plan: who objects, what else it applies, and what holds its apply up.
func (p *Portal) addOutlook(ctx context.Context, d *Detail) (err error) {
	if plan := d.Current.Plan; plan != nil && d.form != nil && slices.Contains(plan.Extras, request.ExtraHandEdit) {
		d.HandEdits = changedRows(d.form, request.Edit{Before: d.Applied, After: d.Original})
	}
	if !d.AwaitsApply() {
		return nil
	}
	d.Objections = d.OpenObjections(d.Events)
	leases, err := p.Store.Leases(ctx, d.Resource)
	if err != nil {
		return err
	}
	d.ForGood = d.Request.ForGood(leases)
	d.Freeze, err = p.Store.FreezeOn(ctx, d.Resource.Environment, d.Root)
	if err != nil || !d.Slot.Shared() || d.NeedsRepair() {
		return err
	}
	others, err := p.Store.Landing(ctx, &d.Request, p.Now())
	d.Blocked = slices.ContainsFunc(others, func(other request.Request) bool { return other.Place() == request.BlocksLane })
	return err
}

func (p *Portal) addFindings(ctx context.Context, a access.Actor, d *Detail) (err error) {
	findings := func(run request.RunID) store.Findings {
		found, readErr := p.findings(ctx, a, &d.Request, run)
		err = errors.Join(err, readErr)
		return found
	}
	rev := d.Current
	if rev.Plan != nil {
		found := findings(rev.Plan.Run)
		d.Changes, d.Also = found.Changes, found.Also
		if rev.Plan.Policy != nil && a.SeesWholeRoot(d.Resource) {
			d.Withheld = rev.Plan.Policy.Withheld
		}
	}
	switch {
	case rev.Hold != nil && rev.Hold.Run != "":
		d.Diagnostics = findings(rev.Hold.Run).Diagnostics
	case rev.Apply != nil:
		d.Diagnostics = findings(rev.Apply.Run).Diagnostics
	}
	for i, row := range d.Rows {
		d.Rows[i].Blamed = slices.ContainsFunc(d.Diagnostics, func(found plan.Diagnostic) bool { return found.Field == row.Field })
	}
	return err
}

// findings returns as much of what a run found as the actor may read.
func (p *Portal) findings(ctx context.Context, a access.Actor, r *request.Request, run request.RunID) (store.Findings, error) {
	found, err := p.Store.Findings(ctx, run)
	if a.SeesWholeRoot(r.Resource) {
		return found, err
	}
	own := store.Findings{Changes: found.Changes, Diagnostics: slices.DeleteFunc(slices.Clone(found.Diagnostics), func(d plan.Diagnostic) bool { return d.Restricted })}
	if len(own.Diagnostics) < len(found.Diagnostics) {
		own.Diagnostics = append(own.Diagnostics, plan.Diagnostic{
			Summary: "The engine reported an error that may concern other teams", Detail: "This resource shares its root with theirs, so only the platform reviewers can read it. Ask them in a comment.",
		})
	}
	return own, err
}

// Reading says how a request's page is being read.
type Reading struct {
	// Verb and Words narrow the plan, and Page is a page of what is left.
	Verb  plan.Verb
	Words string
	Page  int
	// AlsoPage is a page of what else the plan does.
	AlsoPage int
	// Unwatched is a page updating itself, which does not count as a look.
	Unwatched bool
}

// RequestPage is everything on a request's page.
type RequestPage struct {
	Detail
	// Shown is a page of the plan, and Verbs counts the whole of it.
	Shown Paged[plan.Change]
	Verbs map[plan.Verb]int
	// AlsoShown is a page of Also.
	AlsoShown Paged[plan.Change]
	// OwnPart is true where the plan and the logs are cut down to the resource's own objects.
	OwnPart bool
	// Since is nil if there is nothing to compare the plan with.
	Since *Comparison
	// Logs are newest first.
	Logs []Log
	// Pools are what an open request draws on, and Leases those that its resource has already.
	Pools  []platform.Pool
	Leases []request.Lease
}

// Queued reports that the plan has not begun, for want of a free worker.
func (v RequestPage) Queued() bool {
	running := len(v.Logs) > 0 && v.Logs[0].Result == request.Running
	return v.Phase() == request.Planning && v.Current.Plan == nil && v.Trouble == nil && !running && v.Current.External == nil
}

// RequestPage returns a request's page, and notes that the actor has seen it.
func (p *Portal) RequestPage(ctx context.Context, a access.Actor, id request.ID, how Reading) (v RequestPage, err error) {
	if err := checkLength(how.Words); err != nil {
		return v, err
	}
	if v.Detail, err = p.Detail(ctx, a, id); err != nil {
		return v, err
	}
	look, err := p.look(ctx, a, &v.Request, !how.Unwatched)
	if v.Since = baseline(&v.Request, look); err == nil && v.Since != nil {
		err = p.compare(ctx, a, v.Since, v.Detail)
	}
	if err != nil {
		return v, err
	}
	v.Verbs = map[plan.Verb]int{}
	matches := matcher(how.Words)
	v.Shown = paged(slices.DeleteFunc(slices.Clone(v.Changes), func(change plan.Change) bool {
		v.Verbs[change.Verb]++
		texts := []string{change.Address}
		for _, attr := range change.Attributes {
			texts = append(texts, attr.Path, attr.Before, attr.After)
		}
		return how.Verb != "" && change.Verb != how.Verb || !matches(texts...)
	}), how.Page)
	v.AlsoShown, v.OwnPart = paged(v.Also, how.AlsoPage), v.Slot.Shared() && !a.SeesWholeRoot(v.Resource)
	if v.Logs, err = p.logs(ctx, id, !v.OwnPart); err != nil || v.Closed != nil {
		return v, err
	}
	main, err := p.Source.Main()
	if err == nil && !v.Current.Destroys() {
		v.Pools, _, err = p.pools(ctx, main, v.Resource, v.Current.Edit.After)
	}
	if err == nil {
		v.Leases, err = p.Store.Leases(ctx, v.Resource)
	}
	return v, err
}
