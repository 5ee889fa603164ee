package requests

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Submission is what a requester has filled in, not yet checked. The digest of its JSON is stored with each idempotency
// key, so the names and the order of its fields must not change.
type Submission struct {
	// Amends names the request to amend. Action and Resource are then that request's.
	Amends   request.ID
	Action   request.Action
	Resource request.ResourceID
	// Source fills the form in, and Answers are laid over that.
	Source  request.Source
	Answers forms.Answers
	Reason  string
	Ticket  string
	// Until is the end of the lease that is asked for, as typed, or "".
	Until string
	// Confirm is the resource's name, typed to delete or forget it.
	Confirm string
	// Key is the idempotency key, which makes submitting safe to repeat.
	Key string
	// Seen is the Validation.Basis of the form that the answers were written on, if any.
	Seen string
	// ToTeam is the team that a transfer gives the resource to. ToName is its name there, or "" for the one that it has.
	ToTeam string `json:",omitempty"`
	ToName string `json:",omitempty"`
	// Target is the target that is asked for, as typed, or "". It is left out of the digest while it is "".
	Target string `json:",omitempty"`
	// Rotate asks an update for new values of the secret outputs. It is left out of the digest while it is false.
	Rotate bool `json:",omitempty"`
	// SecretFields are those whose answer the sender takes for a secret. It is left out of the digest while it is empty.
	SecretFields []string `json:",omitempty"`
	// Wired are the fields that a bundle fills with outputs of its other parts, which need not exist yet.
	Wired []request.Link `json:",omitempty"`
	// PartSlots are the slots of the bundle's earlier parts, which say what targets those go in.
	PartSlots map[request.ResourceID]request.Slot `json:"-"`
	// Start are values that a bundle fills the form in with. They are laid over those of the Source.
	Start tfvars.Values `json:"-"`
	// LeavingWith are resources that are deleted along with this one, and so do not keep it in use.
	LeavingWith []request.ResourceID `json:"-"`
	// Amended is the state of the request that an amendment was written for.
	Amended request.Seen `json:"-"`
	// OnPage is true for what was typed on a page, and false for what a script may have sent.
	OnPage bool `json:"-"`
}

// Submit turns a submission into a request, or into a new revision of the one that it amends. A new request takes three steps:
//
//  1. validate checks the actor's rights and the values, and renders the tfvars text.
//  2. buildDraft adds the reason and the ticket, and refuses unless nothing at all is wrong.
//  3. open stores the request. The same transaction reserves its names and its capacity, and wakes the worker.
func (s *Service) Submit(ctx context.Context, a access.Actor, sub Submission) (request.Request, error) {
	submit := s.submitOnce
	if sub.Amends != "" {
		submit = s.amendOnce
	}
	r, err := submit(ctx, a, sub)
	if err != nil {
		return request.Request{}, s.RecordRefusal(ctx, a, sub, err)
	}
	return r, nil
}

// RecordRefusal records in the audit log that a submission failed, if a right or a rule stopped it. It returns the error to show.
func (s *Service) RecordRefusal(ctx context.Context, a access.Actor, sub Submission, cause error) error {
	if sub.Amends == "" {
		return s.recorder.IfRefused(ctx, a, audit.Submit, cause, auditlog.OnResource(sub.Resource))
	}
	amended, err := lookup.AnyRequest(ctx, s.store, sub.Amends)
	if err != nil {
		return err
	}
	return s.recorder.IfRefused(ctx, a, audit.Amend, cause, auditlog.OnRequest(&amended))
}

// submitOnce opens a request, or returns the one that an earlier submission with the same key has opened.
func (s *Service) submitOnce(ctx context.Context, a access.Actor, sub Submission) (request.Request, error) {
	once, err := s.idempotency(a, sub)
	if err != nil {
		return request.Request{}, err
	}
	r, refusal := s.submitNew(ctx, a, sub, once)
	if refusal == nil || once.Key == "" {
		return r, refusal
	}
	// A repeat is refused like any second request for the resource. Looking for the first only now also covers two that race.
	earlier, digest, err := s.store.RequestByIdempotencyKey(ctx, once.Key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return request.Request{}, refusal
	case err != nil:
		return request.Request{}, fmt.Errorf("look up the idempotency key: %w", err)
	case digest != once.Digest:
		return request.Request{}, fault.Conflict("This idempotency key was used for a different request. Use a new key.")
	}
	return lookup.Request(ctx, s.store, a, access.See, earlier.ID)
}

func (s *Service) idempotency(a access.Actor, sub Submission) (store.Idempotency, error) {
	if sub.Key == "" {
		return store.Idempotency{}, nil
	}
	content, err := json.Marshal(sub)
	if err != nil {
		return store.Idempotency{}, fmt.Errorf("digest the submission: %w", err)
	}
	return store.Idempotency{Key: s.keys.Digest("idempotency key", a.ID, sub.Key), Digest: s.keys.Digest("submission", string(content))}, nil
}

func (s *Service) submitNew(ctx context.Context, a access.Actor, sub Submission, once store.Idempotency) (request.Request, error) {
	v, err := s.validator.validate(ctx, a, sub)
	if err != nil {
		return request.Request{}, err
	}
	draft, err := buildDraft(sub, v)
	if err != nil {
		return request.Request{}, err
	}
	if err := s.keepSecrets(ctx, v); err != nil {
		return request.Request{}, err
	}
	return s.open(ctx, a, draft, once)
}

// Validation is a submission checked against main. A new request, an amendment and a preview all start from it.
type Validation struct {
	// Draft has the edit, the unique names and the lease. It lacks the reason and the ticket.
	Draft request.Draft
	Form  *catalog.Form
	// Problems are what is wrong with the answers.
	Problems []fault.Problem
	// Refusal stands in the way even of right answers: a stale form, a name that is taken, or a capacity that is used up.
	Refusal error
	// Blocker is what the Refusal is about, if that is a request or a resource of the same team.
	Blocker Blocker
	// Targets are those that the person can choose among.
	Targets TargetChoice
	// Deletion is what the environment demands of a deletion.
	Deletion settings.Deletion
	// Pools are the capacities that the values draw on.
	Pools []platform.Pool
	// Drift is the drift that the form is to keep, as the changes that would undo it.
	Drift []plan.Change
	// OmittedLeases are the leases on the values that a promotion or a roll back starts from. What they added is not filled in.
	OmittedLeases []request.Lease
	// Basis names what the form is opened on. It comes back as Submission.Seen, so that a later change is noticed.
	Basis string
	// ChangedMeanwhile are the fields that someone else has changed since the form was opened.
	ChangedMeanwhile []valuediff.Row

	main *platform.Snapshot
	// amended is nil for a new request.
	amended *request.Request
	// base is what the answers are laid over, and baseValues is that text parsed. Both are empty for a new resource.
	base       request.Content
	baseValues tfvars.Values
	verdict    forms.Verdict
	// secrets are the new ones that the draft names, encrypted. keepSecrets stores them.
	secrets []store.FieldSecret
	// startLinks are the links of the values that a promotion or a roll back starts from.
	startLinks []request.Link
	// validValues is true if the module's own rules found nothing wrong with the values.
	validValues bool
	// moveRefusal is why a transfer with valid values cannot be made, or nil.
	moveRefusal error
}

// validator checks submissions. It only reads, and reserves nothing.
type validator struct {
	store  *store.Store
	source *platform.Source
	keys   *keys.Ring
	now    func() time.Time
}

// validate checks a submission and renders its values. What the person can fix on the form is in the result, and an
// error means that there is no form to show.
func (vr validator) validate(ctx context.Context, a access.Actor, sub Submission) (*Validation, error) {
	main, err := vr.source.Main()
	if err != nil {
		return nil, err
	}
	if sub.Action.Traits().ForOrphans && a.Admin {
		main = vr.source.WithFormerTeam(main, request.CleanName(sub.Resource.Team))
	}
	v := &Validation{main: main}
	if sub.Action == request.Forget {
		v.main = main.ForForgetting(input.CleanResourceID(sub.Resource))
	}
	locate := vr.locateNew
	if sub.Amends != "" {
		locate = vr.locateAmendment
	}
	if err := locate(ctx, a, sub, v); err != nil {
		return nil, err
	}
	v.Targets, err = vr.settleTarget(ctx, sub.Target, v)
	if err != nil {
		return nil, err
	}
	if err := v.openForm(ctx, sub.SecretFields); err != nil {
		return nil, err
	}
	if kindIsGone := v.main != main; kindIsGone {
		if err := v.checkNoUnknownValue(); err != nil {
			return nil, err
		}
	}
	v.Form.OnPage = sub.OnPage
	if err := vr.prefill(ctx, a, v); err != nil {
		return nil, err
	}
	v.startWith(sub.Start)
	if err := vr.readLinks(ctx, a, sub, v); err != nil {
		return nil, err
	}
	if err := v.checkAnswers(ctx, sub.Answers); err != nil {
		return nil, err
	}
	if err := v.addRotation(sub); err != nil {
		return nil, err
	}
	if err := vr.addSecrets(ctx, sub, v); err != nil {
		return nil, err
	}
	if v.Draft.Action.Traits().Moves {
		if err := vr.addMove(ctx, a, sub, v); err != nil {
			return nil, err
		}
	}
	v.Targets.complain(v)
	v.addLease(sub, vr.now())
	v.Draft.Demands = v.main.Catalog.Demands(v.Form, v.Draft.Change())
	if err := vr.checkCapacity(ctx, v); err != nil {
		return nil, err
	}
	if stale := vr.compareBasis(sub.Seen, v); stale {
		v.Refusal = errStaleForm()
		return v, nil
	}
	err = cmp.Or(v.moveRefusal, vr.checkAvailable(ctx, sub, v), vr.checkAddress(ctx, v), vr.checkUnused(ctx, sub, v))
	if fault.Is(err, fault.KindConflict) {
		v.Refusal = err
	} else if err != nil {
		return nil, err
	}
	return v, nil
}

// locateNew checks that the actor may ask for this. It starts the draft with the resource's slot and what main holds there.
func (vr validator) locateNew(ctx context.Context, a access.Actor, sub Submission, v *Validation) error {
	id := input.CleanResourceID(sub.Resource)
	if err := vr.checkStillThere(ctx, a, sub.Action, id, v); err != nil {
		return err
	}
	if err := checkAllowed(a, v.main.Catalog, sub.Action, id); err != nil {
		return err
	}
	v.Draft = request.Draft{Action: sub.Action, Resource: id, Source: sub.Source}
	v.Draft.Source.Environment = request.CleanName(sub.Source.Environment)
	if !sub.Action.Begins() {
		return vr.locateExisting(ctx, a, v)
	}
	resource := v.main.PlaceNew(id)
	v.Draft.Slot, v.Draft.Root = resource.Slot, resource.Root
	if !request.ValidName(id.Name) {
		return nil // There is no path to look up. The form's own check complains of the name.
	}
	var err error
	v.Draft.Edit.Before, err = readSlot(v.main, resource.Slot)
	return err
}

// openForm loads the kind's form, and the values that it starts from. It refuses a form that would not keep those fields secret.
func (v *Validation) openForm(ctx context.Context, secretFields []string) error {
	form, err := v.main.Form(v.Draft.Resource, v.Draft.Slot)
	if err != nil {
		return errUnusable(err)
	}
	if err := checkKeptSecret(form, secretFields); err != nil {
		return err
	}
	form.Existing = !v.Draft.Action.Begins()
	form.Cancel = ctx.Done()
	v.Form = form
	v.Deletion = v.environment().Deletion
	v.baseValues, err = parseSlot(form, v.Draft.Slot, v.base)
	return err
}

func (v *Validation) environment() *settings.Environment {
	return v.main.Catalog.Environment(v.Draft.Resource.Environment)
}

// checkAnswers lays the answers over the base, checks the result by the module's own rules, and renders it.
func (v *Validation) checkAnswers(ctx context.Context, answers forms.Answers) error {
	v.verdict = v.Form.Check(v.baseValues, answers)
	if err := ctx.Err(); err != nil {
		return err // The check was cut short, so its verdict says nothing.
	}
	v.Draft.Names = v.verdict.Names
	if v.Draft.Action.Ends() {
		v.Draft.Removed = v.base // Values that the module no longer takes are no reason to keep the resource.
		return nil
	}
	v.Problems = v.verdict.Problems
	v.validValues = !slices.ContainsFunc(v.Problems, func(p fault.Problem) bool { return p.InValues })
	var err error
	v.Draft.Edit.After, err = v.Form.Render(v.base, v.verdict.Values)
	if err != nil || v.Draft.Action.Traits().Moves {
		return err
	}
	v.recordLinks()
	if v.Draft.Action.Traits().AppliesGit && v.amended == nil && v.takesNewOutputs() {
		v.Draft.Action = request.Update
	}
	return nil
}

// buildDraft returns the draft to store, or the first reason why there is none. It checks what a preview leaves out.
func buildDraft(sub Submission, v *Validation) (request.Draft, error) {
	draft := v.Draft
	problems := input.Problems(slices.Clone(v.Problems))
	if sub.Amends == "" {
		draft.Reason = input.RequiredNote("reason", sub.Reason, &problems)
	} else {
		draft.Reason = input.Note("reason", sub.Reason, &problems)
	}
	draft.Source.TakeOver = draft.Action.Traits().ForOrphans && !v.main.Catalog.HasTeam(draft.Resource.Team)
	draft.Ticket = input.Note("ticket", sub.Ticket, &problems)
	if draft.Action.Ends() {
		checkRemoval(draft, sub.Confirm, v.Deletion, &problems)
	}
	if err := problems.Err(); err != nil {
		return request.Draft{}, err
	}
	if v.Refusal != nil {
		return request.Draft{}, v.Refusal
	}
	if err := checkAnswersFitAction(sub, draft); err != nil {
		return request.Draft{}, err
	}
	if sub.Action.Traits().AppliesGit && !v.takesNewOutputs() {
		draft.Edit.After = draft.Edit.Before
	}
	if draft.Reason == request.SyncReason && v.takesNewOutputs() {
		draft.Reason = "Take the present values of the outputs that it uses."
	}
	return draft, nil
}

// open stores a new request. The store's unique indexes reserve the resource and its real-world names, and the capacity
// is checked again in the same transaction, so of two submissions that race only one gets through.
func (s *Service) open(ctx context.Context, a access.Actor, draft request.Draft, once store.Idempotency) (request.Request, error) {
	p, err := s.prepare(a, draft)
	if err != nil {
		return request.Request{}, err
	}
	if err := s.store.Create(ctx, p.Request, once, p.Admissions...); err != nil {
		return request.Request{}, p.Explain(err)
	}
	return p.Request, nil
}
