package cli

import (
	"bufio"
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Consent is what `sutler accept`, `approve` and `apply` share. None ever consents to a plan that nobody has read.
type Consent struct {
	Ref     `embed:""`
	Seal    string `help:"The seal of the plan that you read with sutler show. Without it, the plan is shown and you are asked."`
	Confirm string `placeholder:"NAME" help:"The resource's name, where the plan loses data."`

	Following  `embed:""`
	Connection `embed:""`
}

// Approve is `sutler approve`.
type Approve struct {
	Consent `embed:""`
}

// Run approves a plan.
func (cmd Approve) Run(ctx context.Context, t Terminal) error { return cmd.give(ctx, t, "approve") }

// Accept is `sutler accept`.
type Accept struct {
	Consent `embed:""`
}

// Run accepts what else a plan does.
func (cmd Accept) Run(ctx context.Context, t Terminal) error { return cmd.give(ctx, t, "accept") }

// Apply is `sutler apply`.
type Apply struct {
	Consent `embed:""`
}

// Run presses Apply.
func (cmd Apply) Run(ctx context.Context, t Terminal) error { return cmd.give(ctx, t, "apply") }

// consents says, by verb, whether the caller may give that consent to the request now.
func consents(d api.Detail) map[string]bool {
	return map[string]bool{"accept": d.CanAccept, "approve": d.CanApprove, "apply": d.CanApply}
}

func (cmd Consent) give(ctx context.Context, t Terminal, verb string) error {
	c, d, err := cmd.detail(ctx, t, cmd.Ref)
	if err != nil {
		return err
	}
	consent := api.Consent{Seal: cmd.Seal, Confirm: cmd.Confirm}
	// For someone who cannot consent, the call below gets the server's own reason.
	if consent.Seal == "" && consents(d)[verb] {
		consent, err = ask(ctx, t, verb, d)
		if err != nil {
			return err
		}
	}
	r, err := fetch[api.Request](ctx, c, call{path: "/requests/" + d.ID + "/" + verb, body: consent})
	if err != nil {
		return err
	}
	return cmd.report(ctx, c, t, r)
}

// ask shows the plan, and has the person confirm it.
func ask(ctx context.Context, t Terminal, verb string, d api.Detail) (api.Consent, error) {
	if !t.Interactive {
		return api.Consent{}, fail(ExitInvalid,
			"say which plan you have read with --seal; `sutler show %s` prints the plan and the command", d.ID)
	}
	var s sheet
	s.detail(d)
	question, want := "Type yes to "+verb+" this plan:", "yes"
	if d.LosesData {
		question, want = "This plan loses data. Type "+d.Name+" to "+verb+" it:", d.Name
	}
	if err := s.print(t.Err); err != nil {
		return api.Consent{}, err
	}
	_, _ = fmt.Fprint(t.Err, "\n", plain(question), " ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.In).ReadString('\n') // The end of the input is a no.
		answer <- request.CleanName(line)
	}()
	select {
	case line := <-answer:
		if line == want || want == "yes" && line == "y" {
			return api.Consent{Seal: d.Seal, Confirm: line}, nil
		}
	case <-ctx.Done():
	}
	return api.Consent{}, fail(ExitError, "nothing was done")
}
