package cli

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// Attention is `sutler attention`.
type Attention struct {
	Narrowing `embed:""`
	Team      string `short:"t" help:"Only this team."`
	Listing   `embed:""`
}

// Run lists the resources that someone has to look at.
func (cmd Attention) Run(ctx context.Context, t Terminal) error {
	return table[api.Listed]{
		header: "RESOURCE,STATUS,HEALTH",
		row:    func(r api.Listed) []string { return []string{r.ID, attentionStatus(r), inWords(r.Health)} },
		empty:  "No resource needs attention.",
	}.list(ctx, t, cmd.Listing, "/attention"+cmd.query("team", cmd.Team))
}

// attentionStatus says of an orphan what it has lost, which matters more than whether it is up to date.
func attentionStatus(r api.Listed) string {
	if len(r.Gone) > 0 {
		return strings.Join(r.Gone, " and ") + " gone"
	}
	return inWords(r.Sync)
}

// SyncAll is `sutler sync-all`.
type SyncAll struct {
	Kind        string `arg:"" predictor:"kind" help:"The kind whose module has changed."`
	Environment string `short:"e" aliases:"env" predictor:"environment" help:"Only this environment."`
	InTarget    string `name:"target" predictor:"target" placeholder:"NAME" help:"Only this account, region or cluster."`
	Team        string `short:"t" help:"Only this team."`

	Output     `embed:""`
	Connection `embed:""`
}

// Run opens a sync request for each root whose module has changed. It fails if any resource was refused.
func (cmd SyncAll) Run(ctx context.Context, t Terminal) error {
	query := Narrowing{Environment: cmd.Environment, InTarget: cmd.InTarget, Kind: cmd.Kind}.query("team", cmd.Team)
	rollout, err := ask[api.Rollout](ctx, t, cmd.Connection, call{path: "/attention/sync" + query, body: noBody})
	if err != nil {
		return err
	}
	opened := requestTable
	opened.empty = "No request was opened."
	err = cmd.show(t, rollout, func(s *sheet) { opened.section(s, "Opened these requests", rollout.Opened) })
	if err != nil || len(rollout.Refused) == 0 {
		return err
	}
	return fail(ExitConflict, "These resources got no request:%s", nextLine+plain(strings.Join(rollout.Refused, nextLine)))
}
