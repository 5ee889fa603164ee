package request

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// Need says what the requirement asks for, such as "1 approval from the leads of team alpha".
func (q Requirement) Need() string { return english.Plural(q.Count, "approval", "") + " from " + q.Who }

// Progress says how far the requirement is met, such as "1 of 2". It names no person.
func (t Tally) Progress() string {
	switch {
	case t.Rule != "":
		return "approved by the rule " + t.Rule
	case t.Waits:
		return fmt.Sprintf("%d of %d, not asked yet", len(t.Given), t.Count)
	}
	return fmt.Sprintf("%d of %d", len(t.Given), t.Count)
}

// ApprovalCount returns how many approvals count so far, and how many are needed. Those that a rule replaces are in neither.
func (r Review) ApprovalCount() (given, needed int) {
	for _, t := range r.Tallies() {
		if t.Rule == "" {
			given, needed = given+len(t.Given), needed+t.Count
		}
	}
	return given, needed
}

// waitingForApprovers names those whose turn it is, and those who are asked after them.
func (r Wording) waitingForApprovers() string {
	var now, later []string
	for _, t := range r.Review().Tallies() {
		more := ""
		if len(t.Given) > 0 {
			more = "more "
		}
		switch {
		case t.Due():
			now = append(now, fmt.Sprintf("%d %s%s from %s", t.Missing(), more, english.PluralWord(t.Missing(), "approval", ""), t.Who))
		case t.Waits && !slices.Contains(later, t.Who):
			later = append(later, t.Who)
		}
	}
	text := "Waiting for " + english.OxfordWordSeries(now, "and") + "."
	if len(later) > 0 {
		text += " After that, " + english.OxfordWordSeries(later, "and") + " are asked."
	}
	return text
}

// countedFor names the requirement that a person's approval counts towards, to follow "approved plan X". It is "" where only
// the reviewers are asked.
func (r Review) countedFor(person string) string {
	if !r.HasRequirements() {
		return ""
	}
	for _, t := range r.Tallies() {
		if slices.ContainsFunc(t.Given, func(a Approval) bool { return a.By.ID == person }) {
			return " for " + t.Who
		}
	}
	return ""
}
