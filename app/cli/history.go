package cli

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// History is `sutler history`.
type History struct {
	Target  `embed:""`
	Listing `embed:""`
}

// Run lists a resource's requests, newest first.
func (cmd History) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return table[api.Past]{
		header: "ID,ACTION,PHASE,REQUESTED,BY,IN EFFECT,VALUES",
		row: func(p api.Past) []string {
			var values []string
			for _, v := range p.Values {
				values = append(values, v.Field+": "+valueText(v))
			}
			summary := firstLine(strings.Join(values, "; "))
			return []string{p.ID, p.Action, p.Phase, age(p.CreatedAt) + " ago", p.RequestedBy, yesOrNo(p.InEffect), summary}
		},
		empty: "This resource has no requests.",
	}.list(ctx, t, cmd.Listing, path+"/history")
}
