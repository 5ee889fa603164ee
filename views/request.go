package views

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/ui"
)

// Request is a request's page.
type Request struct {
	portal.RequestPage
	Reading portal.Reading
	// Refused is the action that was just refused, if any.
	Refused Refusal
}

// Refusal keeps what was typed into an action that did not go through.
type Refusal struct {
	Verb    string
	Message string
	Reason  string
	Ticket  string
}

// typed is what was typed for one of those verbs, if that is what was refused.
func (r Refusal) typed(verbs ...string) string {
	if slices.Contains(verbs, r.Verb) {
		return r.Reason
	}
	return ""
}

func (v Request) waitingFor() string {
	if v.Unserved && v.Next() == request.Follow {
		return "The worker that runs this apply has gone silent. The apply may well be going on, so Sutler waits for that worker to come back."
	}
	if v.Unserved {
		return "No worker for " + v.Resource.Environment + " is running. This goes on by itself once an admin starts one."
	}
	if v.Queued() {
		return "Waiting for a free worker to work out what this would change."
	}
	return v.WaitingFor()
}

// lastWord is the reason of the person who has stopped or closed the request, or nil.
func (v Request) lastWord() *request.Event {
	if v.Closed == nil && !v.HeldFor(request.HoldChangesRequested) && !v.HeldFor(request.HoldRejected) {
		return nil
	}
	for _, event := range slices.Backward(v.Events) {
		if event.Kind == request.EventCommented {
			continue
		}
		if event.By.ID == "" || event.Note == "" {
			break
		}
		return &event
	}
	return nil
}

func (v Request) reviewers() string {
	names := slices.Concat(v.Reviewers.Groups, v.Reviewers.Emails)
	if len(names) == 0 {
		return "Nobody reviews this kind here yet. Tell an admin."
	}
	return "Reviewers: " + strings.Join(names, ", ") + "."
}

func (v Request) retryLabel() string {
	switch {
	case v.HeldFor(request.HoldChangesRequested):
		return "Send it back as it is"
	case v.RetryCreates():
		return "Create it instead"
	case v.HeldFor(request.HoldMergeRefused):
		return "Try the merge again"
	}
	return "Retry with a new plan"
}

func (v Request) hidesValues() bool {
	return slices.ContainsFunc(v.Changes, func(change plan.Change) bool {
		return slices.ContainsFunc(change.Attributes, func(attr plan.Attribute) bool { return strings.Contains(attr.After, plan.Hidden) })
	})
}

func (v Request) compared() string {
	if v.Since.Revision == v.Current.Number {
		return "Planned again"
	}
	return fmt.Sprintf("Revision %d → %d", v.Since.Revision, v.Current.Number)
}

// planView is the request's URL with what narrows its plan.
func (v Request) planView() here {
	return here{path: RequestPath(v.ID), query: url.Values{"verb": {string(v.Reading.Verb)}, "q": {v.Reading.Words}}, fragment: "plan"}
}

func (v Request) alsoPager() templ.Component {
	return here{path: RequestPath(v.ID), fragment: "also"}.pagerBy("also", "Pages of what also happens", v.AlsoShown.Paging)
}

// blamed is the label of the field that an error is about, or "".
func (v Request) blamed(d plan.Diagnostic) string {
	for _, row := range v.Rows {
		if row.Field == d.Field {
			return row.Label
		}
	}
	return ""
}

// slotDiff shows an entry with its key, so that one with no attributes shows too.
func slotDiff(slot request.Slot, edit request.Edit) templ.Component {
	text := func(content request.Content) string {
		if !slot.Shared() || !content.Present {
			return content.Text
		}
		entry := strconv.Quote(slot.Key) + " = {\n"
		for line := range strings.Lines(content.Text) {
			entry += "  " + line
		}
		return entry + "}\n"
	}
	return ui.Diff(text(edit.Before), text(edit.After))
}

// callsForAmendment reports that other values are the likeliest way on.
func (v Request) callsForAmendment() bool {
	return v.HeldFor(request.HoldChangesRequested) || v.HeldFor(request.HoldPolicy) && v.Current.Plan.Policy.Failure == "" || slices.ContainsFunc(v.Rows, func(row portal.ValueRow) bool { return row.Blamed })
}

// defaults parts the rows that say something from those of a long form that were left alone.
func defaults(rows []portal.ValueRow) (set, unset []portal.ValueRow) {
	for _, row := range rows {
		if row.Default && !row.Blamed {
			unset = append(unset, row)
		} else {
			set = append(set, row)
		}
	}
	return set, unset
}

func (v Request) verbTabs() []ui.Tab {
	tabs := []ui.Tab{v.planView().tab("All", number(len(v.Changes)), "verb", "")}
	for _, verb := range plan.Verbs {
		if n := v.Verbs[verb]; n > 0 {
			tabs = append(tabs, v.planView().tab(string(verb), number(n), "verb", string(verb)))
		}
	}
	return tabs
}

func (v Request) actionPath(verb string) string { return RequestPath(v.ID) + "/" + verb }

// livePath asks for the page again once it has changed. A page that offers a reviewer a decision also says what it shows,
// so that another plan or revision is never swapped in while they decide.
func (v Request) livePath() string {
	var seal, revision string
	if v.Can.Consent() {
		seal = v.seal()
	}
	if v.Can.Reject && !v.Can.Amend {
		revision = strconv.Itoa(v.Current.Number)
	}
	live := here{path: v.actionPath("live"), query: v.planView().query}
	return live.with("version", strconv.FormatInt(v.Version, 10), "seal", seal, "revision", revision,
		"page", strconv.Itoa(v.Shown.Page), "also", strconv.Itoa(v.AlsoShown.Page))
}

func (v Request) liveTrigger() string {
	if phaseStatus(v.Request).tone == ui.Busy {
		return "load, every 700ms"
	}
	return "every 2s"
}

func runPath(run store.Run) string { return RequestPath(run.Request) + "/runs/" + string(run.ID) }

func logPath(log portal.Log) string {
	return fmt.Sprintf("%s/log?from=%d", runPath(log.Run), log.Next)
}

// splitUnknown sets apart the attributes that are new and have no value yet, which are many and say little.
func splitUnknown(attrs []plan.Attribute) (known []plan.Attribute, later []string) {
	for _, attr := range attrs {
		if attr.Before == "" && attr.After == plan.Unknown {
			later = append(later, attr.Path)
		} else {
			known = append(known, attr)
		}
	}
	return known, later
}

// difference returns the change to name a difference by, and what kind of difference it is.
func difference(d plan.Difference) (*plan.Change, string) {
	switch {
	case d.Was == nil:
		return d.Is, "new in this plan"
	case d.Is == nil:
		return d.Was, "no longer planned"
	case d.Was.Verb != d.Is.Verb:
		return d.Is, "was: " + string(d.Was.Verb)
	}
	return d.Is, "with other values"
}

// changedLines writes the attributes of a change that the other one lacks, one to a line. Either may be nil.
func changedLines(change, other *plan.Change) string {
	var b strings.Builder
	for _, attr := range cmp.Or(change, &plan.Change{}).Attributes {
		if other == nil || !slices.Contains(other.Attributes, attr) {
			fmt.Fprintf(&b, "%s: %s\n", attr.Path, strings.TrimPrefix(attr.Before+" → "+cmp.Or(attr.After, "null"), " → "))
		}
	}
	return b.String()
}
