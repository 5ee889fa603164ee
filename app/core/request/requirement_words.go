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

// WhoseTurn names those who can approve now, as in "waits for the leads of team alpha".
func (r Review) WhoseTurn() string {
	var names []string
	for _, t := range r.Tallies() {
		if t.Due() && !slices.Contains(names, t.Who) {
			names = append(names, t.Who)
		}
	}
	return english.OxfordWordSeries(names, "and")
}

// Needs says in a sentence whose approvals a request will need. It is "" if those are only the platform reviewers'.
func (d Demands) Needs() string {
	if len(d.Others) == 0 {
		return ""
	}
	var needs []string
	for _, q := range d.Requirements() {
		needs = append(needs, q.Need())
	}
	return "The request will need " + english.OxfordWordSeries(needs, "and") + "."
}

// waitingForApprovers names those whose turn it is, those who are asked after them, and those who have approved.
func (r Wording) waitingForApprovers() string {
	var now, later, done []string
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
		case t.Missing() == 0 && t.Rule == "" && !slices.Contains(done, t.Who):
			done = append(done, t.Who)
		}
	}
	text := "Waiting for " + english.OxfordWordSeries(now, "and") + "."
	if len(later) > 0 {
		text += " After that, " + english.OxfordWordSeries(later, "and") + " are asked."
	}
	if len(done) > 0 {
		text += " It has the approval of " + english.OxfordWordSeries(done, "and") + "."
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
