package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// publishLinks records what an apply means for links: which ones the resource has now, and which of its users are out of sync.
// id is the address that its rows are under, and by is the request that has applied it, or "".
func (s *Store) publishLinks(ctx context.Context, tx *sql.Tx, id request.ResourceID, applied request.Resource, by request.ID) error {
	rows, err := linksFrom(ctx, tx, id)
	if err != nil {
		return err
	}
	var kept []request.Link
	for _, link := range request.Holding(applied.Applied).Links() {
		target, err := findTarget(ctx, tx, link.To)
		if err != nil {
			return err
		}
		link.To = target.ID
		kept = append(kept, link)
		if err := s.applyLink(ctx, tx, linkRow{User: request.User{ID: id, Request: by, Link: link}}, rows, target); err != nil {
			return err
		}
	}
	for _, row := range rows {
		gone := row.Request == "" && !slices.Contains(kept, row.Link)
		if !gone && (by == "" || row.Request != by) {
			continue
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM links`+thisLink, row.key()...); err != nil {
			return err
		}
	}
	return s.markStale(ctx, tx, id, applied.Outputs)
}

// applyLink gives the resource an applied row for a link. asked names the request's row for it, which need not be among rows.
func (s *Store) applyLink(ctx context.Context, tx *sql.Tx, asked linkRow, rows []linkRow, target Target) error {
	applied := asked
	applied.Request = ""
	tookOutput := asked.Request != "" && slices.ContainsFunc(rows, func(row linkRow) bool {
		return row.Request == asked.Request && row.Link == asked.Link && len(row.taken) > 0
	})
	if !tookOutput { // It has kept its value, or was written by hand. Only a later change can be told.
		if target.Resource != nil {
			output, _ := target.Resource.Output(asked.Link.Output)
			applied.taken = output.Value
		}
		return insertLink(ctx, tx, applied)
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM links`+thisLink, applied.key()...); err != nil {
		return err
	}
	// The request's row becomes the applied one. So the target's own apply, if that ends at this moment, cannot miss both.
	stale, err := scanOne[int](tx.QueryRowContext(ctx, `UPDATE links SET request_id = ''`+thisLink+` RETURNING stale`, asked.key()...))
	if err != nil || stale == 0 {
		return err
	}
	return s.notifyOwners(ctx, tx, new(asked.ID.OutOfSyncNotice(asked.Link, s.now())))
}

// markStale compares what each user has taken with the target's outputs, and tells the teams of those that have just got out of sync.
func (s *Store) markStale(ctx context.Context, tx *sql.Tx, target request.ResourceID, outputs []request.Output) error {
	// Writing first locks the rows, and reads them as they are after any other transaction that had them.
	rows, err := collect(ctx, tx, scanLinkRow, `
		UPDATE links SET stale = stale WHERE target_id = $1 RETURNING user_id, request_id, field, target_id, output, taken, stale`,
		target.String())
	if err != nil {
		return err
	}
	for _, row := range rows {
		output, _ := request.FindOutput(outputs, row.Link.Output)
		stale := len(row.taken) > 0 && !request.SameJSON(row.taken, output.Value)
		if stale == row.Stale {
			continue
		}
		if _, err := tx.ExecContext(ctx, `UPDATE links SET stale = $6`+thisLink, append(row.key(), flag(stale))...); err != nil {
			return err
		}
		if !stale || row.Request != "" { // An open request takes the new output before it lands.
			continue
		}
		if err := s.notifyOwners(ctx, tx, new(row.ID.OutOfSyncNotice(row.Link, s.now()))); err != nil {
			return err
		}
	}
	return nil
}
