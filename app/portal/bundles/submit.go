package bundles

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Submission is what a requester has filled in for a bundle, not yet checked. The digest of its JSON is stored with each idempotency
// key, so the names and the order of its fields must not change.
type Submission struct {
	// Bundle is the address of a new bundle, with the name of its block as the kind.
	Bundle request.ResourceID
	// PromoteFrom is instead any request for the bundle that is to be promoted.
	PromoteFrom request.BatchID
	// Answers are by part.
	Answers map[string]forms.Answers
	// Targets are by part. Target is for every other new part that can go there.
	Targets map[string]string
	// SecretFields are by part. They are left out of the digest while there are none.
	SecretFields map[string][]string `json:",omitempty"`
	// The rest is as in a requests.Submission.
	Target, Reason, Ticket, Until, Key string
	OnPage                             bool `json:"-"`
}

// Preview is what a submission would do.
type Preview struct {
	Layout
	// Previews has one for each of the Parts.
	Previews []requests.Preview
}

// Preview says what a submission would do. It changes nothing.
func (s *Service) Preview(ctx context.Context, a access.Actor, sub Submission) (Preview, error) {
	l, err := s.layOut(ctx, a, sub)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Layout: l}
	for _, part := range l.Parts {
		preview, err := s.requests.Preview(ctx, a, part.Submission)
		if err != nil {
			return Preview{}, inPart(part.Part, err)
		}
		if ChangesNothing(preview) {
			preview.Unready = nil
		}
		p.Previews = append(p.Previews, preview)
	}
	return p, nil
}

// ChangesNothing reports that a promotion leaves the part out, because the next environment has the same values already.
func ChangesNothing(p requests.Preview) bool {
	return p.Draft.Action == request.Update && len(p.Problems) == 0 && !p.Draft.Edit.Writes()
}

// Submit asks for a new bundle, or for the promotion of one. It stores a request for every part, or for none.
func (s *Service) Submit(ctx context.Context, a access.Actor, sub Submission) (*bundle.Request, error) {
	q, err := s.submitOnce(ctx, a, sub)
	return q, s.recorder.IfRefused(ctx, a, audit.Submit, err)
}

// submitOnce opens a request, or returns the one that an earlier submission with the same key has opened.
func (s *Service) submitOnce(ctx context.Context, a access.Actor, sub Submission) (*bundle.Request, error) {
	if sub.Key == "" {
		return s.submit(ctx, a, sub, store.Idempotency{})
	}
	content, err := json.Marshal(sub)
	if err != nil {
		return nil, fmt.Errorf("digest the submission: %w", err)
	}
	once := store.Idempotency{Key: s.keys.Digest("idempotency key", a.ID, sub.Key), Digest: s.keys.Digest("submission", string(content))}
	q, refusal := s.submit(ctx, a, sub, once)
	if refusal == nil {
		return q, nil
	}
	earlier, digest, err := s.store.BundleRequestByIdempotencyKey(ctx, once.Key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, refusal
	case err != nil:
		return nil, err
	case digest != once.Digest:
		return nil, fault.Conflict("This idempotency key was used for a different request. Use a new key.")
	}
	return s.Get(ctx, a, earlier)
}

func (s *Service) submit(ctx context.Context, a access.Actor, sub Submission, once store.Idempotency) (*bundle.Request, error) {
	l, err := s.layOut(ctx, a, sub)
	if err != nil {
		return nil, err
	}
	d, err := s.newDraft(a, l.Details)
	if err != nil {
		return nil, err
	}
	d.Once = once
	wrong := refusals{problems: l.Problems}
	for _, part := range l.Parts {
		if err := s.addPart(ctx, a, d, part); err != nil && wrong.add(part.Part, err) != nil {
			return nil, err
		}
	}
	if err := wrong.err(); err != nil {
		return nil, err
	}
	if len(d.Members) == 0 {
		return nil, fault.Conflict("Every part has these values in %s already, so there is nothing to promote.", l.Bundle.ID.Environment)
	}
	return s.open(ctx, d)
}

// addPart checks one part's submission, and adds its request to the draft.
func (s *Service) addPart(ctx context.Context, a access.Actor, d *draft, part PartSubmission) error {
	sub := part.Submission
	sub.PartSlots = map[request.ResourceID]request.Slot{}
	for _, r := range d.Members {
		sub.PartSlots[r.Resource] = r.Slot
	}
	if sub.Until != "" && d.until != "" {
		sub.Until = d.until
	}
	if sub.Action == request.Update {
		preview, err := s.requests.Preview(ctx, a, sub)
		if err != nil || ChangesNothing(preview) {
			return err
		}
	}
	prepared, err := s.requests.Prepare(ctx, a, sub)
	if err != nil {
		return err
	}
	d.add(part.Part, prepared)
	return nil
}

// draft is a request for a bundle while its members are put together.
type draft struct {
	store.NewBundleRequest
	prepared map[request.ID]requests.Prepared
	// until is the end of the first member's lease, as text. The others get the same, which "30 days" would not give them.
	until string
	// reviewersOf is catalog.ReviewersKey.
	reviewersOf func(request.ResourceID) string
}

func (s *Service) newDraft(a access.Actor, details bundle.Details) (*draft, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	d := &draft{prepared: map[request.ID]requests.Prepared{}, reviewersOf: main.Catalog.ReviewersKey}
	d.Request = bundle.NewRequest(request.BatchID(randid.New("bun")), details, s.recorder.Act(a))
	d.Admissions = map[request.ID][]store.Admission{}
	return d, nil
}

func (d *draft) add(part bundle.Part, p requests.Prepared) {
	r := &p.Request
	d.AddPart(part, r, d.reviewersOf(r.Resource))
	d.prepared[r.ID] = p
	if !r.Action.Ends() {
		d.Admissions[r.ID] = p.Admissions
	}
	if lease := r.Current.Lease; lease != nil && d.until == "" {
		d.until = input.DeadlineText(lease.Until)
	}
}

// open stores the request with all its members. Their names and their capacity are checked again in that transaction.
func (s *Service) open(ctx context.Context, d *draft) (*bundle.Request, error) {
	err := s.store.CreateBundleRequest(ctx, d.NewBundleRequest)
	if refused, ok := errors.AsType[*store.MemberError](err); ok {
		part := d.Bundle.Part(d.Member(refused.Request).Part.Name)
		return nil, inPart(*part, d.prepared[refused.Request].Explain(refused.Err))
	}
	if errors.Is(err, store.ErrDuplicate) {
		return nil, fault.Conflict("This has been submitted already.")
	}
	if err != nil {
		return nil, err
	}
	return s.store.BundleRequest(ctx, d.ID)
}
