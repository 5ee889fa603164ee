package requestviews

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// reviewers says who reviews the request.
func (v Detail) reviewers() string {
	names := slices.Concat(v.Reviewers.Groups, v.Reviewers.Emails)
	if len(names) == 0 {
		return "No reviewer is set up for this type of resource here. Tell an admin."
	}
	return "Reviewers: " + strings.Join(names, ", ") + "."
}

// acceptance is a reviewer's acceptance of what this very plan does unasked, or nil.
func (v Detail) acceptance(p *request.Plan) *request.Approval {
	if accepted := v.Current.Accepted; accepted != nil && accepted.Seal == p.Seal {
		return accepted
	}
	return nil
}

func itOrThem(n int) string {
	if n == 1 {
		return "it"
	}
	return "them"
}
