package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// saveLinks makes the table links follow a request that has news. It refuses, with a fault, a new link that would dangle or close
// a cycle, and a new revision that would end a resource which is in use.
func (s *Store) saveLinks(ctx context.Context, tx *sql.Tx, r *request.Request, news []request.Event) error {
	happened := func(kinds ...request.EventKind) bool {
		return slices.ContainsFunc(news, func(e request.Event) bool { return slices.Contains(kinds, e.Kind) })
	}
	revised := happened(request.EventSubmitted, request.EventAmended, request.EventRetried, request.EventReverting, request.EventLinked)
	ended := r.Closed != nil && happened(request.EventDone, request.EventReverted, request.EventRejected, request.EventCancelled)
	if ended || happened(request.EventPlanned) || revised && r.Current.Destroys() {
		if err := s.wakeLinked(ctx, tx, r.Resource); err != nil {
			return err
		}
	}
	if revised && r.Current.Destroys() {
		if err := refuseIfStaying(ctx, tx, r.Resource); err != nil {
			return err
		}
	}
	if !r.HasLinks() || !revised && !ended {
		return nil
	}
	return replaceRequestLinks(ctx, tx, r)
}

// lockLinks lets one transaction at a time add a link or end a resource in an environment. Each then sees what the other did.
// It has to be the last lock that a transaction waits for.
func lockLinks(ctx context.Context, tx *sql.Tx, environment string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO ledgers (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = excluded.id`,
		"links in "+environment)
	return err
}

// refuseIfStaying accepts users that are on their way out themselves. The request then waits for them before it lands.
func refuseIfStaying(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	if err := lockLinks(ctx, tx, id.Environment); err != nil {
		return err
	}
	usage, err := usageOf(ctx, tx, id)
	if err != nil || len(usage.Staying) == 0 {
		return err
	}
	return request.ErrInUse(id, usage.Staying)
}

// refuseIfUsed is for a resource that goes at once, with no request.
func refuseIfUsed(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	if err := lockLinks(ctx, tx, id.Environment); err != nil {
		return err
	}
	rows, err := linksTo(ctx, tx, id)
	if err != nil || len(rows) == 0 {
		return err
	}
	return request.ErrInUse(id, request.UserIDs(distinctUsers(rows)))
}

// replaceRequestLinks leaves the request with a row for each link that it holds.
func replaceRequestLinks(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	if len(r.HeldLinks()) > 0 {
		if err := lockLinks(ctx, tx, r.Resource.Environment); err != nil {
			return err
		}
	}
	had, err := linksFrom(ctx, tx, r.Resource)
	if err != nil {
		return err
	}
	if err := deleteRequestLinks(ctx, tx, r.Resource, r.ID); err != nil {
		return err
	}
	asked := r.Current.Edit.After.Links()
	for _, link := range r.HeldLinks() {
		row := linkRow{User: request.User{ID: r.Resource, Request: r.ID, Link: link}}
		if slices.Contains(asked, link) {
			row.taken = r.Current.Linking.Taken[link.Field]
		}
		row.Link.To, err = presentAddress(ctx, tx, link.To)
		if err != nil {
			return err
		}
		isNew := !slices.ContainsFunc(had, func(other linkRow) bool { return other.Link == row.Link })
		if isNew && r.FollowsLinks() {
			if err := checkNewLink(ctx, tx, r.Resource, row.Link); err != nil {
				return err
			}
		}
		if err := keepLink(ctx, tx, row, had); err != nil {
			return err
		}
	}
	return nil
}

// keepLink inserts a request's row. If the request had the row before, with the same output, it stays as stale as it was.
func keepLink(ctx context.Context, tx *sql.Tx, row linkRow, had []linkRow) error {
	row.Stale = slices.ContainsFunc(had, func(other linkRow) bool {
		return other.Stale && other.Request == row.Request && other.Link == row.Link && bytes.Equal(other.taken, row.taken)
	})
	return insertLink(ctx, tx, row)
}

func insertLink(ctx context.Context, tx *sql.Tx, row linkRow) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO links (user_id, request_id, field, target_id, output, taken, stale) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT DO NOTHING`, append(row.key(), string(row.taken), flag(row.Stale))...)
	return err
}

// key is the arguments of thisLink.
func (l linkRow) key() []any {
	return []any{l.ID.String(), l.Request, l.Link.Field, l.Link.To.String(), l.Link.Output}
}

const thisLink = ` WHERE user_id = $1 AND request_id = $2 AND field = $3 AND target_id = $4 AND output = $5`

func deleteRequestLinks(ctx context.Context, tx *sql.Tx, user request.ResourceID, id request.ID) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM links WHERE user_id = $1 AND request_id = $2`, user.String(), id)
	return err
}

// checkNewLink repeats under the lock what the form has checked, since another request may have come in between.
func checkNewLink(ctx context.Context, tx *sql.Tx, user request.ResourceID, link request.Link) error {
	target, err := findTarget(ctx, tx, link.To)
	if err != nil {
		return err
	}
	cycle, err := reaches(ctx, tx, link.To, user)
	switch {
	case err != nil:
		return err
	case target.Leaving():
		return fault.Conflict("%s", request.WhyLeaving(link.To))
	case target.Resource == nil && !target.Coming():
		return fault.Conflict("%s has just been removed. Choose another resource.", link.To)
	case cycle:
		return fault.Conflict("%s", request.WhyCycle(user, link.To))
	}
	return nil
}

// wakeLinked wakes the requests that wait for a resource: those of its users, and those of what it uses.
// It also has the lease of what it uses looked at again, if that is over.
func (s *Store) wakeLinked(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	const linked = `SELECT user_id FROM links WHERE target_id = $1 UNION SELECT target_id FROM links WHERE user_id = $1`
	others, err := collect(ctx, tx, scanOne[string], linked, id.String())
	if err != nil {
		return err
	}
	for _, other := range others {
		err := s.wakeAll(ctx, tx, `SELECT facts, version FROM requests WHERE resource_id = $1 AND is_open = 1 AND next_step = $2`,
			other, request.Resolve)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE leases SET due_at = ends_at WHERE resource_id = $1 AND due_at > ends_at AND ends_at <= $2`,
			other, s.now().UnixMilli())
		if err != nil {
			return err
		}
	}
	return nil
}
