package portal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// MaxNote is the most characters that a reason or a ticket reference may have.
const MaxNote = 2000

// Submit turns a wish into a request, or into a revision of the one that it amends.
func (p *Portal) Submit(ctx context.Context, a access.Actor, w Wish) (request.Request, error) {
	submit := p.submit
	if w.Amends != "" {
		submit = p.amend
	}
	r, err := submit(ctx, a, w)
	if err != nil {
		return request.Request{}, p.Refuse(ctx, a, w, err)
	}
	return r, nil
}

// Refuse returns why a wish that was submitted got nowhere, and records that if a right or a rule stopped it.
func (p *Portal) Refuse(ctx context.Context, a access.Actor, w Wish, why error) error {
	if w.Amends != "" {
		found, err := p.find(ctx, w.Amends)
		if err != nil {
			return err
		}
		return p.refused(ctx, a, audit.Amend, why, func(e audit.Entry) audit.Entry { return e.About(&found) })
	}
	return p.refused(ctx, a, audit.Submit, why, on(w.Resource))
}

func (p *Portal) submit(ctx context.Context, a access.Actor, w Wish) (request.Request, error) {
	once, err := p.idempotency(a, w)
	if err != nil {
		return request.Request{}, err
	}
	r, refusal := p.create(ctx, a, w, once)
	if refusal == nil || once.Key == "" {
		return r, refusal
	}
	// A repeat is refused like any second request for the resource. Looking only now also covers
	// two submissions that race.
	earlier, digest, err := p.Store.Submitted(ctx, once.Key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return r, refusal
	case err != nil:
		return r, err
	case digest != once.Digest:
		return r, fault.Conflict("This idempotency key was used for a different request. Use a new key.")
	}
	return p.load(ctx, a, access.See, earlier.ID)
}

func (p *Portal) idempotency(a access.Actor, w Wish) (store.Idempotency, error) {
	if w.Key == "" {
		return store.Idempotency{}, nil
	}
	content, err := json.Marshal(w)
	if err != nil {
		return store.Idempotency{}, fmt.Errorf("digest the submission: %w", err)
	}
	return store.Idempotency{Key: p.Keys.Digest("idempotency key", a.ID, w.Key), Digest: p.Keys.Digest("submission", string(content))}, nil
}

func (p *Portal) create(ctx context.Context, a access.Actor, w Wish, once store.Idempotency) (request.Request, error) {
	draft, err := p.check(ctx, a, w)
	if err != nil {
		return request.Request{}, err
	}
	return p.open(ctx, a, draft, once)
}

func (p *Portal) open(ctx context.Context, a access.Actor, draft request.Draft, once store.Idempotency) (request.Request, error) {
	admissions, err := p.admissions(draft)
	if err != nil {
		return request.Request{}, err
	}
	r := request.New(request.ID(newID("req")), draft, p.act(a))
	switch err := p.Store.Create(ctx, r, once, admissions...); {
	case errors.Is(err, store.ErrDuplicate) && r.Action.Begins():
		return request.Request{}, errTaken(r.Resource, true)
	case errors.Is(err, store.ErrDuplicate):
		return request.Request{}, errBusy()
	case err != nil:
		return request.Request{}, explainNames(err)
	}
	return r, nil
}

// check returns the draft of a wish that nothing is wrong with.
func (p *Portal) check(ctx context.Context, a access.Actor, w Wish) (request.Draft, error) {
	v, err := p.Preview(ctx, a, w)
	if err != nil {
		return request.Draft{}, err
	}
	draft, problems := v.Draft, v.Problems
	draft.Reason = readNote("reason", w.Reason, w.Amends == "", &problems)
	draft.Ticket = readNote("ticket", w.Ticket, false, &problems)
	if draft.Action.Ends() && request.CleanName(w.Confirm) != draft.Resource.Name {
		what := map[request.Action]string{request.Delete: "it is to be deleted, with any data in it.", request.Forget: "Sutler is to stop managing it."}
		problems = append(problems, fault.Problem{Field: "confirm", Message: "Type " + draft.Resource.Name + " to confirm that " + what[draft.Action]})
	}
	if draft.Action == request.Delete && v.Deletion.NeedsTicket && draft.Ticket == "" {
		problems = append(problems, fault.Problem{Field: "ticket", Message: "A deletion in " + draft.Resource.Environment + " needs a ticket. Give its reference."})
	}
	_, preset := w.Answers.(catalog.Preset)
	switch answered := preset || len(w.Answers.Names()) > 0; {
	case len(problems) > 0:
		return request.Draft{}, fault.Invalid(problems...)
	case v.Obstacle != nil:
		return draft, v.Obstacle
	case w.Amends == "" && draft.Action == request.Update && !draft.Edit.Writes():
		return draft, fault.InvalidField("", "These are the values that the resource already has. Change one, or go back.")
	case draft.Action.Ends() && answered:
		return draft, fault.InvalidField("", "A request to %s takes no values.", draft.Action)
	case w.Action == request.Sync && answered:
		return draft, fault.InvalidField("", "A sync applies what the platform repo holds, so it takes no values. Use update to change them.")
	case w.Action == request.Sync:
		draft.Edit.After = draft.Edit.Before
	}
	return draft, nil
}

// readNote cleans a person's own words, and adds to problems what is wrong with them.
func readNote(field, text string, required bool, problems *[]fault.Problem) string {
	text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	message := ""
	switch {
	case text == "" && required:
		message = "Say why, in a line or two."
	case utf8.RuneCountInString(text) > MaxNote:
		message = fmt.Sprintf("Keep this to %d characters.", MaxNote)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		message = "This holds a control character, perhaps pasted from a terminal. Remove it."
	}
	if message != "" {
		*problems = append(*problems, fault.Problem{Field: field, Message: message})
	}
	return text
}
