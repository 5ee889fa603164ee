package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/audit"
	"github.com/sutler-portal/sutler/app/request"
)

// LetGo turns a request that cannot be repaired into one to stop managing its resource. That is reviewed too.
func (p *Portal) LetGo(ctx context.Context, a access.Actor, id request.ID, reason string, seen ...request.Seen) (request.Request, error) {
	return p.decide(ctx, a, attempt{right: access.Withdraw, action: audit.Amend}, id, func(r request.Request) (request.Request, error) {
		main, err := p.Source.Main()
		if err != nil {
			return r, err
		}
		slot, err := readSlot(main, r.Slot)
		if err != nil {
			return r, err
		}
		// The revision keeps the slot's text, so that must hold no secret.
		if form, err := main.Form(r.Resource, r.Slot); err == nil {
			if _, err := baseValues(form, r.Slot, slot); err != nil {
				return r, err
			}
		}
		return p.Store.Update(ctx, id, p.because(a, reason, false, func(r *request.Request, act request.Act, reason string) error {
			return r.LetGo(act, slot, reason)
		}, seen...))
	})
}
