package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/keys"
)

// encryptedColumn is a column whose values are encrypted with the server's key. Two texts name a row: list returns them, and read,
// write and owner take them. owner returns what the encryption binds the row's values to.
type encryptedColumn struct {
	list, read, write string
	owner             func(a, b string) string
}

var encryptedColumns = []encryptedColumn{{
	list:  `SELECT root_id, CAST(version AS TEXT) FROM state_versions`,
	read:  `SELECT sealed FROM state_versions WHERE root_id = $1 AND CAST(version AS TEXT) = $2`,
	write: `UPDATE state_versions SET sealed = $4 WHERE root_id = $1 AND CAST(version AS TEXT) = $2 AND sealed = $3`,
	owner: func(root, _ string) string { return root },
}, {
	list:  `SELECT issuer, subject FROM users WHERE refresh IS NOT NULL`,
	read:  `SELECT refresh FROM users WHERE issuer = $1 AND subject = $2`,
	write: `UPDATE users SET refresh = $4 WHERE issuer = $1 AND subject = $2 AND refresh = $3`,
	owner: keys.RefreshTokenOf,
}, {
	list:  `SELECT hash, user_id FROM sessions WHERE details IS NOT NULL`,
	read:  `SELECT details FROM sessions WHERE hash = $1 AND user_id = $2`,
	write: `UPDATE sessions SET details = $4 WHERE hash = $1 AND user_id = $2 AND details = $3`,
	owner: keys.SessionDetailsOf,
}, {
	list:  `SELECT DISTINCT request_id, request_id FROM request_secrets`,
	read:  `SELECT sealed FROM request_secrets WHERE request_id = $1 AND request_id = $2`,
	write: `UPDATE request_secrets SET sealed = $4 WHERE request_id = $1 AND request_id = $2 AND sealed = $3`,
	owner: func(id, _ string) string { return keys.SecretsOf(id) },
}, {
	list:  `SELECT root_id, id FROM field_secrets`,
	read:  `SELECT sealed FROM field_secrets WHERE root_id = $1 AND id = $2`,
	write: `UPDATE field_secrets SET sealed = $4 WHERE root_id = $1 AND id = $2 AND sealed = $3`,
	owner: keys.FieldSecretOf,
}, {
	list:  `SELECT root_id, name FROM secret_outputs`,
	read:  `SELECT sealed FROM secret_outputs WHERE root_id = $1 AND name = $2`,
	write: `UPDATE secret_outputs SET sealed = $4 WHERE root_id = $1 AND name = $2 AND sealed = $3`,
	owner: keys.SecretOutputOf,
}}

// Reencrypt encrypts every encrypted value with another key and stores settings, all or nothing. It returns the number of values.
func (s *Store) Reencrypt(ctx context.Context, from, to *keys.Ring, settings map[string]string, entry audit.Entry) (n int, err error) {
	err = s.audited(ctx, entry, func(tx *sql.Tx) error {
		for _, column := range encryptedColumns {
			done, err := column.reencrypt(ctx, tx, from, to)
			if err != nil {
				return err
			}
			n += done
		}
		for name, value := range settings {
			if _, err := tx.ExecContext(ctx, setSetting, name, value); err != nil {
				return err
			}
		}
		return nil
	})
	return n, wrap(err, "encrypt with the new key")
}

func (c encryptedColumn) reencrypt(ctx context.Context, tx *sql.Tx, from, to *keys.Ring) (int, error) {
	names, err := collect(ctx, tx, func(row scanner) (name [2]string, err error) {
		err = row.Scan(&name[0], &name[1])
		return name, err
	}, c.list)
	if err != nil {
		return 0, err
	}
	total := 0
	for _, name := range names {
		n, err := c.reencryptRows(ctx, tx, name[0], name[1], from, to)
		if err != nil {
			return 0, wrap(err, "%s", c.owner(name[0], name[1]))
		}
		total += n
	}
	return total, nil
}

// reencryptRows does the rows that a and b name. A request may have several rows of secrets.
func (c encryptedColumn) reencryptRows(ctx context.Context, tx *sql.Tx, a, b string, from, to *keys.Ring) (int, error) {
	values, err := collect(ctx, tx, scanOne[[]byte], c.read, a, b)
	if err != nil {
		return 0, err
	}
	owner := c.owner(a, b)
	for _, value := range values {
		plain, err := from.Decrypt(owner, value)
		if err != nil {
			return 0, err
		}
		if _, err := tx.ExecContext(ctx, c.write, a, b, value, to.Encrypt(owner, plain)); err != nil {
			return 0, err
		}
	}
	return len(values), nil
}

// Compact rewrites the database's files, whose free pages may still hold values that a former key can decrypt.
func (s *Store) Compact(ctx context.Context) error {
	if s.postgres {
		_, err := s.write.ExecContext(ctx, `VACUUM FULL state_versions, users, sessions, request_secrets, field_secrets, secret_outputs`)
		return wrap(err, "compact the database")
	}
	_, err := s.write.ExecContext(ctx, `VACUUM`)
	_, walErr := s.write.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return wrap(errors.Join(err, walErr), "compact the database")
}
