package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/keys"
)

// sealedColumn is one that holds what a key has encrypted. The queries take the two parts of a row's name.
type sealedColumn struct {
	list, read, write string
	owner             func(a, b string) string
}

var sealedColumns = []sealedColumn{{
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
	list:  `SELECT DISTINCT request_id, request_id FROM request_secrets`,
	read:  `SELECT sealed FROM request_secrets WHERE request_id = $1 AND request_id = $2`,
	write: `UPDATE request_secrets SET sealed = $4 WHERE request_id = $1 AND request_id = $2 AND sealed = $3`,
	owner: func(id, _ string) string { return keys.SecretsOf(id) },
}}

// Reseal encrypts everything with another key and stores settings, all or nothing. It counts the values.
func (s *Store) Reseal(ctx context.Context, from, to *keys.Ring, settings map[string]string, entry audit.Entry) (n int, err error) {
	err = s.audited(ctx, entry, func(tx *sql.Tx) error {
		for _, column := range sealedColumns {
			done, err := column.reseal(ctx, tx, from, to)
			if n += done; err != nil {
				return err
			}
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

func (c sealedColumn) reseal(ctx context.Context, tx *sql.Tx, from, to *keys.Ring) (n int, err error) {
	names, err := collect(ctx, tx, func(row scanner) (name [2]string, err error) {
		err = row.Scan(&name[0], &name[1])
		return name, err
	}, c.list)
	for _, name := range names {
		owner := c.owner(name[0], name[1])
		values, err := collect(ctx, tx, scanOne[[]byte], c.read, name[0], name[1])
		for i := 0; i < len(values) && err == nil; i, n = i+1, n+1 {
			var plain []byte
			if plain, err = from.Decrypt(owner, values[i]); err == nil {
				_, err = tx.ExecContext(ctx, c.write, name[0], name[1], values[i], to.Encrypt(owner, plain))
			}
		}
		if err != nil {
			return n, wrap(err, "%s", owner)
		}
	}
	return n, err
}

// Compact rewrites the files that may still hold, in their free pages, what a former key opens.
func (s *Store) Compact(ctx context.Context) error {
	if s.postgres {
		_, err := s.write.ExecContext(ctx, `VACUUM FULL state_versions, users, request_secrets`)
		return wrap(err, "compact the database")
	}
	_, err := s.write.ExecContext(ctx, `VACUUM`)
	_, walErr := s.write.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return wrap(errors.Join(err, walErr), "compact the database")
}
