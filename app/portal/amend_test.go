package portal_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
)

// askForLease submits a request for 40 GPUs, for two days and under a ticket.
func (g *rig) askForLease(a access.Actor) request.ID {
	return must(g.Submit(g.t.Context(), a, portal.Wish{
		Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"},
		Answers: catalog.Typed{"gpus": "40"}, Reason: "For a test", Until: "2 days", Ticket: "OPS-1",
	})).ID
}

// openAmendment is the form as a browser gets it. key stands for its nonce.
func (g *rig) openAmendment(a access.Actor, id request.ID, key string) portal.Wish {
	w := g.Amendment(g.t.Context(), a, id)
	w.Answers, w.Key = catalog.Typed{}, key
	w.Seen = must(g.Preview(g.t.Context(), a, w)).Basis
	return w
}

// send posts a form, which the server reads against the request as it is at that moment.
func (g *rig) send(a access.Actor, form portal.Wish) (portal.Preview, error) {
	w := g.Amendment(g.t.Context(), a, form.Amends)
	w.Answers, w.Until, w.Ticket, w.Reason, w.Key, w.Seen = form.Answers, form.Until, form.Ticket, form.Reason, form.Key, form.Seen
	preview := must(g.Preview(g.t.Context(), a, w))
	_, err := g.Submit(g.t.Context(), a, w)
	return preview, err
}

func TestAnAmendmentDoesNotUndoATeammatesEndOrTicket(t *testing.T) {
	g := newRig(t, "")
	ann, bo := g.actor(g.signIn("ann", in("ml-alpha"))), g.actor(g.signIn("bo", in("ml-alpha")))
	id := g.askForLease(ann)
	mine, theirs := g.openAmendment(ann, id, "mine"), g.openAmendment(bo, id, "theirs")
	theirs.Until, theirs.Ticket = "1 day", "OPS-2"
	must(g.send(bo, theirs))

	mine.Answers = catalog.Typed{"gpus": "2"}
	preview, err := g.send(ann, mine)
	var changed []string
	for _, row := range preview.Meanwhile {
		changed = append(changed, row.Label)
	}
	if !fault.Is(err, fault.KindConflict) || !slices.Equal(changed, []string{"Lease", "Ticket"}) {
		t.Fatalf("the stale form gives %v, and shows %q as changed meanwhile", err, changed)
	}
	mine.Seen = preview.Basis
	must(g.send(ann, mine))
}

func TestOnlyTheVerySameFormCountsAsSentTwice(t *testing.T) {
	g := newRig(t, "")
	ann := g.actor(g.signIn("ann", in("ml-alpha")))
	id := g.askForLease(ann)
	first, second := g.openAmendment(ann, id, "first tab"), g.openAmendment(ann, id, "second tab")
	first.Answers, second.Answers = catalog.Typed{"gpus": "2"}, catalog.Typed{"gpus": "2"}
	second.Until, second.Ticket, second.Reason = "9 days", "OPS-2", "Longer"
	must(g.send(ann, first))
	must(g.send(ann, first))
	_, err := g.send(ann, second)
	if r := must(g.Request(t.Context(), ann, id)); !fault.Is(err, fault.KindConflict) || r.Current.Number != 2 {
		t.Errorf("the other tab gives %v, and leaves revision %d", err, r.Current.Number)
	}
}

func TestAmendmentsThatRaceLoseNoChangeInSilence(t *testing.T) {
	g := newRig(t, "")
	ann := g.actor(g.signIn("ann", in("ml-alpha")))
	id := g.askForLease(ann)
	for round := range 10 {
		gpus, ticket := g.Amendment(t.Context(), ann, id), g.Amendment(t.Context(), ann, id)
		gpus.Answers = catalog.Typed{"gpus": fmt.Sprint(round + 1)}
		ticket.Answers, ticket.Ticket = catalog.Typed{}, fmt.Sprint("ROUND-", round)
		var gpusErr, ticketErr error
		var both sync.WaitGroup
		both.Go(func() { _, gpusErr = g.Submit(t.Context(), ann, gpus) })
		both.Go(func() { _, ticketErr = g.Submit(t.Context(), ann, ticket) })
		both.Wait()
		if (gpusErr == nil) == (ticketErr == nil) {
			t.Fatalf("two amendments of one revision give %v and %v, want one of them refused", gpusErr, ticketErr)
		}
	}
}

// The digest of this text is stored with each idempotency key, so a call that is repeated after an upgrade has to give the same.
func TestAWishIsDigestedAsItWasWhenItsKeyWasStored(t *testing.T) {
	const want = `{"Amends":"","Action":"","Resource":{"environment":"","team":"","kind":"","name":""},"Source":{},` +
		`"Answers":null,"Reason":"","Ticket":"","Until":"","Confirm":"","Key":"","Seen":""}`
	if got := string(must(json.Marshal(portal.Wish{}))); got != want {
		t.Errorf("a wish is now written as %s", got)
	}
}
