package cli

import (
	"context"

	"github.com/sutler-portal/sutler/app/api"
)

// Waive is `sutler waive`.
type Waive struct {
	Ref    `embed:""`
	Seal   string `required:"" help:"The seal of the plan that you read with sutler show."`
	Reason string `short:"r" required:"" help:"Why the denials may be set aside. It goes into the audit log."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run sets a plan's denials aside.
func (cmd Waive) Run(ctx context.Context, t Terminal) error {
	c, d, err := cmd.detail(ctx, t, cmd.Ref)
	if err != nil {
		return err
	}
	r, err := fetch[api.Request](ctx, c, call{path: "/requests/" + d.ID + "/waive", body: api.Waiver{Seal: cmd.Seal, Reason: cmd.Reason}})
	if err != nil {
		return err
	}
	return cmd.report(ctx, c, t, r)
}
