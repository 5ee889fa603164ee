package resources

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// History is a page of all that was asked for under one resource's name, newest first. It outlasts the resource.
type History struct {
	ID     request.ResourceID
	Exists bool
	Items  []HistoryItem
	// Next is the cursor for the next page, or "" at the end.
	Next request.ID
}

// HistoryItem is one request in a History.
type HistoryItem struct {
	request.Request
	// Rows are the values that it set or changed.
	Rows []valuediff.Row
	// InEffect is true for the one that was applied last.
	InEffect    bool
	CanRollBack bool
}

// IsRollBackTarget reports whether the resource was applied with the request's values, so that it can go back to them.
func IsRollBackTarget(r *request.Request) bool {
	return r.Phase() == request.Done && !r.Current.Destroys()
}

// History returns a page of a resource's requests, from the newest or from the cursor after.
func (s *Service) History(ctx context.Context, a access.Actor, id request.ResourceID, after request.ID) (History, error) {
	id = input.CleanResourceID(id)
	validCursor := after == "" || request.ValidName(string(after))
	if !a.Can(access.See, id) || !id.Valid() || !validCursor {
		return History{}, access.ErrNotFound()
	}
	main, err := s.source.Main()
	if err != nil {
		return History{}, err
	}
	open, err := lookup.OpenRequest(ctx, s.store, id)
	if err != nil {
		return History{}, err
	}
	filter := requestsOf(id, listing.PageSize+1)
	filter.After = after
	list, err := s.store.Requests(ctx, filter)
	if err != nil {
		return History{}, fmt.Errorf("list the requests for %s: %w", id, err)
	}
	resource, err := s.store.Resource(ctx, id)
	onlyRequests := errors.Is(err, store.ErrNotFound) && len(list) > 0 // It was deleted, or never applied.
	if err != nil && !onlyRequests {
		return History{}, lookup.NotFound(err)
	}

	h := History{ID: id, Exists: !onlyRequests}
	if len(list) > listing.PageSize {
		list = list[:listing.PageSize]
		h.Next = list[listing.PageSize-1].ID
	}
	main = s.source.WithFormerTeam(main, id.Team)
	canChange := h.Exists && open == nil && a.Can(access.Ask, id)
	inGit, _ := main.ReadSlot(main.Locate(resource).Slot) // The roll back's form would say why it cannot be read.
	for _, r := range list {
		item := HistoryItem{Request: r, InEffect: h.Exists && r.ID == resource.LastRequest}
		if form, err := main.Form(id, r.Slot); err == nil && !r.Action.Ends() {
			item.Rows = rowsSetBy(form, &r)
			if canChange && IsRollBackTarget(&r) {
				item.CanRollBack = len(valuediff.Changed(form, request.Edit{Before: inGit, After: r.LastAskedValues()})) > 0
			}
		}
		h.Items = append(h.Items, item)
	}
	return h, nil
}

// requestsOf selects a resource's requests. Whoever may see it may read them all, also those that an earlier team of it has made.
func requestsOf(id request.ResourceID, limit int) store.RequestFilter {
	return store.RequestFilter{Scope: store.Scope{All: true}, Resource: id, Limit: limit}
}

// rowsSetBy returns the values that a request changed or, for a new resource, those that it set.
func rowsSetBy(form *catalog.Form, r *request.Request) []valuediff.Row {
	edit := request.Edit{Before: r.Original, After: r.LastAskedValues()}
	if edit.Before.Present {
		return valuediff.Changed(form, edit)
	}
	return slices.DeleteFunc(valuediff.All(form, edit), func(row valuediff.Row) bool { return row.Default || row.After == "" })
}
