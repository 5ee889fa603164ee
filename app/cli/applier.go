package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Pipeline is what the commands of an external applier share. The token says which root they are about.
type Pipeline struct {
	Commit     string `env:"SUTLER_COMMIT" required:"" placeholder:"ID" help:"The commit that the pipeline has checked out."`
	Connection `embed:""`
}

// Report is `sutler report`.
type Report struct {
	Plan    ReportPlan    `cmd:"" help:"Send a plan to Sutler for review."`
	Outputs ReportOutputs `cmd:"" help:"Send the state after an apply, so that Sutler can publish the outputs."`
	Result  ReportResult  `cmd:"" help:"Tell Sutler whether an apply succeeded."`
}

// Shown is a Pipeline with a file that the engine's `show -json` has written.
type Shown struct {
	File     string `arg:"" help:"A file with the output of terraform show -json or tofu show -json. Use - for standard input."`
	Pipeline `embed:""`
}

// ReportPlan is `sutler report plan`.
type ReportPlan struct {
	Shown `embed:""`
}

// Run sends the plan.
func (cmd ReportPlan) Run(ctx context.Context, t Terminal) error {
	return allowManualChange(t, cmd.send(ctx, t, "plan"))
}

// ReportOutputs is `sutler report outputs`.
type ReportOutputs struct {
	Shown `embed:""`
}

// Run sends the state.
func (cmd ReportOutputs) Run(ctx context.Context, t Terminal) error {
	return allowManualChange(t, cmd.send(ctx, t, "outputs"))
}

// ReportResult is `sutler report result`.
type ReportResult struct {
	Result   string `arg:"" help:"Either applied or failed. The words success, failure and canceled, which CI systems use, also work."`
	Pipeline `embed:""`
}

// Run sends the result.
func (cmd ReportResult) Run(ctx context.Context, t Terminal) error {
	result := map[string]string{
		"applied": "applied", "success": "applied", "failed": "failed", "failure": "failed", "canceled": "failed", "cancelled": "failed",
	}[request.CleanName(cmd.Result)]
	if result == "" {
		return fail(ExitInvalid, "The result is %q, but it must be applied or failed.", cmd.Result)
	}
	return allowManualChange(t, cmd.post(ctx, t, "result", api.Result{Result: result}))
}

// Gate is `sutler gate`.
type Gate struct {
	Shown `embed:""`
}

// Run succeeds only for the approved plan.
func (cmd Gate) Run(ctx context.Context, t Terminal) error { return cmd.send(ctx, t, "gate") }

// allowManualChange lets a pipeline go on where the commit belongs to no request, because someone wrote it by hand.
func allowManualChange(t Terminal, err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Code == ExitNotFound {
		_, err = fmt.Fprintln(t.Err, failure.Message, "Nothing was recorded.")
	}
	return err
}

func (cmd Shown) send(ctx context.Context, t Terminal, what string) error {
	source := t.In
	if cmd.File != "-" {
		file, err := os.Open(cmd.File)
		if err != nil {
			return fail(ExitInvalid, "Cannot read the file: %v.", err)
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	shown, err := io.ReadAll(io.LimitReader(source, api.MaxReport))
	switch {
	case err != nil:
		return err
	case len(shown) == api.MaxReport:
		return fail(ExitInvalid, "%s is too large. It must be smaller than %d MiB.", cmd.File, api.MaxReport>>20)
	case !json.Valid(shown):
		return fail(ExitInvalid, "%s is not JSON. Send what `show -json` prints, and not the plan file itself.", cmd.File)
	}
	return cmd.post(ctx, t, what, json.RawMessage(shown))
}

// postRetries is how many seconds a pipeline waits for a portal that is restarting.
const postRetries = 120

// post sends a report on the pipeline's commit, and prints the receipt. Each of these calls is safe to repeat.
func (cmd Pipeline) post(ctx context.Context, t Terminal, what string, body any) error {
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	commit := request.CleanName(cmd.Commit)
	if !request.WholeCommit(commit) {
		return fail(ExitInvalid, "--commit needs the commit's whole ID, of 40 characters.")
	}
	receipt, err := fetchRetrying[api.Receipt](ctx, c, call{path: "/applier/commits/" + commit + "/" + what, body: body}, postRetries)
	if err != nil {
		failure, ok := errors.AsType[*Failure](err)
		if ok && failure.Code == ExitNotFound && !strings.HasPrefix(failure.Message, request.UnknownCommitPrefix) {
			failure.Code = ExitError // A wrong address must not pass for a change that was written by hand.
		}
		return err
	}
	if receipt.Request == "" {
		return fail(ExitError, "%s did not answer as a Sutler portal does. %s", c.base, checkURL)
	}
	_, err = fmt.Fprintln(t.Out, plain(receipt.Standing), plain(receipt.URL))
	return err
}
