package cli

import (
	"context"

	"github.com/sutler-portal/sutler/app/api"
)

// BundleActing is what the commands share that act on a request for a bundle.
type BundleActing struct {
	BundleRef  `embed:""`
	Following  `embed:""`
	Connection `embed:""`
}

func (cmd BundleActing) act(ctx context.Context, t Terminal, verb string, body any) error {
	c, at, err := cmd.openAt(t, cmd.BundleRef)
	if err != nil {
		return err
	}
	b, err := fetch[api.Bundle](ctx, c, call{path: at + "/" + verb, body: body})
	if err != nil {
		return err
	}
	return cmd.reportBundle(ctx, c, t, b)
}

// BundleConsent is what `sutler bundles approve` and `apply` share. Neither consents to plans that nobody has read.
type BundleConsent struct {
	BundleActing `embed:""`
	Seal         string `help:"The fingerprint of the plans that you read. sutler bundles show prints it. Without --seal, this command shows the plans and asks you."`
	Confirm      string `placeholder:"NAME" help:"If a plan loses data, repeat the bundle's name here."`
}

func (cmd BundleConsent) give(ctx context.Context, t Terminal, verb string) error {
	if cmd.Seal != "" {
		return cmd.act(ctx, t, verb, api.Consent{Seal: cmd.Seal, Confirm: cmd.Confirm})
	}
	c, at, err := cmd.openAt(t, cmd.BundleRef)
	if err != nil {
		return err
	}
	b, err := fetch[api.Bundle](ctx, c, call{path: at})
	if err != nil {
		return err
	}
	if !t.Interactive {
		return fail(ExitInvalid, "Use --seal to say which plans you have read. `sutler bundles show %s` prints the whole command.", b.ID)
	}
	review, err := readBundleReview(ctx, c, b)
	if err != nil {
		return err
	}
	if review.consent() != verb {
		return fail(ExitConflict, "There is nothing that you can %s now. %s", verb, b.WaitingFor)
	}
	var s sheet
	s.bundleReview(review)
	question, want := "Type yes to "+verb+" these plans:", "yes"
	if review.losesData() {
		question, want = "These plans lose data. Type "+b.Name+" to "+verb+" them:", b.Name
	}
	answer, err := confirm(ctx, t, &s, question, want)
	if err != nil {
		return err
	}
	return cmd.act(ctx, t, verb, api.Consent{Seal: b.Seal, Confirm: answer})
}

// ApproveBundle is `sutler bundles approve`.
type ApproveBundle struct {
	BundleConsent `embed:""`
}

// Run approves the plans.
func (cmd ApproveBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.give(ctx, t, "approve")
}

// ApplyBundle is `sutler bundles apply`.
type ApplyBundle struct {
	BundleConsent `embed:""`
}

// Run presses Apply.
func (cmd ApplyBundle) Run(ctx context.Context, t Terminal) error { return cmd.give(ctx, t, "apply") }

// RejectBundle is `sutler bundles reject`.
type RejectBundle struct {
	BundleActing `embed:""`
	Reason       string `short:"r" required:"" placeholder:"TEXT" help:"What is wrong with the request. Its team reads this."`
	Seal         string `help:"The fingerprint of the plans that you read. If a part has changed since, nothing is done."`
}

// Run rejects the request.
func (cmd RejectBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "reject", api.BundleExplanation{Reason: cmd.Reason, Seal: cmd.Seal})
}

// CancelBundle is `sutler bundles cancel`.
type CancelBundle struct {
	BundleActing `embed:""`
	Reason       string `short:"r" placeholder:"TEXT" help:"Why you cancel it."`
}

// Run cancels the request.
func (cmd CancelBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "cancel", api.BundleExplanation{Reason: cmd.Reason})
}

// RetryBundle is `sutler bundles retry`.
type RetryBundle struct {
	BundleActing `embed:""`
	Reason       string `short:"r" placeholder:"TEXT" help:"What has changed since. The reviewer reads this."`
}

// Run retries the parts that have stopped.
func (cmd RetryBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "retry", api.BundleExplanation{Reason: cmd.Reason})
}

// ExtendBundle is `sutler bundles extend`.
type ExtendBundle struct {
	BundleActing `embed:""`
	Until        string `placeholder:"END" help:"The new end date. By default, as much time is added as was first asked for."`
}

// Run asks for the later end.
func (cmd ExtendBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.act(ctx, t, "extend", api.BundleExtension{ExpiresAt: cmd.Until})
}

// BundleRemoving is what `sutler bundles delete` and `undo` share.
type BundleRemoving struct {
	BundleActing `embed:""`
	Reason       string `short:"r" required:"" placeholder:"TEXT" help:"Why the parts have to go. The reviewer reads this first."`
	Ticket       string `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`
	Confirm      string `placeholder:"NAME" help:"Repeat the bundle's name here."`
}

func (cmd BundleRemoving) remove(ctx context.Context, t Terminal, verb string) error {
	return cmd.act(ctx, t, verb, api.BundleRemoval{Reason: cmd.Reason, Ticket: cmd.Ticket, Confirm: cmd.Confirm})
}

// DeleteBundle is `sutler bundles delete`.
type DeleteBundle struct {
	BundleRemoving `embed:""`
}

// Run asks to delete the parts.
func (cmd DeleteBundle) Run(ctx context.Context, t Terminal) error {
	return cmd.remove(ctx, t, "delete")
}

// UndoBundle is `sutler bundles undo`.
type UndoBundle struct {
	BundleRemoving `embed:""`
}

// Run asks to take back what the request has applied.
func (cmd UndoBundle) Run(ctx context.Context, t Terminal) error { return cmd.remove(ctx, t, "undo") }
