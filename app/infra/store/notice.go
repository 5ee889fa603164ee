package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// saveNotice stores a notice in the transaction of the event that it is about, so it exists once, and only if the event does.
func (s *Store) saveNotice(ctx context.Context, tx *sql.Tx, n request.Notice, id string) error {
	n.ID = id
	now := s.now().UnixMilli()
	spaced := func(ids []string) string { return " " + strings.Join(ids, " ") + " " }
	_, err := tx.ExecContext(ctx, `
		INSERT INTO notices (id, request_id, resource_id, team, topic, at, told, spared, calling, facts)
		VALUES ($1, NULLIF($2, ''), $3, $4, $5, $6, $7, $8, $9, $10)`,
		n.ID, n.Request, n.Resource.String(), n.Resource.Team, n.Topic, now,
		spaced(n.Recipients), spaced(n.Excluded), flag(n.Topic.AsksToAct()), document{n})
	if err != nil {
		return err
	}
	for _, user := range n.Recipients {
		_, err := tx.ExecContext(ctx, `INSERT INTO notice_readers (user_id, at, notice_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			user, now, n.ID)
		if err != nil {
			return err
		}
	}
	return s.wakeChore(ctx, tx, choreJob{Chore: NoticeRouting}, anyEnvironment)
}

// notifyOwners saves a notice that has no event of its own in a request's timeline. With nil it does nothing.
func (s *Store) notifyOwners(ctx context.Context, tx *sql.Tx, notice *request.Notice) error {
	if notice == nil {
		return nil
	}
	return s.saveNotice(ctx, tx, *notice, "check-"+strings.ToLower(rand.Text()[:16]))
}

// Feed selects the notices that concern one user, as request.Notice.Concerns does.
type Feed struct {
	User string
	// Roles are as in a request.Reader.
	Roles []string
	// Sees is what the user may see now, and Reviews what they review.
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

// feedQuery holds the parts of a query on a feed. Its conditions are those that every notice in it meets.
type feedQuery struct {
	conditions
	// user and since are the placeholders of the user's ID and of the earliest time.
	user, since string
	// A notice concerns the user if it names them or a role of theirs, is about their team's resource (owned), or asks for their
	// review (calls).
	owned, calls string
	// unread is true of a notice that they have not read, unless it calls on a role of theirs for help that is no longer needed.
	unread string
}

func (f Feed) query() (q feedQuery) {
	c := &q.conditions
	topics := func(keep func(request.Topic) bool) string {
		return among(c, "topic", slices.DeleteFunc(slices.Clone(request.Topics), func(t request.Topic) bool { return !keep(t) }))
	}
	q.user, q.since = c.bind(f.User), c.bind(f.Since.UnixMilli())
	calls := topics(request.Topic.ForReviewers)
	q.owned, q.calls = among(c, "team", f.Sees.Teams)+" AND "+topics(request.Topic.ForOwners), "FALSE"
	if len(f.Reviews.Areas) > 0 {
		q.calls = calls + " AND " + f.Reviews.condition(c, "resource_id") + " AND NOT " + listsAny(c, "spared", []string{request.RoleReviewers})
	}
	c.add("notices.at >= " + q.since)
	c.add(f.Sees.requestCondition(c, "notices.request_id"))
	c.add("NOT " + listsAny(c, "spared", f.names()))
	callsRole := calls + " OR topic = " + c.bind(string(request.TopicFailed)) + " AND NOT " + listsAny(c, "told", []string{f.User})
	q.unread = `(calling = 1 OR NOT (` + callsRole + `)) AND notices.at > (SELECT read_at FROM users WHERE id = ` + q.user + `) AND NOT EXISTS
		(SELECT 1 FROM looks l WHERE l.user_id = ` + q.user + ` AND l.request_id = notices.request_id AND l.at >= notices.at)
		AND NOT EXISTS (SELECT 1 FROM resource_looks l WHERE l.user_id = ` + q.user + ` AND l.resource_id = notices.resource_id
			AND l.at >= notices.at AND (notices.request_id IS NULL OR topic = ` + c.bind(string(request.TopicDone)) + `))`
	return q
}

// names are those by which a notice can name the user.
func (f Feed) names() []string { return append([]string{f.User}, f.Roles...) }

// listsAny is the condition that a column of names, each between spaces, has one of these.
func listsAny(c *conditions, column string, names []string) string {
	var matches []string
	for _, name := range names {
		matches = append(matches, like(c, column, "% "+escapeLike(name)+" %"))
	}
	return "(" + strings.Join(matches, " OR ") + ")"
}

// CountUnread counts the unread notices, up to the feed's Limit. Every page calls it, so each of the three ways in which a notice
// concerns a user is a subquery with an index of its own.
func (s *Store) CountUnread(ctx context.Context, f Feed) (int, error) {
	q := f.query()
	q.add(q.unread)
	// Adding 0 keeps the planner from choosing the index by age, with which it would read everyone's notices.
	rest := strings.NewReplacer("notices.at >= ", "notices.at + 0 >= ", "notices.at > ", "notices.at + 0 > ").Replace(q.where())
	named := among(&q.conditions, "r.user_id", f.names())
	limit := q.limit(f.Limit)
	n, err := scanOne[int](s.read.QueryRowContext(ctx, `SELECT COUNT(*) FROM (
		SELECT id FROM (SELECT id FROM notice_readers r JOIN notices ON id = notice_id`+rest+` AND `+named+` AND r.at >= `+q.since+`
			AND r.at > (SELECT read_at FROM users WHERE id = `+q.user+`)`+limit+`) AS told
		UNION SELECT id FROM (SELECT id FROM notices`+q.where()+` AND `+q.owned+limit+`) AS owned
		UNION SELECT id FROM (SELECT id FROM notices`+rest+` AND calling = 1 AND `+q.calls+limit+`) AS calls) AS unread`, q.args...))
	return min(n, f.Limit), wrap(err, "count unread notices")
}

// Feed lists notices, newest first.
func (s *Store) Feed(ctx context.Context, f Feed) ([]FeedItem, error) {
	q := f.query()
	q.add("(" + listsAny(&q.conditions, "told", f.names()) + " OR " + q.owned + " OR " + q.calls + ")")
	if f.OnlyUnread {
		q.add(q.unread)
	}
	if f.After != "" {
		q.add("(at, id) < (SELECT at, id FROM notices WHERE id = " + q.bind(Fold(f.After)) + ")")
	}
	query := "SELECT facts, " + q.unread + " FROM notices" + q.where() + " ORDER BY at DESC, id DESC" + q.limit(f.Limit)
	list, err := collect(ctx, s.read, func(row scanner) (item FeedItem, err error) {
		err = row.Scan(document{&item.Notice}, &item.Unread)
		return item, err
	}, query, q.args...)
	return list, wrap(err, "list notices")
}

// MarkRead marks a user's notices as read, up to the one with that ID.
func (s *Store) MarkRead(ctx context.Context, user, upTo string) error {
	_, err := s.write.ExecContext(ctx, `
		UPDATE users SET read_at = (SELECT at FROM notices WHERE id = $2)
		WHERE id = $1 AND read_at < (SELECT at FROM notices WHERE id = $2)`, user, Fold(upTo))
	return wrap(err, "mark notices as read")
}

// MarkResourceRead marks as read a user's notices that lead to a resource's page: those of its checks and leases, and those that
// say that a request for it is done.
func (s *Store) MarkResourceRead(ctx context.Context, user string, id request.ResourceID) error {
	_, err := s.write.ExecContext(ctx, `
		INSERT INTO resource_looks (user_id, resource_id, at) VALUES ($1, $2, $3)
		ON CONFLICT (user_id, resource_id) DO UPDATE SET at = excluded.at`, user, id.String(), s.now().UnixMilli())
	return wrap(err, "record a look at %s", id)
}

// SetWantsMail records whether a user wants their notices by mail too.
func (s *Store) SetWantsMail(ctx context.Context, user string, wants bool) error {
	_, err := s.write.ExecContext(ctx, `UPDATE users SET wants_mail = $2 WHERE id = $1`, user, flag(wants))
	return wrap(err, "save a user's wish for mail")
}
