package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

func resourceOf(r api.Request) string {
	return request.ResourceID{Environment: r.Environment, Team: r.Team, Kind: r.Kind, Name: r.Name}.String()
}

// nextStepMarks has the mark of the first step that is not reached, by whose turn it is.
var nextStepMarks = map[string]string{
	string(request.SutlersTurn): "…", string(request.ReviewersTurn): "…", string(request.TeamsTurn): "✗", "": "✗",
}

// progress writes a request's steps on one line, each with a mark.
func progress(r api.Request) string {
	var steps []string
	next := nextStepMarks[r.Turn]
	for _, step := range r.Progress {
		mark := "✓"
		if !step.Reached {
			mark, next = next, "·"
		}
		steps = append(steps, mark+" "+step.Name)
	}
	return strings.Join(steps, "  ")
}

// age writes the time since a moment in a short form that fits a column, such as 5m.
func age(since time.Time) string {
	switch d := max(time.Since(since), 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

func (s *sheet) summary(r api.Request) {
	s.line(r.Title)
	s.line("  Request", r.ID+"  "+r.URL)
	s.note("Target", r.Target)
	s.line("  Progress", progress(r))
	s.line("  Status", withValue(r.Phase)+". "+r.WaitingFor)
	s.line("  Since", age(r.WaitingSince)+" ago")
}

// detail adds all that `sutler show` prints of a request.
func (s *sheet) detail(d api.Detail) {
	s.summary(d.Request)
	s.notes(d)
	s.requirements(d.Requirements, false)
	s.values(d)
	s.plan(d)
	s.timeline(d)
}

// notes adds why the request was made, and what a reviewer has to know before they read its plan.
func (s *sheet) notes(d api.Detail) {
	s.line("  Requested by", d.RequestedBy)
	s.line("  Reason", d.Reason)
	s.note("The resource is now", d.MovedTo)
	if d.Caveat != "" {
		s.line("  Note", d.Caveat)
	}
	if d.Ticket != "" {
		s.line("  Ticket", d.Ticket)
	}
	s.guardrails(d.Guardrails)
	if !d.FrozenUntil.IsZero() {
		s.line("  Frozen", "Nothing is applied here until "+request.EndDate(d.FrozenUntil)+".")
	}
	for _, objection := range d.Objections {
		s.line("  Objection", objection.By+": "+objection.Note)
	}
	for _, sentence := range d.ForGood {
		s.line("  Permanent", sentence)
	}
	for _, sentence := range d.NotAskedFor {
		s.line("  Also applied", sentence)
	}
	s.note("Changes a used output", d.ChangesUsed...)
	s.note("Puts out of sync", d.PutsOutOfSync...)
	for _, name := range d.ChangedFiles {
		s.line("  Changed module file", name)
	}
	for _, message := range d.Withheld {
		s.line("  Policy message", message)
	}
	for _, warning := range d.Warnings {
		label := "  Plan warning"
		if warning.FailedCheck {
			label = "  Failed check"
		}
		s.line(label, warning.Words())
	}
}

// valueText writes a field's value, after its earlier one if it changes.
func valueText(v api.Value) string {
	text := cmp.Or(v.Value, "not set")
	if v.Pending {
		text = "not known yet"
	}
	if v.Ref != "" {
		text += " (from " + v.Ref + ")"
	}
	if v.Before != nil {
		return cmp.Or(*v.Before, "not set") + " → " + text
	}
	return text
}

// valueRows adds values under a title, if there are any.
func (s *sheet) valueRows(title string, values []api.Value) {
	if len(values) > 0 {
		s.heading(title)
	}
	for _, v := range values {
		s.line("  "+v.Field, valueText(v))
	}
}

func (s *sheet) values(d api.Detail) {
	s.valueRows("Values", d.Values)
	for _, consequence := range d.Consequences {
		s.line("  * " + consequence)
	}
}

func (s *sheet) plan(d api.Detail) {
	if d.Applier == "observed" {
		s.line("The platform team's pipeline applies this request, and nothing checks that it runs the approved plan.")
	}
	if d.PlanUnread {
		s.heading("The platform team's pipeline has not sent its plan to Sutler.")
		if d.MergeRequest != nil {
			s.line("  Read the plan at " + d.MergeRequest.URL)
		}
	} else if d.Plan != nil {
		s.heading("Plan: " + request.Summary(*d.Plan).String())
	}
	s.changes(d.Changes)
	if also := d.AlsoHappens; also != nil {
		s.heading("Other changes in the plan, which this request did not ask for: " + request.Summary(also.Plan).String())
	}
	s.changes(d.Also)
	for _, diagnostic := range d.Diagnostics {
		s.heading(strings.TrimSuffix("Error in "+diagnostic.Field, " in "))
		s.line("", strings.TrimSpace(diagnostic.Summary+"\n"+diagnostic.Detail+"\n"+diagnostic.Where))
	}
}

func (s *sheet) timeline(d api.Detail) {
	s.heading("Timeline")
	for _, e := range d.Events {
		s.line("  "+age(e.At)+" ago", strings.TrimSpace(e.By+" "+e.Text+"\n"+e.Note))
	}
}

func (s *sheet) changes(changes []plan.Change) {
	for _, change := range changes {
		s.line(fmt.Sprintf("  %s %s", change.Verb, change.Address))
		if change.Imported != "" {
			s.line("      imports", change.Imported)
		}
		for _, attr := range change.Attributes {
			text := strings.TrimPrefix(attr.Before+" → "+cmp.Or(attr.After, "null"), " → ")
			if attr.ForcesReplacement {
				text += " (forces replacement)"
			}
			s.line("      "+attr.Path, text)
		}
	}
}

func (s *sheet) guardrails(g api.Guardrails) {
	s.note("Caution", g.Caution)
	if g.LosesData {
		s.note("Risk", strings.TrimSpace("This plan loses data. "+g.Advice))
	}
	s.losses(g.Losses)
	if p := g.Policy; p != nil {
		s.note("Denied by policy", p.Denials...)
		s.note("Denial waived by", p.WaivedBy)
		s.note("Policy warning", p.Warnings...)
	}
	s.note("Approved by rule", g.Rule)
	s.note("Needs a reviewer", g.Unruled)
	if g.Lease != nil {
		s.note("Temporary", leaseText(*g.Lease))
	}
	if g.Cost != nil {
		s.note("Estimated cost", g.Cost.String())
	}
}

func (s *sheet) losses(losses []request.Loss) {
	for _, loss := range losses {
		s.note("Data loss", strings.TrimSpace(loss.Text+" "+loss.Advice))
	}
}
