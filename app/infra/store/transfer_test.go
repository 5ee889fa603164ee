package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

func addressIn(team, name string) request.ResourceID {
	return request.ResourceID{Environment: "dev", Team: team, Kind: "note", Name: name}
}

// asking is a request for a resource that has a root of its own. to is where a transfer takes it.
func (f *fixture) asking(id string, action request.Action, resource request.ResourceID, to ...request.ResourceID) request.Request {
	f.pass(time.Millisecond)
	d := request.Draft{Action: action, Resource: resource, Root: request.RootID(resource.String())}
	if !action.Ends() {
		d.Edit = request.Edit{Before: request.Holding("a = 1"), After: request.Holding("a = 1")}
	}
	for _, address := range to {
		d.Move = &request.Move{To: address}
	}
	return request.New(request.ID(id), d, request.Act{By: request.Person{ID: "author"}, At: f.now()})
}

// finish closes a claimed request as applied.
func (f *fixture) finish(claim store.Claim, r request.Request) error {
	var publication store.Publication
	if !r.Action.Ends() {
		publication.Resource = &request.Resource{ID: r.Destination(), Root: r.Root}
	}
	_, err := f.Record(f.ctx, claim, func(r *request.Request) error {
		r.Current.Plan, r.Current.Apply = &request.Plan{}, &request.Apply{Result: request.Succeeded}
		r.Work().Published(nil, f.now())
		return nil
	}, publication)
	return err
}

func (f *fixture) applied(r request.Request) {
	f.t.Helper()
	f.want(f.finish(f.claimed(r), r), nil)
}

func addressRefused(err error) bool {
	return errors.Is(err, store.ErrAddressTaken) || errors.Is(err, store.ErrAddressMoved) || errors.Is(err, store.ErrDuplicate)
}

func TestOfRacingTransfersAndCreationsOneGetsAnAddress(t *testing.T) {
	f := open(t)
	for round := range 5 {
		wanted := addressIn("beta", fmt.Sprint("wanted-", round))
		won := f.race(addressRefused, func(i int) error {
			id := fmt.Sprint("r", round, "-", i)
			if i%2 == 0 {
				return f.Create(f.ctx, f.asking(id, request.Create, wanted), store.Idempotency{})
			}
			return f.Create(f.ctx, f.asking(id, request.Transfer, addressIn("alpha", id), wanted), store.Idempotency{})
		})
		if won != 1 {
			t.Errorf("%d requests got %s", won, wanted)
		}
	}
}

func TestNoRequestSlipsInWhileATransferIsPublished(t *testing.T) {
	f := open(t)
	for round := range 5 {
		name := fmt.Sprint("note-", round)
		from, to := addressIn("alpha", name), addressIn("beta", name)
		f.applied(f.asking("create-"+name, request.Create, from))
		transfer := f.asking("transfer-"+name, request.Transfer, from, to)
		claim := f.claimed(transfer)
		won := f.race(addressRefused, func(i int) error {
			id := fmt.Sprint(name, "-", i)
			rivals := []request.Request{
				f.asking(id, request.Update, from), f.asking(id, request.Create, from), f.asking(id, request.Create, to),
				f.asking(id, request.Transfer, addressIn("gamma", id), to), f.asking(id, request.Transfer, addressIn("gamma", id), from),
			}
			if i == 0 {
				return f.finish(claim, transfer)
			}
			return f.Create(f.ctx, rivals[i%len(rivals)], store.Idempotency{})
		})
		now, err := f.MovedTo(f.ctx, from)
		if won != 1 || err != nil || now != to {
			t.Errorf("%d writes went through, and the resource is at %s: %v", won, now, err)
		}
	}
}

func TestAFileCopiedByHandAndANewResourceNeverShareAState(t *testing.T) {
	f := open(t)
	copied := func(name string) request.Request {
		r := f.asking("copy-"+name, request.Create, addressIn("beta", name))
		r.Slot.OriginalTeam, r.Root = "alpha", request.RootID(addressIn("alpha", name).String())
		return r
	}
	f.want(f.Create(f.ctx, copied("one"), store.Idempotency{}), nil)
	f.want(f.Create(f.ctx, f.asking("new", request.Create, addressIn("alpha", "one")), store.Idempotency{}), store.ErrAddressMoved)

	arriving := f.asking("arriving", request.Transfer, addressIn("gamma", "two"), addressIn("alpha", "two"))
	f.want(f.Create(f.ctx, arriving, store.Idempotency{}), nil)
	f.want(f.Create(f.ctx, copied("two"), store.Idempotency{}), store.ErrAddressMoved)
}

func TestAFormerAddressIsKeptUntilItsResourceEndsAndTakesOnlyItsOwnHistory(t *testing.T) {
	f := open(t)
	first, second, third := addressIn("alpha", "one"), addressIn("beta", "one"), addressIn("gamma", "one")
	f.applied(f.asking("namesake", request.Create, first))
	f.applied(f.asking("namesake-ends", request.Delete, first))
	f.applied(f.asking("create", request.Create, first))
	f.applied(f.asking("there", request.Transfer, first, second))
	onward := f.asking("onward", request.Transfer, second, third)
	onward.Root = request.RootID(first.String())
	f.applied(onward)

	for id, want := range map[request.ID]request.ResourceID{"namesake": first, "namesake-ends": first, "create": third, "there": third} {
		r, err := f.Request(f.ctx, id)
		if f.want(err, nil); r.Address() != want {
			t.Errorf("request %s is at %s, want %s", id, r.Address(), want)
		}
	}
	for _, former := range []request.ResourceID{first, second} {
		if now, err := f.MovedTo(f.ctx, former); err != nil || now != third {
			t.Errorf("%s leads to %s: %v", former, now, err)
		}
		f.want(f.Create(f.ctx, f.asking("early", request.Create, former), store.Idempotency{}), store.ErrAddressMoved)
	}
	f.applied(f.asking("delete", request.Delete, third))
	f.want(f.Create(f.ctx, f.asking("again", request.Create, first), store.Idempotency{}), nil)
}
