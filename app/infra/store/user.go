package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
)

// Account is a user, with what is needed to keep their groups up to date.
type Account struct {
	access.User
	// Refresh is the identity provider's refresh token, encrypted, or nil.
	Refresh []byte
	// ConfirmedAt is when the identity provider last confirmed the user and their groups. It is zero once it has refused to.
	ConfirmedAt time.Time
	SignedIn    time.Time
	// RevokedAt is when an admin last revoked their access, or zero.
	RevokedAt time.Time
	// WantsMail is true until they switch mail off.
	WantsMail bool
}

// RevokedSince reports that an admin has revoked the user's access at that time or later.
func (a Account) RevokedSince(then time.Time) bool {
	return !a.RevokedAt.IsZero() && a.RevokedAt.UnixMilli() >= then.UnixMilli()
}

// accountColumns has the ID after the facts, to overwrite theirs: a returning user's facts hold a new ID that was never used.
const accountColumns = `u.facts, u.id, u.refresh, u.vouched_at, u.signed_in_at, u.revoked_at, u.wants_mail`

func (a *Account) targets() []any {
	return []any{document{&a.User}, &a.ID, &a.Refresh, millis{&a.ConfirmedAt}, millis{&a.SignedIn}, millis{&a.RevokedAt}, &a.WantsMail}
}

func scanAccount(row scanner) (a Account, err error) {
	err = row.Scan(a.targets()...)
	return a, err
}

// SaveUser stores a user who has just signed in, under their issuer and subject. It returns their
// ID, which is u.ID only if they are new. A nil refresh keeps the one that is there, since Google
// sends one only the first time.
func (s *Store) SaveUser(ctx context.Context, u access.User, refresh []byte) (string, error) {
	id, err := scanOne[string](s.write.QueryRowContext(ctx, `
		INSERT INTO users (id, issuer, subject, facts, refresh, vouched_at, signed_in_at) VALUES ($1, $2, $3, $4, $5, $6, $6)
		ON CONFLICT (issuer, subject) DO UPDATE
		SET facts = excluded.facts, refresh = COALESCE(excluded.refresh, users.refresh),
			vouched_at = excluded.vouched_at, signed_in_at = excluded.signed_in_at
		RETURNING id`, u.ID, u.Issuer, u.Subject, document{u}, refresh, s.now().UnixMilli()))
	return id, wrap(err, "save a user")
}

// Account returns one user's account.
func (s *Store) Account(ctx context.Context, id string) (Account, error) {
	a, err := scanAccount(s.read.QueryRowContext(ctx, `SELECT `+accountColumns+` FROM users u WHERE id = $1`, id))
	return a, wrap(err, "read user %s", id)
}

// Accounts lists everyone who has signed in, the latest first.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	list, err := collect(ctx, s.read, scanAccount, `SELECT `+accountColumns+` FROM users u ORDER BY signed_in_at DESC, id`)
	return list, wrap(err, "list users")
}

// UpdateAccount stores what the identity provider has said about an account that it had last confirmed at that time. If it has refused to
// confirm next, the user's sessions end too. If they have signed in again meanwhile, that is newer, and nothing changes.
func (s *Store) UpdateAccount(ctx context.Context, confirmed time.Time, next Account, entries ...audit.Entry) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		revised, err := execChanged(ctx, tx, `UPDATE users SET facts = $3, refresh = $4, vouched_at = $5 WHERE id = $1 AND vouched_at = $2`,
			next.ID, confirmed.UnixMilli(), document{next.User}, next.Refresh, max(next.ConfirmedAt.UnixMilli(), 0))
		if err != nil || !revised {
			return err
		}
		for _, entry := range entries {
			if err := appendAudit(ctx, tx, entry); err != nil {
				return err
			}
		}
		if next.ConfirmedAt.IsZero() {
			_, err = tx.ExecContext(ctx, `DELETE FROM sessions WHERE user_id = $1`, next.ID)
		}
		return err
	}), "revise user %s", next.ID)
}

// RevokeAccess ends a user's sessions and unused links, and revokes every token that they made. It also
// forgets that the provider vouched for them, which pauses a token that is being made at this moment.
func (s *Store) RevokeAccess(ctx context.Context, id string, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE users SET refresh = NULL, vouched_at = 0, revoked_at = $2 WHERE id = $1`, id, s.now().UnixMilli())
		if err != nil {
			return err
		}
		for _, statement := range []string{
			`DELETE FROM sessions WHERE user_id = $1`,
			`DELETE FROM sign_in_links WHERE user_id = $1`,
			`DELETE FROM api_tokens WHERE user_id = $1`,
		} {
			if _, err := tx.ExecContext(ctx, statement, id); err != nil {
				return err
			}
		}
		return nil
	}), "revoke the access of user %s", id)
}

// RevokedUsers lists the IDs of those whose access was revoked, and who have had no sign-in and no token since.
func (s *Store) RevokedUsers(ctx context.Context) ([]string, error) {
	ids, err := collect(ctx, s.read, scanOne[string], `
		SELECT id FROM users u WHERE vouched_at = 0
			AND NOT EXISTS (SELECT 1 FROM sessions WHERE user_id = u.id)
			AND NOT EXISTS (SELECT 1 FROM api_tokens WHERE user_id = u.id)`)
	return ids, wrap(err, "list the users whose access was revoked")
}
