package cli

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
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

func (s *sheet) guardrails(g api.Guardrails) {
	say := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				s.line("  "+label, text)
			}
		}
	}
	say("Caution", g.Caution)
	if g.LosesData {
		say("Risk", strings.TrimSpace("This plan loses data. "+g.Advice))
	}
	for _, loss := range g.Losses {
		say("Loses", strings.TrimSpace(loss.Text+" "+loss.Advice))
	}
	if p := g.Policy; p != nil {
		say("Denied", p.Denials...)
		say("Waived by", p.WaivedBy)
		say("Warning", p.Warnings...)
	}
	if say("Rule", g.Rule, g.Unruled); g.Lease != nil {
		say("Lease", "until "+request.Moment(g.ExpiresAt))
	}
	if g.Cost != nil {
		say("Estimate", g.Cost.String())
	}
}
