package cli

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/api"
)

// Unclaimed is `sutler unclaimed`.
type Unclaimed struct {
	List    ListUnclaimed `cmd:"" default:"withargs" help:"List the entries that no team owns."`
	Claim   ClaimEntry    `cmd:"" help:"Give an entry to a team."`
	Recover RecoverOwners `cmd:"" help:"Give each entry to the team that the git history, or the entry itself, names."`
	Release ReleaseEntry  `cmd:"" help:"Take an entry away from its team. The entry and the real resource stay."`
}

// ListUnclaimed is `sutler unclaimed list`.
type ListUnclaimed struct {
	Searching `embed:""`
	Narrowing `embed:""`
	Listing   `embed:""`
}

// Run lists the entries of shared maps that no team has.
func (cmd ListUnclaimed) Run(ctx context.Context, t Terminal) error {
	return table[api.Unclaimed]{
		header: "ENVIRONMENT,KIND,KEY,FILE,TEAM NAMED IN GIT",
		row: func(u api.Unclaimed) []string {
			return []string{u.Environment, u.Kind, u.Key, fmt.Sprintf("%s:%d", u.File, u.Line), u.Team}
		},
		empty: "No unclaimed entry matches.",
	}.list(ctx, t, cmd.Listing, "/unclaimed"+cmd.query("q", cmd.Search))
}

// ClaimEntry is `sutler unclaimed claim`.
type ClaimEntry struct {
	Environment string `arg:"" predictor:"environment" help:"The entry's environment."`
	Kind        string `arg:"" predictor:"kind" help:"The entry's kind."`
	Key         string `arg:"" help:"The entry's key in its map."`
	Team        string `short:"t" required:"" help:"The team that gets the entry."`

	Output     `embed:""`
	Connection `embed:""`
}

// Run gives an entry to a team.
func (cmd ClaimEntry) Run(ctx context.Context, t Terminal) error {
	claim := api.Claim{Environment: cmd.Environment, Kind: cmd.Kind, Key: cmd.Key, Team: cmd.Team}
	claimed, err := ask[api.Claimed](ctx, t, cmd.Connection, call{path: "/unclaimed/claim", body: claim})
	if err != nil {
		return err
	}
	return cmd.show(t, claimed, func(s *sheet) { s.line("The entry is now the resource " + claimed.ID + ".") })
}

// RecoverOwners is `sutler unclaimed recover`.
type RecoverOwners struct {
	Searching  `embed:""`
	Narrowing  `embed:""`
	Output     `embed:""`
	Connection `embed:""`
}

// Run gives entries to the teams that git names.
func (cmd RecoverOwners) Run(ctx context.Context, t Terminal) error {
	recovered, err := ask[api.Recovered](ctx, t, cmd.Connection, call{path: "/unclaimed/recover" + cmd.query("q", cmd.Search), body: noBody})
	if err != nil {
		return err
	}
	return cmd.show(t, recovered, func(s *sheet) { s.line(fmt.Sprintf("Entries that were given to their teams: %d", recovered.Given)) })
}

// ReleaseEntry is `sutler unclaimed release`.
type ReleaseEntry struct {
	Target     `embed:""`
	Connection `embed:""`
}

// Run takes an entry back from its team.
func (cmd ReleaseEntry) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return cmd.perform(ctx, t, path+"/release", noBody, "No team owns the entry now. The entry and the real resource are unchanged.")
}
