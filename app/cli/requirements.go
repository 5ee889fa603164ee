package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/api"
)

// requirements adds a row for each requirement, unless only the platform reviewers are asked. In a preview, nobody has been asked yet.
func (s *sheet) requirements(list []api.Requirement, preview bool) {
	if len(list) < 2 {
		return
	}
	s.heading("Who has to approve")
	for _, q := range list {
		text := fmt.Sprintf("%d of %d from %s.", q.Given, q.Needed, q.Who)
		if preview {
			text = english.Plural(q.Needed, "approval", "") + " from " + q.Who + "."
		}
		s.line("  "+q.Name, strings.Join(append([]string{text}, requirementNotes(q, preview)...), " "))
	}
}

func requirementNotes(q api.Requirement, preview bool) (notes []string) {
	if len(q.GivenBy) > 0 {
		notes = append(notes, "Approved by "+strings.Join(q.GivenBy, ", ")+".")
	}
	switch {
	case q.Rule != "" && preview:
		return append(notes, "The rule "+q.Rule+" approves in their place, if the plan shows nothing unexpected.")
	case q.Rule != "":
		return append(notes, "The rule "+q.Rule+" approved in their place.")
	case q.Given == q.Needed:
		return notes
	case q.Problem != "":
		return append(notes, q.Problem)
	case q.Due && !preview:
		notes = append(notes, "It is their turn.")
	case q.First:
		notes = append(notes, "They are asked first.")
	}
	if names := slices.Concat(q.Groups, q.Members); len(names) > 0 {
		notes = append(notes, "Who: "+strings.Join(names, ", ")+".")
	}
	return notes
}

// approvalsWithRequirements counts the approvals of every requirement, and leaves out a rule that does not replace them all.
func approvalsWithRequirements(all api.Approvals, list []api.Requirement) api.Approvals {
	missing := 0
	for _, q := range list {
		missing += q.Needed - q.Given
	}
	if missing > 0 {
		all.Needed, all.Rule = missing, ""
	}
	return all
}
