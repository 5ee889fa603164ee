package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
)

// ErrServiceAccountName means that the team has another service account of that name.
var ErrServiceAccountName = errors.New("the team has a service account of that name")

const selectServiceAccounts = `SELECT facts, suspended_at FROM service_accounts`

func scanServiceAccount(row scanner) (account access.ServiceAccount, err error) {
	err = row.Scan(document{&account}, millis{&account.Suspended})
	return account, err
}

// CreateServiceAccount stores a new service account.
func (s *Store) CreateServiceAccount(ctx context.Context, account access.ServiceAccount, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO service_accounts (id, team, name, facts) VALUES ($1, $2, $3, $4)`,
			account.ID, account.Team, account.Name, document{account})
		if isDuplicate(err) {
			return ErrServiceAccountName
		}
		return err
	}), "create service account %s", account.Address())
}

// ServiceAccount returns one service account of a team.
func (s *Store) ServiceAccount(ctx context.Context, team, name string) (access.ServiceAccount, error) {
	account, err := scanServiceAccount(s.read.QueryRowContext(ctx, selectServiceAccounts+` WHERE team = $1 AND name = $2`, team, name))
	return account, wrap(err, "read service account %s/%s", team, name)
}

// ServiceAccounts lists every service account, by team and name.
func (s *Store) ServiceAccounts(ctx context.Context) ([]access.ServiceAccount, error) {
	list, err := collect(ctx, s.read, scanServiceAccount, selectServiceAccounts+` ORDER BY team, name`)
	return list, wrap(err, "list service accounts")
}

// UpdateServiceAccount stores an account's description and rights.
func (s *Store) UpdateServiceAccount(ctx context.Context, account access.ServiceAccount, entry audit.Entry) error {
	err := s.changeOneRow(ctx, entry, `UPDATE service_accounts SET facts = $2 WHERE id = $1 RETURNING id`, account.ID, document{account})
	return wrap(err, "change service account %s", account.Address())
}

// SuspendServiceAccount stops an account's tokens. It returns ErrNotFound, and logs nothing, if the account is suspended already.
func (s *Store) SuspendServiceAccount(ctx context.Context, id string, entry audit.Entry) error {
	err := s.changeOneRow(ctx, entry, `UPDATE service_accounts SET suspended_at = $2 WHERE id = $1 AND suspended_at = 0 RETURNING id`,
		id, entry.Time.UnixMilli())
	return wrap(err, "suspend service account %s", id)
}

// ResumeServiceAccount ends a suspension. It returns ErrNotFound, and logs nothing, if there is none.
func (s *Store) ResumeServiceAccount(ctx context.Context, id string, entry audit.Entry) error {
	err := s.changeOneRow(ctx, entry, `UPDATE service_accounts SET suspended_at = 0 WHERE id = $1 AND suspended_at <> 0 RETURNING id`, id)
	return wrap(err, "resume service account %s", id)
}

// DeleteServiceAccount forgets an account and its tokens. Its requests and its entries in the audit log stay.
func (s *Store) DeleteServiceAccount(ctx context.Context, id string, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM service_tokens WHERE account_id = $1`, id); err != nil {
			return err
		}
		_, err := scanOne[string](tx.QueryRowContext(ctx, `DELETE FROM service_accounts WHERE id = $1 RETURNING id`, id))
		return err
	}), "delete service account %s", id)
}

// changeOneRow runs a statement that returns the ID of the row that it changes. The entry is logged only if there is such a row.
func (s *Store) changeOneRow(ctx context.Context, entry audit.Entry, statement string, args ...any) error {
	return s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := scanOne[string](tx.QueryRowContext(ctx, statement, args...))
		return err
	})
}
