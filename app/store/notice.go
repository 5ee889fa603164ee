package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/request"
)

// saveNotice is part of the transaction of what it tells of, so a notice exists once, and only if that does.
func (s *Store) saveNotice(ctx context.Context, tx *sql.Tx, n request.Notice, id string) error {
	n.ID = id
	spaced := func(ids []string) string { return " " + strings.Join(ids, " ") + " " }
	_, err := tx.ExecContext(ctx, `
		INSERT INTO notices (id, request_id, resource_id, team, topic, at, told, spared, calling, facts) VALUES ($1, NULLIF($2, ''), $3, $4, $5, $6, $7, $8, $9, $10)`,
		n.ID, n.Request, n.Resource.String(), n.Resource.Team, n.Topic, s.now().UnixMilli(), spaced(n.Told), spaced(n.Spared), flag(n.Topic.Calls()), document{n})
	return err
}

// Feed selects the notices that concern one user, as request.Notice.Concerns does.
type Feed struct {
	User string
	// Sees is what they may see now, and Reviews what they review.
	Sees, Reviews Scope
	Since         time.Time
	OnlyUnread    bool
	// After continues a listing from the notice with that ID.
	After string
	Limit int
}

// FeedItem is a notice as one user has it.
type FeedItem struct {
	request.Notice
	Unread bool
}

// conditions also returns the one for being unread, which it does not add.
func (f Feed) conditions() (c conditions, unread string) {
	user, named := c.bind(f.User), "% "+literal(f.User)+" %"
	topics := func(keep func(request.Topic) bool) string {
		return among(&c, "topic", slices.DeleteFunc(slices.Clone(request.Topics), func(t request.Topic) bool { return !keep(t) }))
	}
	calls, owned := topics(request.Topic.ForReviewers), topics(request.Topic.ForOwners)+" AND "+among(&c, "team", f.Sees.Teams)
	c.add("at >= " + c.bind(f.Since.UnixMilli()))
	c.add(f.Sees.holds(&c, "resource_id"))
	c.add("NOT " + like(&c, "spared", named))
	c.add("(" + like(&c, "told", named) + " OR " + owned + " OR " + calls + " AND " + f.Reviews.holds(&c, "resource_id") + ")")
	return c, `(calling = 1 OR NOT ` + calls + `) AND at > (SELECT read_at FROM users WHERE id = ` + user + `) AND NOT EXISTS
		(SELECT 1 FROM looks l WHERE l.user_id = ` + user + ` AND l.request_id = notices.request_id AND l.at >= notices.at)`
}

// CountUnread counts up to the feed's Limit.
func (s *Store) CountUnread(ctx context.Context, f Feed) (int, error) {
	c, unread := f.conditions()
	c.add(unread)
	query := "SELECT COUNT(*) FROM (SELECT 1 FROM notices" + c.where() + " ORDER BY at DESC LIMIT " + c.bind(f.Limit) + ") AS unread"
	n, err := scanOne[int](s.read.QueryRowContext(ctx, query, c.args...))
	return n, wrap(err, "count unread notices")
}

// Feed lists notices, newest first.
func (s *Store) Feed(ctx context.Context, f Feed) ([]FeedItem, error) {
	c, unread := f.conditions()
	if f.OnlyUnread {
		c.add(unread)
	}
	if f.After != "" {
		c.add("(at, id) < (SELECT at, id FROM notices WHERE id = " + c.bind(Fold(f.After)) + ")")
	}
	query := "SELECT facts, " + unread + " FROM notices" + c.where() + " ORDER BY at DESC, id DESC LIMIT " + c.bind(f.Limit)
	list, err := collect(ctx, s.read, func(row scanner) (item FeedItem, err error) {
		err = row.Scan(document{&item.Notice}, &item.Unread)
		return item, err
	}, query, c.args...)
	return list, wrap(err, "list notices")
}

// MarkRead marks a user's notices as read, up to the one with that ID.
func (s *Store) MarkRead(ctx context.Context, user, upTo string) error {
	_, err := s.write.ExecContext(ctx, `
		UPDATE users SET read_at = (SELECT at FROM notices WHERE id = $2)
		WHERE id = $1 AND read_at < (SELECT at FROM notices WHERE id = $2)`, user, Fold(upTo))
	return wrap(err, "mark notices as read")
}

// SetWantsMail records whether a user wants their notices by mail too.
func (s *Store) SetWantsMail(ctx context.Context, user string, wants bool) error {
	_, err := s.write.ExecContext(ctx, `UPDATE users SET wants_mail = $2 WHERE id = $1`, user, flag(wants))
	return wrap(err, "save a user's wish for mail")
}
