package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// Seen ties an action to the request as its caller read it.
type Seen struct {
	Seal     string `placeholder:"SEAL" help:"Act only if the request still has the plan that you read. Pass the seal, the plan's fingerprint, from sutler show --json."`
	Revision int    `placeholder:"N" help:"Act only if the request still has this revision. Use it for a request that has no plan yet."`
}

// Acting is what the commands share that act on an open request, and that may give a reason.
type Acting struct {
	Ref        `embed:""`
	Reason     string `short:"r" placeholder:"TEXT" help:"Why you do this. It is shown on the request's timeline."`
	Seen       `embed:""`
	Connection `embed:""`
}

func (cmd Acting) act(ctx context.Context, t Terminal, verb string, f Following) error {
	c, path, err := cmd.openAt(t, cmd.Ref)
	if err != nil {
		return err
	}
	return f.post(ctx, c, t, path+"/"+verb, api.Explanation{Reason: cmd.Reason, Seal: cmd.Seal, Revision: cmd.Revision})
}

// Cancel is `sutler cancel`.
type Cancel struct {
	Acting `embed:""`
	Output `embed:""`
}

// Run cancels a request.
func (cmd Cancel) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "cancel", Following{Output: cmd.Output})
}

// Unlock is `sutler unlock`.
type Unlock struct {
	Acting `embed:""`
	Output `embed:""`
}

// Run has the lock released that the request's interrupted apply left.
func (cmd Unlock) Run(ctx context.Context, t Terminal) error {
	if err := cmd.act(ctx, t, "unlock", Following{Output: cmd.Output}); err != nil {
		return err
	}
	_, err := fmt.Fprintln(t.Err, "Sutler is releasing the lock. `sutler show` tells you when that is done.")
	return err
}

// Retry is `sutler retry`.
type Retry struct {
	Acting    `embed:""`
	Following `embed:""`
}

// Run has a stopped request planned again.
func (cmd Retry) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "retry", cmd.Following)
}

// Revert is `sutler revert`.
type Revert struct {
	Acting    `embed:""`
	Following `embed:""`
}

// Run asks to undo a request that was not fully applied.
func (cmd Revert) Run(ctx context.Context, t Terminal) error {
	cmd.undoes = true
	return cmd.act(ctx, t, "revert", cmd.Following)
}

// ImportInstead is `sutler import-instead`.
type ImportInstead struct {
	Acting    `embed:""`
	Following `embed:""`
}

// Run turns a request to create something that exists into one to import it.
func (cmd ImportInstead) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "import", cmd.Following)
}

// ForgetInstead is `sutler forget-instead`.
type ForgetInstead struct {
	Acting    `embed:""`
	Following `embed:""`
}

// Run turns a request that cannot be repaired into one to stop managing its resource.
func (cmd ForgetInstead) Run(ctx context.Context, t Terminal) error {
	cmd.undoes = true
	return cmd.act(ctx, t, "forget", cmd.Following)
}

// Amend is `sutler amend`.
type Amend struct {
	Ref     `embed:""`
	Answers `embed:""`
	Placing `embed:""`
	Reason  string  `short:"r" placeholder:"TEXT" help:"Why you edit the request. It is shown on the request's timeline."`
	Ticket  *string `placeholder:"TEXT" help:"A new reference to a ticket. An empty text removes the ticket."`
	Until   *string `placeholder:"END" help:"A new end date, such as Friday, 2030-01-31 or 30d. An empty text removes the end date."`

	Seen       `embed:""`
	Following  `embed:""`
	Connection `embed:""`
}

// Run changes the fields that are given, and leaves the others.
func (cmd Amend) Run(ctx context.Context, t Terminal) error {
	values, typed, err := cmd.readWithSecrets(t)
	if err != nil {
		return err
	}
	c, path, err := cmd.openAt(t, cmd.Ref)
	if err != nil {
		return err
	}
	return cmd.post(ctx, c, t, path+"/amend", api.Amendment{
		Values:    values,
		Typed:     typed,
		Secrets:   cmd.secretFields(),
		Preset:    cmd.Preset,
		Target:    cmd.InTarget,
		Ticket:    cmd.Ticket,
		ExpiresAt: cmd.Until,
		Reason:    cmd.Reason,
		Seal:      cmd.Seal,
		Revision:  cmd.Revision,
	})
}

// Comment is `sutler comment`.
type Comment struct {
	Ref  `embed:""`
	Text []string `arg:"" sep:"none" help:"The comment."`

	Output     `embed:""`
	Connection `embed:""`
}

// Run adds a comment to a request.
func (cmd Comment) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Ref)
	if err != nil {
		return err
	}
	return Following{Output: cmd.Output}.post(ctx, c, t, path+"/comment", api.Comment{Text: strings.Join(cmd.Text, " ")})
}
