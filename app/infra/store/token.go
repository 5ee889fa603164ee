package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
)

// ErrTokenName means that the token's maker has another of that name.
var ErrTokenName = errors.New("the name is taken")

// Token is an API token with its maker's account.
type Token struct {
	access.Token
	Account Account
}

const selectTokens = `SELECT ` + accountColumns + `, t.id, t.name, t.team, t.root, t.created_at, t.expires_at, t.used_at
	FROM api_tokens t JOIN users u ON u.id = t.user_id`

func scanToken(row scanner) (t Token, err error) {
	err = row.Scan(append(t.Account.targets(), &t.ID, &t.Name, &t.Team, &t.Root, millis{&t.Created}, millis{&t.Expires}, millis{&t.Used})...)
	t.Maker = t.Account.Person
	return t, err
}

// SaveToken stores a token under the hash of its secret. It replaces one with the same secret, and
// an expired one of the same name.
func (s *Store) SaveToken(ctx context.Context, hash string, t access.Token, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM api_tokens WHERE hash = $1 OR user_id = $2 AND name = $3 AND expires_at <= $4`,
			hash, t.Maker.ID, t.Name, s.now().UnixMilli())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO api_tokens (id, hash, user_id, team, name, created_at, expires_at, root) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			t.ID, hash, t.Maker.ID, t.Team, t.Name, t.Created.UnixMilli(), t.Expires.UnixMilli(), t.Root)
		if isDuplicate(err) {
			return ErrTokenName
		}
		return err
	}), "save a token")
}

// TokenByHash returns a token, expired or not.
func (s *Store) TokenByHash(ctx context.Context, hash string) (Token, error) {
	t, err := scanToken(s.read.QueryRowContext(ctx, selectTokens+` WHERE t.hash = $1`, hash))
	return t, wrap(err, "look up a token")
}

// Tokens lists every token, newest first.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	list, err := collect(ctx, s.read, scanToken, selectTokens+` ORDER BY t.created_at DESC, t.id`)
	return list, wrap(err, "list tokens")
}

// TouchToken notes that a token is in use.
func (s *Store) TouchToken(ctx context.Context, id string) error {
	_, err := s.write.ExecContext(ctx, `UPDATE api_tokens SET used_at = $2 WHERE id = $1`, id, s.now().UnixMilli())
	return wrap(err, "touch token %s", id)
}

// RevokeToken forgets a token.
func (s *Store) RevokeToken(ctx context.Context, id string, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := scanOne[string](tx.QueryRowContext(ctx, `DELETE FROM api_tokens WHERE id = $1 RETURNING id`, id))
		return err
	}), "revoke token %s", id)
}
