package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Demand is what a request would leave a resource with.
type Demand struct {
	Resource request.ResourceID
	// To and Slot are the address and the slot that the resource would have. To differs from Resource only in a transfer.
	To     request.ResourceID
	Slot   request.Slot
	Values request.Content
}

// DemandOf returns the demand of a request's current revision.
func DemandOf(r *request.Request) Demand {
	return Demand{Resource: r.Resource, To: r.Destination(), Slot: r.DestinationSlot(), Values: r.Current.Edit.After}
}

// DemandOfDraft is DemandOf for what has not been stored yet.
func DemandOfDraft(draft request.Draft) Demand {
	d := Demand{Resource: draft.Resource, To: draft.Destination(), Slot: draft.Slot, Values: draft.Edit.After}
	if draft.Move != nil {
		d.Slot = draft.Move.Slot
	}
	return d
}

// Transfers reports whether the resource would go to another team.
func (d Demand) Transfers() bool { return d.To.Team != d.Resource.Team }

// CheckCapacity returns the pools that a demand draws on, and a conflict if one of them has too little. Ledgers that do not
// count the resource are passed over. Asking for no more than the resource has, or has pending, is never refused.
//
// A transfer asks for more of a shared pool only where the receiving team's values differ. A refusal by that team's own pool has
// none of its figures, since the giving team reads it.
func CheckCapacity(ledgers []Ledger, d Demand) (pools []Pool, refusal error) {
	for _, ledger := range ledgers {
		more, err := ledger.check(d)
		pools = append(pools, more...)
		refusal = cmp.Or(refusal, err)
	}
	return pools, refusal
}

func (l Ledger) check(d Demand) (pools []Pool, refusal error) {
	kind := d.Resource.Kind
	wanted := l.forms.version(d.To, d.Slot, d.Values)
	if !wanted.countsIn(l.capacity, kind) {
		return nil, nil
	}
	want, own := l.drawOf(kind, wanted), l.holderOf(d.Resource)
	refusal = l.checkFilled(want, own)
	groups := slices.DeleteFunc(slices.Sorted(maps.Keys(want.Amounts)), func(group string) bool { return group == "" || want.Of(group) == 0 })
	pools = l.pools(own.record, groups, []string{d.To.Team})
	for i := range pools {
		p := &pools[i]
		before, amount := *p, p.most(want)
		p.Asked = max(amount-max(p.most(own.holds), p.most(own.earlier()...)), 0)
		asksForMore := p.Asked > slack && amount > p.most(own.awaits...)+slack
		switch {
		case refusal != nil || !asksForMore || !p.Overdrawn() && !p.Incomplete():
			continue
		case !d.Transfers():
			refusal = errInField(l.capacity.CountsOf(kind)[0].Field, shortage(before, p.Asked))
		case p.Team != "":
			refusal = errNoRoomToReceive(*p)
		default:
			refusal = errTransferTakesMore(before, p.Asked, d.To.Team)
		}
	}
	return pools, refusal
}

// holderOf returns the zero holder for a resource that has nothing, and has asked for nothing.
func (l Ledger) holderOf(id request.ResourceID) holder {
	if i := slices.IndexFunc(l.holders, func(h holder) bool { return h.id == id }); i >= 0 {
		return l.holders[i]
	}
	return holder{}
}

// checkFilled refuses a counted field with no amount, which often means "no limit". One that was applied so may stay so.
func (l Ledger) checkFilled(want draw, own holder) error {
	for _, field := range want.Empty {
		if !slices.Contains(own.holds.Empty, field) {
			title := Pool{Capacity: l.capacity, Environment: l.environment}.Title()
			return errInField(field, fmt.Sprintf("This counts against the %s, so it needs an amount of 0 or more.", title))
		}
	}
	return nil
}

// shortage says why a pool, as it is without the request, cannot give that much more.
func shortage(p Pool, asked float64) string {
	if p.Incomplete() {
		return fmt.Sprintf("This asks for %s more, and Sutler cannot work out how much of the %s is free. "+
			"A type of resource that also counts against this limit has an error in its configuration. Ask the platform team to fix it.",
			p.Amount(asked), p.Title())
	}
	return fmt.Sprintf("This asks for %s more, and there are only %s free of the %s %s: %s are allocated and %s requested. "+
		"Ask for less, or ask the platform team for more capacity.",
		p.Amount(asked), p.Amount(p.Free()), p.Amount(p.Size), p.Title(), p.Amount(p.Held), p.Amount(p.Pending))
}

func errNoRoomToReceive(p Pool) error {
	return fault.Conflict("This transfer would add %s to the %s, and that team's limit has no room for it now. "+
		"Ask team %s to make room, or ask the platform team to raise the limit.", p.Amount(p.Asked), p.Title(), p.Team)
}

// errTransferTakesMore is for a shared pool, as it is without the transfer.
func errTransferTakesMore(p Pool, asked float64, team string) error {
	return fault.Conflict("With the values that the platform team has set for team %s, this would take %s more of the %s, "+
		"and only %s are free. Ask the platform team for more capacity.", team, p.Amount(asked), p.Title(), p.Amount(p.Free()))
}

func errInField(field, message string) error {
	problem := fault.Problem{Field: field, InValues: true, Message: message}
	return &fault.Error{Kind: fault.KindConflict, Message: message, Problems: []fault.Problem{problem}}
}
