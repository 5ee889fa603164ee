package resourceviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

func approvers(rev request.Revision) string {
	var names []string
	for _, approval := range rev.Approvals {
		names = append(names, approval.Approver())
	}
	return strings.Join(names, ", ")
}
