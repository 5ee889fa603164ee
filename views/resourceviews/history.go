package resourceviews

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

func approvers(rev request.Revision) string {
	var names []string
	for _, approval := range rev.Approvals {
		names = append(names, approval.Approver()+countedFor(rev, approval))
	}
	return strings.Join(names, ", ")
}

// countedFor names the requirement that a person's approval met. It is "" where only the reviewers were asked.
func countedFor(rev request.Revision, approval request.Approval) string {
	if len(rev.Demands.Others) == 0 {
		return ""
	}
	for _, t := range rev.Tallies() {
		if slices.ContainsFunc(t.Given, func(given request.Approval) bool { return given.By.ID == approval.By.ID }) {
			return " (for " + t.Who + ")"
		}
	}
	return ""
}
