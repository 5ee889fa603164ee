package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// FieldSecret is a secret that a requester has given for a field, encrypted.
type FieldSecret struct {
	ID, Field string
	Sealed    []byte
}

// SecretOutput is the value of a secret output, encrypted.
type SecretOutput struct {
	Name   string
	Sealed []byte
}

// SaveFieldSecrets stores secrets for a request that is about to be stored. If that fails, RemoveUnusedSecrets finds them.
func (s *Store) SaveFieldSecrets(ctx context.Context, root request.RootID, secrets []FieldSecret) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		for _, secret := range secrets {
			_, err := tx.ExecContext(ctx, `INSERT INTO field_secrets (root_id, id, field, sealed, created_at) VALUES ($1, $2, $3, $4, $5)`,
				root, secret.ID, secret.Field, secret.Sealed, s.now().UnixMilli())
			if err != nil {
				return err
			}
		}
		return nil
	}), "store the secrets of %s", root)
}

// FieldSecrets lists all that are stored for a root.
func (s *Store) FieldSecrets(ctx context.Context, root request.RootID) ([]FieldSecret, error) {
	list, err := collect(ctx, s.read, func(row scanner) (secret FieldSecret, err error) {
		err = row.Scan(&secret.ID, &secret.Field, &secret.Sealed)
		return secret, err
	}, `SELECT id, field, sealed FROM field_secrets WHERE root_id = $1 ORDER BY created_at, id`, root)
	return list, wrap(err, "read the secrets of %s", root)
}

// SecretOutputs lists those of a root's last apply, by name.
func (s *Store) SecretOutputs(ctx context.Context, root request.RootID) ([]SecretOutput, error) {
	list, err := collect(ctx, s.read, func(row scanner) (output SecretOutput, err error) {
		err = row.Scan(&output.Name, &output.Sealed)
		return output, err
	}, `SELECT name, sealed FROM secret_outputs WHERE root_id = $1 ORDER BY name`, root)
	return list, wrap(err, "read the secret outputs of %s", root)
}

// AppliedSecrets is the Effect that goes with a Publication. It replaces the root's secret outputs, and notes which given secrets are
// in use. A resource that has gone keeps none of either.
type AppliedSecrets struct {
	// File is the var file that was applied. It is absent if the resource has gone.
	File    request.Content
	Outputs []SecretOutput
}

func (a AppliedSecrets) write(ctx context.Context, w *requestWrite) error {
	tx, root := w.tx, w.request.Root
	if w.request.Slot.Traits().SharesRoot {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM secret_outputs WHERE root_id = $1`, root); err != nil {
		return err
	}
	if !a.File.Present {
		_, err := tx.ExecContext(ctx, `DELETE FROM field_secrets WHERE root_id = $1`, root)
		return err
	}
	for _, output := range a.Outputs {
		_, err := tx.ExecContext(ctx, `INSERT INTO secret_outputs (root_id, name, sealed) VALUES ($1, $2, $3)`, root, output.Name, output.Sealed)
		if err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, `UPDATE field_secrets SET applied = 0 WHERE root_id = $1`, root); err != nil {
		return err
	}
	for _, id := range a.File.Notes(request.SecretNote) {
		if _, err := tx.ExecContext(ctx, `UPDATE field_secrets SET applied = 1 WHERE root_id = $1 AND id = $2`, root, id); err != nil {
			return err
		}
	}
	return nil
}

// RemoveUnusedSecrets removes the secrets that were given before then, and that neither a resource nor an open request can need.
func (s *Store) RemoveUnusedSecrets(ctx context.Context, before time.Time) error {
	_, err := s.write.ExecContext(ctx, `
		DELETE FROM field_secrets WHERE applied = 0 AND created_at < $1
			AND NOT EXISTS (SELECT 1 FROM requests WHERE requests.root_id = field_secrets.root_id AND is_open = 1)`, before.UnixMilli())
	return wrap(err, "remove unused secrets")
}
