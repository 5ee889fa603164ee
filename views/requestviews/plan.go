package requestviews

import (
	"net/url"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

func planTitle(p *request.Plan) string {
	if p.Unrelated != nil {
		return "Plan: the changes that were requested"
	}
	return "Plan: what changes"
}

// planLocation is the request's URL with what narrows its plan.
func (v Detail) planLocation() page.Location {
	query := url.Values{"verb": {string(v.Reading.Verb)}, "q": {v.Reading.Words}, "from": {v.Place.from()}}
	return page.Location{Path: paths.Request(v.ID), Query: query, Fragment: "plan"}
}

// offersPlanSearch reports whether the plan is long, or is narrowed already.
func (v Detail) offersPlanSearch() bool {
	return len(v.Changes) > ui.SmallList || v.Shown.Total < len(v.Changes)
}

// startsOpen reports whether a change is shown unfolded: in a short list, and where it is one of a few that destroy.
func (v Detail) startsOpen(change plan.Change) bool {
	fewDestroyed := v.Current.Plan.Summary.Destroy <= ui.SmallList
	return v.Shown.Total <= ui.SmallList || (widgets.Destructive(change) && fewDestroyed)
}

func (v Detail) verbTabs() []ui.Tab {
	tabs := []ui.Tab{v.planLocation().Tab("All", ui.Number(len(v.Changes)), "verb", "")}
	for _, verb := range plan.Verbs {
		if n := v.Verbs[verb]; n > 0 {
			tabs = append(tabs, v.planLocation().Tab(string(verb), ui.Number(n), "verb", string(verb)))
		}
	}
	return tabs
}

func (v Detail) alsoPager() templ.Component {
	also := page.Location{Path: paths.Request(v.ID), Query: url.Values{"from": {v.Place.from()}}, Fragment: "also"}
	return also.PagerBy("also", "Pages of the other changes", v.UnrelatedShown.Paging)
}

// effect puts a request in the requester's terms, such as "+1 bucket".
func effect(r request.Request) ui.Status {
	switch {
	case r.Forgets():
		return ui.Status{Tone: ui.Wait, Label: "1 " + r.Resource.Kind + " is kept, but no longer managed"}
	case r.Imports():
		return ui.Status{Tone: ui.Wait, Label: "1 " + r.Resource.Kind + " is imported"}
	case r.MayRemain():
		return ui.Status{Tone: ui.Wait, Label: "The " + r.Resource.Kind + " may still exist afterwards"}
	case r.Current.Destroys():
		return ui.Status{Tone: ui.Bad, Label: "−1 " + r.Resource.Kind}
	case r.Transfers():
		return ui.Status{Tone: ui.Wait, Label: "1 " + r.Resource.Kind + " goes to team " + r.Move.To.Team}
	case r.ChangesNoObject():
		return ui.Status{Tone: ui.Plain, Label: "The " + r.Resource.Kind + " stays as it is"}
	case r.Action == request.Create:
		return ui.Status{Tone: ui.Good, Label: "+1 " + r.Resource.Kind}
	}
	return ui.Status{Tone: ui.Wait, Label: "1 " + r.Resource.Kind + " changes"}
}
