package cli

import "context"

// Objection is what `sutler reject` and `sutler request-changes` share.
type Objection struct {
	Ref    `embed:""`
	Reason string `short:"r" required:"" placeholder:"TEXT" help:"What is wrong with the request. Its team reads this."`

	Seen       `embed:""`
	Output     `embed:""`
	Connection `embed:""`
}

func (cmd Objection) object(ctx context.Context, t Terminal, verb string) error {
	acting := Acting{Ref: cmd.Ref, Reason: cmd.Reason, Seen: cmd.Seen, Connection: cmd.Connection}
	return acting.act(ctx, t, verb, Following{Output: cmd.Output})
}

// Reject is `sutler reject`.
type Reject struct {
	Objection `embed:""`
}

// Run rejects a request.
func (cmd Reject) Run(ctx context.Context, t Terminal) error { return cmd.object(ctx, t, "reject") }

// RequestChanges is `sutler request-changes`.
type RequestChanges struct {
	Objection `embed:""`
}

// Run hands a request back to its team.
func (cmd RequestChanges) Run(ctx context.Context, t Terminal) error {
	return cmd.object(ctx, t, "request-changes")
}
