// Package bundleviews renders the page of a request for a bundle, and the list of those requests.
package bundleviews

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/requestviews"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Detail is the view model of the page of a request for a bundle.
type Detail struct {
	bundles.Page
	// Views has one for each of the Parts.
	Views []requestviews.Detail
	// Refused is the action that was just refused, if any.
	Refused Refusal
}

// Refusal keeps what was typed into an action that did not go through.
type Refusal struct {
	Verb                    string
	Problems                widgets.FormProblems
	Reason, Ticket, Confirm string
}

// of returns the refusal if it is that of the verb, and otherwise the zero Refusal.
func (r Refusal) of(verb string) Refusal {
	if r.Verb == verb {
		return r
	}
	return Refusal{}
}

func (v Detail) actionPath(verb string) string { return paths.Bundle(v.ID) + "/" + verb }

// livePath is polled for the page's body. A page that offers a consent also says for which seal, so that other plans are never
// swapped in while a reviewer decides.
func (v Detail) livePath() string {
	seal := ""
	if v.Can.Approve || v.Can.Apply {
		seal = v.SealText()
	}
	return page.Location{Path: v.actionPath("live")}.With("status", v.Status(), "seal", seal)
}

// liveTrigger polls faster while Sutler is at work on the parts.
func (v Detail) liveTrigger() string {
	if status(v.Request).Tone == ui.Busy {
		return "load, every 700ms"
	}
	return "every 2s"
}

// justActed reports that the second half of a double click may still come.
func (v Detail) justActed(f page.Frame) bool {
	return slices.ContainsFunc(v.Views, func(part requestviews.Detail) bool { return part.JustActed(f) })
}

// status is how the phase of the whole looks.
func status(q *bundle.Request) ui.Status {
	if q.Phase() != request.Approved {
		return widgets.PhaseStatus(q.Phase())
	}
	for _, r := range q.Open() {
		if look := widgets.RequestStatus(*r); look.Tone == ui.Wait && r.Delay().Cause != request.ForBatch && r.Phase() == request.Approved {
			return look
		}
	}
	return widgets.PhaseStatus(request.Approved)
}

// partStatus is how a member's phase looks beside the others.
func (v Detail) partStatus(r request.Request) ui.Status {
	if v.PlannedLater(&r) {
		return ui.Status{Tone: ui.Wait, Label: "Planned later"}
	}
	return widgets.RequestStatus(r)
}

// after says which parts have to be finished before a member lands, or is "".
func (v Detail) after(r request.Request) string {
	var labels []string
	for _, place := range v.Places {
		if r.Part.Batch == v.ID && slices.Contains(r.Part.After, place.Request) {
			labels = append(labels, place.Label)
		}
	}
	if len(labels) == 0 {
		return ""
	}
	return " · after " + english.WordSeries(labels, "and")
}

// plannedLater names the parts that are reviewed only after another has been applied.
func (v Detail) plannedLater() (labels []string) {
	for i, r := range v.Members {
		if v.PlannedLater(r) {
			labels = append(labels, `"`+v.Places[i].Label+`"`)
		}
	}
	return labels
}

func (v Detail) hasOptions() bool {
	return v.Can.Cancel || v.Can.Retry || v.Can.Undo || v.Can.Delete || v.Can.Extend || v.NextEnvironment != ""
}

// needsOwnPage reports that the reader can do something to a part that has to be done on the part's own page.
func needsOwnPage(part bundles.PartPage) bool {
	return part.Can.Waive || part.Can.Accept || part.Can.Unlock || part.Can.Approve && part.AwaitsOwners()
}

func (v Detail) rejectionHelp() string {
	if v.Members[0].Source.Expiry != "" {
		return "If you reject this, the team keeps all parts permanently. The team sees your reason."
	}
	return "This rejects every part that is not done. The team sees your reason."
}

// usageHTML lets the keyboard reach a snippet, which may scroll. Only the renderer writes tags here.
func (v Detail) usageHTML() string {
	return strings.ReplaceAll(v.UsageHTML, "<pre>", `<pre tabindex="0" data-copy>`)
}
