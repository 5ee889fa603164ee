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
	Seal    string `help:"The fingerprint of the plan that you read. sutler show prints it. Without --seal, this command shows the plan and asks you."`
	Confirm string `placeholder:"NAME" help:"If the plan loses data, repeat the resource's name here."`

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
		consent, err = askConsent(ctx, t, verb, d)
		if err != nil {
			return err
		}
	}
	return cmd.post(ctx, c, t, "/requests/"+d.ID+"/"+verb, consent)
}

// askConsent shows the plan, and has the person confirm it.
func askConsent(ctx context.Context, t Terminal, verb string, d api.Detail) (api.Consent, error) {
	if !t.Interactive {
		return api.Consent{}, fail(ExitInvalid,
			"Use --seal to say which plan you have read. `sutler show %s` prints the plan, and the whole command to run.", d.ID)
	}
	var s sheet
	s.detail(d)
	question, want := "Type yes to "+verb+" this plan:", "yes"
	if d.LosesData {
		question, want = "This plan loses data. Type "+d.Name+" to "+verb+" it:", d.Name
	}
	answer, err := confirm(ctx, t, &s, question, want)
	if err != nil {
		return api.Consent{}, err
	}
	return api.Consent{Seal: d.Seal, Confirm: answer}, nil
}

// confirm prints a sheet and a question, and returns the answer if it is the wanted one.
func confirm(ctx context.Context, t Terminal, s *sheet, question, want string) (string, error) {
	if err := s.print(t.Err); err != nil {
		return "", err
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
			return line, nil
		}
	case <-ctx.Done():
	}
	return "", fail(ExitError, "You did not confirm, so nothing was done.")
}
