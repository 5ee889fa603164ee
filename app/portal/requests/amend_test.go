package requests_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// askForLease submits a request for 40 GPUs, for two days and under a ticket.
func askForLease(g *portaltest.Rig, a access.Actor) request.ID {
	return must(g.Requests.Submit(g.T.Context(), a, requests.Submission{
		Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"},
		Answers: forms.Typed{"gpus": "40"}, Reason: "For a test", Until: "2 days", Ticket: "OPS-1",
	})).ID
}

// openAmendment is the form as a browser gets it. key stands for its nonce.
func openAmendment(g *portaltest.Rig, a access.Actor, id request.ID, key string) requests.Submission {
	w := g.Requests.NewAmendment(g.T.Context(), a, id)
	w.Answers, w.Key = forms.Typed{}, key
	w.Seen = must(g.Requests.Preview(g.T.Context(), a, w)).Basis
	return w
}

// send posts a form, which the server reads against the request as it is at that moment.
func send(g *portaltest.Rig, a access.Actor, form requests.Submission) (requests.Preview, error) {
	w := g.Requests.NewAmendment(g.T.Context(), a, form.Amends)
	w.Answers, w.Until, w.Ticket, w.Reason, w.Key, w.Seen = form.Answers, form.Until, form.Ticket, form.Reason, form.Key, form.Seen
	preview := must(g.Requests.Preview(g.T.Context(), a, w))
	_, err := g.Requests.Submit(g.T.Context(), a, w)
	return preview, err
}

func TestAnAmendmentDoesNotUndoATeammatesEndOrTicket(t *testing.T) {
	g := portaltest.New(t, "")
	ann, bo := g.Actor(g.SignIn("ann", portaltest.In("ml-alpha"))), g.Actor(g.SignIn("bo", portaltest.In("ml-alpha")))
	id := askForLease(g, ann)
	mine, theirs := openAmendment(g, ann, id, "mine"), openAmendment(g, bo, id, "theirs")
	theirs.Until, theirs.Ticket = "1 day", "OPS-2"
	must(send(g, bo, theirs))

	mine.Answers = forms.Typed{"gpus": "2"}
	preview, err := send(g, ann, mine)
	var changed []string
	for _, row := range preview.ChangedMeanwhile {
		changed = append(changed, row.Label)
	}
	if !fault.Is(err, fault.KindConflict) || !slices.Equal(changed, []string{"End date", "Ticket"}) {
		t.Fatalf("the stale form gives %v, and shows %q as changed meanwhile", err, changed)
	}
	mine.Seen = preview.Basis
	must(send(g, ann, mine))
}

func TestOnlyTheVerySameFormCountsAsSentTwice(t *testing.T) {
	g := portaltest.New(t, "")
	ann := g.Actor(g.SignIn("ann", portaltest.In("ml-alpha")))
	id := askForLease(g, ann)
	first, second := openAmendment(g, ann, id, "first tab"), openAmendment(g, ann, id, "second tab")
	first.Answers, second.Answers = forms.Typed{"gpus": "2"}, forms.Typed{"gpus": "2"}
	second.Until, second.Ticket, second.Reason = "9 days", "OPS-2", "Longer"
	must(send(g, ann, first))
	must(send(g, ann, first))
	_, err := send(g, ann, second)
	if r := must(g.Requests.Get(t.Context(), ann, id)); !fault.Is(err, fault.KindConflict) || r.Current.Number != 2 {
		t.Errorf("the other tab gives %v, and leaves revision %d", err, r.Current.Number)
	}
}

func TestAmendmentsThatRaceLoseNoChangeInSilence(t *testing.T) {
	g := portaltest.New(t, "")
	ann := g.Actor(g.SignIn("ann", portaltest.In("ml-alpha")))
	id := askForLease(g, ann)
	for round := range 10 {
		gpus, ticket := g.Requests.NewAmendment(t.Context(), ann, id), g.Requests.NewAmendment(t.Context(), ann, id)
		gpus.Answers = forms.Typed{"gpus": fmt.Sprint(round + 1)}
		ticket.Answers, ticket.Ticket = forms.Typed{}, fmt.Sprint("ROUND-", round)
		var gpusErr, ticketErr error
		var both sync.WaitGroup
		both.Go(func() { _, gpusErr = g.Requests.Submit(t.Context(), ann, gpus) })
		both.Go(func() { _, ticketErr = g.Requests.Submit(t.Context(), ann, ticket) })
		both.Wait()
		if (gpusErr == nil) == (ticketErr == nil) {
			t.Fatalf("two amendments of one revision give %v and %v, want one of them refused", gpusErr, ticketErr)
		}
	}
}

// The digest of this text is stored with each idempotency key, so a call that is repeated after an upgrade has to give the same.
func TestASubmissionIsDigestedAsItWasWhenItsKeyWasStored(t *testing.T) {
	const want = `{"Amends":"","Action":"","Resource":{"environment":"","team":"","kind":"","name":""},"Source":{},` +
		`"Answers":null,"Reason":"","Ticket":"","Until":"","Confirm":"","Key":"","Seen":""}`
	if got := string(must(json.Marshal(requests.Submission{}))); got != want {
		t.Errorf("a submission is now written as %s", got)
	}
}

func must[T any](value T, err error) T { return portaltest.Must(value, err) }
