package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ServiceToken is a service account's token, with its maker's account.
type ServiceToken struct {
	access.ServiceToken
	MakerAccount Account
	// Warned is true once the team has been told that it expires soon.
	Warned bool
}

const selectServiceTokens = `
	SELECT ` + accountColumns + `, a.facts, a.suspended_at, t.id, t.name, t.created_at, t.expires_at, t.used_at, t.warned
	FROM service_tokens t JOIN service_accounts a ON a.id = t.account_id JOIN users u ON u.id = t.maker_id`

func scanServiceToken(row scanner) (t ServiceToken, err error) {
	err = row.Scan(append(t.MakerAccount.targets(), document{&t.Account}, millis{&t.Account.Suspended},
		&t.ID, &t.Name, millis{&t.Created}, millis{&t.Expires}, millis{&t.Used}, &t.Warned)...)
	t.Maker = t.MakerAccount.Person
	t.Team = t.Account.Team
	return t, err
}

// SaveServiceToken stores a token under the hash of its secret, and forgets the account's expired tokens.
func (s *Store) SaveServiceToken(ctx context.Context, hash string, t access.ServiceToken, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM service_tokens WHERE account_id = $1 AND expires_at <= $2`, t.Account.ID, s.now().UnixMilli())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO service_tokens (id, hash, account_id, maker_id, name, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			t.ID, hash, t.Account.ID, t.Maker.ID, t.Name, t.Created.UnixMilli(), t.Expires.UnixMilli())
		return err
	}), "save a token of service account %s", t.Account.Address())
}

// ServiceTokenByHash returns a service account's token, expired or not.
func (s *Store) ServiceTokenByHash(ctx context.Context, hash string) (ServiceToken, error) {
	t, err := scanServiceToken(s.read.QueryRowContext(ctx, selectServiceTokens+` WHERE t.hash = $1`, hash))
	return t, wrap(err, "look up a service account's token")
}

// ServiceTokens lists the tokens of all service accounts, newest first.
func (s *Store) ServiceTokens(ctx context.Context) ([]ServiceToken, error) {
	list, err := collect(ctx, s.read, scanServiceToken, selectServiceTokens+` ORDER BY t.created_at DESC, t.id`)
	return list, wrap(err, "list the tokens of service accounts")
}

// TouchServiceToken notes that a token is in use.
func (s *Store) TouchServiceToken(ctx context.Context, id string) error {
	_, err := s.write.ExecContext(ctx, `UPDATE service_tokens SET used_at = $2 WHERE id = $1`, id, s.now().UnixMilli())
	return wrap(err, "touch token %s", id)
}

// RevokeServiceToken forgets a token.
func (s *Store) RevokeServiceToken(ctx context.Context, id string, entry audit.Entry) error {
	return wrap(s.changeOneRow(ctx, entry, `DELETE FROM service_tokens WHERE id = $1 RETURNING id`, id), "revoke token %s", id)
}

// WarnOfServiceToken saves the notice that a token expires soon, once for each token however many nodes try.
func (s *Store) WarnOfServiceToken(ctx context.Context, id string, notice request.Notice) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		first, err := execChanged(ctx, tx, `UPDATE service_tokens SET warned = 1 WHERE id = $1 AND warned = 0`, id)
		if err != nil || !first {
			return err
		}
		return s.notifyOwners(ctx, tx, &notice)
	}), "warn of the end of token %s", id)
}
