package store

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/access"
)

// TokenKind keeps a browser's session from serving as an API token, and the reverse.
type TokenKind string

// The kinds of token.
const (
	SessionToken TokenKind = "session"
	APIToken     TokenKind = "api"
)

// SaveUser stores a user under their issuer and subject. It returns their ID, which is u.ID only
// if they are new.
func (s *Store) SaveUser(ctx context.Context, u access.User) (string, error) {
	id, err := scanOne[string](s.write.QueryRowContext(ctx, `
		INSERT INTO users (id, issuer, subject, name, email, group_names) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (issuer, subject) DO UPDATE
		SET name = excluded.name, email = excluded.email, group_names = excluded.group_names RETURNING id`,
		u.ID, u.Issuer, u.Subject, u.Name, u.Email, document{u.Groups}))
	return id, wrap(err, "save a user")
}

// SaveToken stores the hash of a user's token, and forgets tokens that have expired.
func (s *Store) SaveToken(ctx context.Context, kind TokenKind, hash, userID string, life time.Duration) error {
	now := s.now()
	if _, err := s.write.ExecContext(ctx, `DELETE FROM tokens WHERE expires_at <= $1`, now.UnixMilli()); err != nil {
		return wrap(err, "forget expired tokens")
	}
	_, err := s.write.ExecContext(ctx, `INSERT INTO tokens (hash, kind, user_id, created_at, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		hash, kind, userID, now.UnixMilli(), now.Add(life).UnixMilli())
	return wrap(err, "save a token")
}

// TokenUser returns the owner of a token that has not expired.
func (s *Store) TokenUser(ctx context.Context, kind TokenKind, hash string) (access.User, error) {
	var u access.User
	err := s.read.QueryRowContext(ctx, `
		SELECT u.id, u.issuer, u.subject, u.name, u.email, u.group_names FROM tokens t JOIN users u ON u.id = t.user_id
		WHERE t.hash = $1 AND t.kind = $2 AND t.expires_at > $3`, hash, kind, s.now().UnixMilli()).
		Scan(&u.ID, &u.Issuer, &u.Subject, &u.Name, &u.Email, document{&u.Groups})
	return u, wrap(err, "look up a token")
}

// DeleteToken revokes a token.
func (s *Store) DeleteToken(ctx context.Context, hash string) error {
	_, err := s.write.ExecContext(ctx, `DELETE FROM tokens WHERE hash = $1`, hash)
	return wrap(err, "revoke a token")
}
