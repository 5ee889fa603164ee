package cli

import (
	"context"

	"github.com/sutler-portal/sutler/app/api"
)

// Waive is `sutler waive`.
type Waive struct {
	Ref    `embed:""`
	Seal   string `required:"" help:"The fingerprint of the plan that you read. sutler show prints it."`
	Reason string `short:"r" required:"" help:"Why this plan is allowed although a policy denies it. It goes into the audit log."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run sets a plan's denials aside.
func (cmd Waive) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Ref)
	if err != nil {
		return err
	}
	return cmd.post(ctx, c, t, path+"/waive", api.Waiver{Seal: cmd.Seal, Reason: cmd.Reason})
}
