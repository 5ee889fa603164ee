// Package assess turns a plan's JSON into what reviewers decide on, whichever applier has made it: its seal, the verdict of
// policy, what it loses and costs, and the rule that approves it.
package assess

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Input is a plan, and how it was made.
type Input struct {
	Run  request.RunID
	JSON []byte
	// Code describes what it was made with. It goes into the seal.
	Code []string
	// Secrets are those known so far. The plan's own are added.
	Secrets *plan.Secrets
	// Passing are the requests that were landing on the root while it was made.
	Passing []request.Request
	// Partial is true for a plan that was kept to the objects which it imports or forgets.
	Partial bool
	// UnseenApplies is true where the root is also applied without Sutler hearing of it, so that its last apply says little.
	UnseenApplies bool
	// StateOfDestroy is set for a plan that was made with -destroy, which does not list the objects that its refresh found gone.
	// It reads the state, which does.
	StateOfDestroy func(context.Context) (plan.State, error)
}

// Assessment is a plan that has been read.
type Assessment struct {
	// Plan is stored with the request, and Findings with the run.
	Plan     request.Plan
	Findings store.Findings
	Parsed   plan.Parsed
}

// assessor works on one plan of the job's request.
type assessor struct {
	*step.Job
	in     Input
	root   *platform.Root
	parsed plan.Parsed
	// made are the objects that the resource may have made so far.
	made slot.Objects
}

// Plan seals and judges a plan of the job's request.
func Plan(ctx context.Context, j *step.Job, root *platform.Root, in Input) (Assessment, error) {
	r := j.Request
	parsed, err := plan.Parse(in.JSON, in.Secrets, root.Slot.Classifier(r, in.Passing))
	if err != nil {
		return Assessment{}, err
	}
	a := assessor{Job: j, in: in, root: root, parsed: parsed, made: root.Objects(r.MadeVersions()...)}
	findings := a.findings()
	p := request.Plan{
		Run: in.Run, Summary: parsed.Summary, Partial: in.Partial, Rules: root.Environment.Rules, At: j.Now(),
		Found:    r.NeverApplied() && a.made.OwnsAny(parsed.Existing),
		Warnings: a.failedChecks(),
	}
	a.seal(&p)
	p.Divergence, err = a.divergence(ctx, findings, p.Seal)
	if err != nil {
		return Assessment{}, err
	}
	p.Policy, err = a.checkPolicy(ctx)
	if err != nil {
		return Assessment{}, err
	}
	if err := a.addExtras(ctx, &p); err != nil {
		return Assessment{}, err
	}
	if err := a.addLosses(ctx, &p); err != nil {
		return Assessment{}, err
	}
	if err := a.addUsers(ctx, &p, &findings); err != nil {
		return Assessment{}, err
	}
	if !r.Forgets() { // The real thing goes on costing what it did.
		p.Cost = root.Form.Cost(root.Environment, r.Applied, r.Current.Edit.After)
	}
	p.Demands = root.From.Catalog.Demands(root.Form, r.Change())
	if err := a.addRule(ctx, &p); err != nil {
		return Assessment{}, err
	}
	return Assessment{Plan: p, Findings: findings, Parsed: parsed}, nil
}

// Unread stands in for a plan that an external applier has made at that commit, and not reported. Reviewers then approve the
// edit alone. inputs are the root's.
func Unread(j *step.Job, root *platform.Root, run request.RunID, inputs string) request.Plan {
	p := request.Plan{Run: run, Unread: true, Rules: root.Environment.Rules, At: j.Now()}
	p.Seal = request.Seal{Edit: sealOfEdit(j), Code: j.Keys.Digest("seal code", inputs), Changes: j.Keys.Digest("seal unread")}
	if set, err := root.From.Policies(); set != nil || err != nil {
		// The text is part of the seal that reviewers are shown, and is compared with that of the approved plan.
		p.Policy = &request.Policy{Warnings: []string{"The policies were not checked, because the applier has not reported its plan."}}
	}
	p.Demands = root.From.Catalog.Demands(root.Form, j.Request.Change())
	if j.Request.Transfers() && j.Request.Current.Edit.Writes() {
		p.Losses = []request.Loss{{
			Text:   "It changes the entry's team, and Sutler has not seen whether that replaces anything.",
			Advice: "Read the pipeline's plan before you approve.",
		}}
	}
	if j.Request.Deletes() {
		const removal = "It removes the entry, and so whatever was made for it." // It is part of the seal that reviewers are shown.
		p.Losses = []request.Loss{{Text: removal, Advice: root.Form.Kind.DestroyAdvice()}}
	}
	return p
}

// seal gives the plan the digest that approvals are for. Its words and their order are a stored format.
func (a assessor) seal(p *request.Plan) {
	p.Seal = request.Seal{
		Edit:    sealOfEdit(a.Job),
		Code:    a.Keys.Digest("seal code", append(a.in.Code, a.parsed.EngineVersion)...),
		Changes: a.Keys.Digest("seal changes", a.parsed.Sealed...),
	}
	if unrelated := a.parsed.Unrelated; len(unrelated.Changes) > 0 {
		p.Unrelated = &request.UnrelatedChanges{Objects: len(unrelated.Changes), Summary: unrelated.Summary, Without: p.Seal}
		p.Seal.Changes = a.Keys.Digest("seal also", append(unrelated.Sealed, p.Seal.Changes)...)
	}
}

func sealOfEdit(j *step.Job) string {
	edit := j.Request.Current.Edit
	presence := fmt.Sprint(edit.Before.Present, edit.After.Present)
	parts := []string{j.Request.Slot.String(), presence, edit.Before.Text, edit.After.Text}
	if j.Request.Transfers() {
		parts = append(parts, j.Request.Move.To.String())
	}
	return j.Keys.Digest("seal edit", parts...)
}

// findings is what is kept of a plan with its run.
func (a assessor) findings() store.Findings {
	parsed := a.parsed
	found := store.Findings{Changes: parsed.Changes, UnrelatedChanges: parsed.Unrelated.Changes, Unshown: map[string]string{}}
	for _, unshown := range []map[string]string{parsed.Unshown, parsed.Unrelated.Unshown} {
		for name, text := range unshown {
			found.Unshown[name] = a.Keys.Digest("unshown", string(a.Request.ID), name, text)
		}
	}
	return found
}

// failedChecks is never nil. They come from the plan itself, so that they are known of an applier's plan too.
func (a assessor) failedChecks() request.EngineWarnings {
	checks := a.parsed.FailedChecks
	warnings := request.EngineWarnings{}
	for _, check := range checks[:min(len(checks), request.MaxWarnings)] {
		check.Restricted = !a.made.Whole() // A check belongs to no one resource, and its message may quote any in the root.
		warnings = append(warnings, check.Clipped())
	}
	return warnings
}
