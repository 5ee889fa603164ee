package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// Audit is `sutler audit`.
type Audit struct {
	Actor  string `placeholder:"TEXT" help:"Only what this person did. Give part of a name or an email address, or a user's ID."`
	Target string `placeholder:"TEXT" help:"Only entries that have all these words, such as part of a resource's address, a request's ID or a ticket."`
	Team   string `short:"t" help:"Only this team."`
	Action string `help:"Only this action, such as request.approve."`
	Result string `help:"Only this result, such as ok."`
	From   string `placeholder:"DATE" help:"The first day or time to include, in UTC, such as yesterday, 2030-01-31 or an RFC 3339 time."`
	To     string `placeholder:"DATE" help:"The last day or time to include."`
	Format string `short:"f" predictor:"audit-format" placeholder:"FORMAT" help:"Either jsonl or csv. The default is jsonl, which is one JSON object on each line."`

	Connection `embed:""`
}

// Run prints the audit log, oldest first, as the API gives it.
func (cmd Audit) Run(ctx context.Context, t Terminal) error {
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	path := "/audit?" + api.Query("actor", cmd.Actor, "target", cmd.Target, "team", cmd.Team, "action", cmd.Action,
		"result", cmd.Result, "from", cmd.From, "to", cmd.To, "format", cmd.Format)
	if !t.OutIsTerminal {
		return c.download(ctx, path, t.Out)
	}
	var log strings.Builder
	err = c.download(ctx, path, &log)
	_, printErr := io.WriteString(t.Out, plain(strings.ReplaceAll(log.String(), "\r\n", "\n")))
	return errors.Join(err, printErr)
}
