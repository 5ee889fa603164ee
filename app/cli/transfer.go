package cli

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Transfer is `sutler transfer`.
type Transfer struct {
	Target     `embed:""`
	To         string `required:"" placeholder:"TEAM" help:"The team that is to get the resource. That team has to approve the request too."`
	As         string `placeholder:"NAME" help:"Another name for the resource, if that team has one with the same name. Its real names stay."`
	Submitting `embed:""`
}

// Run requests that another team get the resource.
func (cmd Transfer) Run(ctx context.Context, t Terminal) error {
	return cmd.submit(ctx, t, cmd.Resource, Answers{}, api.Submission{Action: string(request.Transfer), ToTeam: cmd.To, ToName: cmd.As})
}

// WholeTeam is what the commands share that make a request for each resource of a team.
type WholeTeam struct {
	Team        string `arg:"" help:"The team that has the resources."`
	Environment string `short:"e" aliases:"env" predictor:"environment" help:"Only this environment."`
	Kind        string `short:"k" predictor:"kind" help:"Only this type of resource."`
	Reason      string `short:"r" placeholder:"TEXT" help:"The reason of each request. It is required, except with --dry-run."`
	Ticket      string `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`
	DryRun      bool   `help:"Only check each request, and show which resources would be skipped. Nothing is submitted."`

	Output     `embed:""`
	Connection `embed:""`
}

// submit prints what became of each resource. It fails if any has no request yet.
func (cmd WholeTeam) submit(ctx context.Context, t Terminal, s api.TeamSubmission) error {
	s.Environment, s.Kind, s.Reason, s.Ticket, s.DryRun = cmd.Environment, cmd.Kind, cmd.Reason, cmd.Ticket, cmd.DryRun
	done, err := ask[api.TeamOutcome](ctx, t, cmd.Connection, call{path: itemPath("/teams", cmd.Team) + "/requests", body: s})
	if err != nil {
		return err
	}
	outcomes := table[api.ResourceOutcome]{
		header: "RESOURCE,RESULT,REQUEST",
		row: func(o api.ResourceOutcome) []string {
			return []string{o.Resource, strings.ReplaceAll(o.Result, "_", " "), o.Request}
		},
		empty: "The team has no such resources.",
	}
	if err := cmd.show(t, done, func(s *sheet) { outcomes.section(s, "The team's resources", done.Resources) }); err != nil {
		return err
	}
	var lines []string
	for _, o := range done.Resources {
		if o.Reason != "" {
			lines = append(lines, o.Resource+": "+o.Reason)
		}
	}
	if done.Left > 0 {
		lines = append(lines, english.Plural(done.Left, "more resource", "")+": One run opens only so many requests. Run the command again.")
	}
	if len(lines) == 0 {
		return nil
	}
	return fail(ExitConflict, "These resources are skipped:%s", nextLine+plain(strings.Join(lines, nextLine)))
}

// TransferAll is `sutler transfer-all`.
type TransferAll struct {
	To        string `required:"" placeholder:"TEAM" help:"The team that is to get the resources. That team has to approve each request too."`
	WholeTeam `embed:""`
}

// Run requests a transfer of each resource.
func (cmd TransferAll) Run(ctx context.Context, t Terminal) error {
	return cmd.submit(ctx, t, api.TeamSubmission{Action: string(request.Transfer), ToTeam: cmd.To})
}

// Clearing is what `sutler delete-all` and `sutler forget-all` share.
type Clearing struct {
	Confirm   string `placeholder:"TEAM" help:"Repeat the team's name, to confirm that you mean all its resources. It is required, except with --dry-run."`
	WholeTeam `embed:""`
}

// DeleteAll is `sutler delete-all`.
type DeleteAll struct {
	Clearing `embed:""`
}

// Run requests the deletion of each resource of a team that is gone.
func (cmd DeleteAll) Run(ctx context.Context, t Terminal) error {
	return cmd.submit(ctx, t, api.TeamSubmission{Action: string(request.Delete), Confirm: cmd.Confirm})
}

// ForgetAll is `sutler forget-all`.
type ForgetAll struct {
	Clearing `embed:""`
}

// Run requests that Sutler stop managing each resource of a team that is gone.
func (cmd ForgetAll) Run(ctx context.Context, t Terminal) error {
	return cmd.submit(ctx, t, api.TeamSubmission{Action: string(request.Forget), Confirm: cmd.Confirm})
}
