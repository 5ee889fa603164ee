package portal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// History is a stretch of all that was asked for under one resource's name, newest first. It outlasts the resource.
type History struct {
	ID     request.ResourceID
	Exists bool
	Items  []Past
	// Next is the after that continues it, or "" at the end.
	Next request.ID
}

// Past is one request in a History.
type Past struct {
	request.Request
	// Rows are the values that it set or changed.
	Rows []ValueRow
	// InEffect is true for the one that was applied last.
	InEffect    bool
	CanRollBack bool
}

// History lists a resource's requests.
func (p *Portal) History(ctx context.Context, a access.Actor, id request.ResourceID, after request.ID) (h History, err error) {
	h.ID = clean(id)
	if err := a.Check(access.See, h.ID); err != nil || !h.ID.Valid() || after != "" && !request.ValidName(string(after)) {
		return h, access.ErrNotFound()
	}
	main, mainErr := p.Source.Main()
	open, openErr := p.openRequest(ctx, h.ID)
	list, listErr := p.Store.Requests(ctx, store.RequestFilter{Scope: scope(a), Resource: h.ID, After: after, Limit: PageSize + 1})
	resource, err := p.Store.Resource(ctx, h.ID)
	if h.Exists = err == nil; len(list) > 0 && errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	if err := cmp.Or(mainErr, openErr, listErr, hide(err)); err != nil {
		return h, err
	}
	if len(list) > PageSize {
		list, h.Next = list[:PageSize], list[PageSize-1].ID
	}
	inGit, _ := main.Slot(main.Placed(resource).Slot) // A form would say why it cannot be read.
	for _, r := range list {
		past := Past{Request: r, InEffect: h.Exists && r.ID == resource.LastRequest}
		if form, err := main.Form(r.Resource, r.Slot); err == nil && !r.Action.Ends() {
			edit := request.Edit{Before: r.Original, After: r.Asking()}
			if past.Rows = changedRows(form, edit); !edit.Before.Present {
				past.Rows = slices.DeleteFunc(valueRows(form, edit), func(row ValueRow) bool { return row.Default || row.After == "" })
			}
			past.CanRollBack = h.Exists && open == nil && leftValues(&r) && a.Can(access.Ask, h.ID) && len(changedRows(form, request.Edit{Before: inGit, After: edit.After})) > 0
		}
		h.Items = append(h.Items, past)
	}
	return h, nil
}
