package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sutler-portal/sutler/migrations"
)

// ErrNewer means that a later Sutler has migrated the database.
var ErrNewer = errors.New("run a newer Sutler")

func errNewer(current, known int64) error {
	return fmt.Errorf("its schema is version %d, and this Sutler knows only %d; %w", current, known, ErrNewer)
}

// migrationLock is "sutler" in ASCII, as a PostgreSQL advisory lock.
const migrationLock = 0x7375746c6572

// migrationMode says when the schema may be brought up to date.
type migrationMode int

const (
	migrateAlways migrationMode = iota
	migrateNever
	migrateIfEmpty
)

// migrate checks the schema's version and, as far as mode allows, applies Sutler's migrations and River's.
func (s *Store) migrate(ctx context.Context, mode migrationMode) error {
	if s.postgres {
		// Replicas may start together. The lock ends with this transaction, which does nothing else.
		lock, err := s.write.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Rollback() }()
		if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
	}
	provider, err := s.migrationProvider()
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	s.schema = known
	if err := s.checkSchema(ctx, mode, current); err != nil {
		return err
	}
	if mode == migrateNever {
		return nil
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	if err := s.backfillSearch(ctx); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// migrationProvider leaves out the migrations that are written for the other database.
func (s *Store) migrationProvider() (*goose.Provider, error) {
	dialect, foreign := goose.DialectSQLite3, "*.postgres.sql"
	if s.postgres {
		dialect, foreign = goose.DialectPostgres, "*.sqlite.sql"
	}
	excluded, err := fs.Glob(migrations.FS, foreign)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, s.write, migrations.FS, goose.WithExcludeNames(excluded))
}

// checkSchema says why a database whose schema is at the version current cannot be opened in that mode.
func (s *Store) checkSchema(ctx context.Context, mode migrationMode, current int64) error {
	if current > s.schema {
		return errNewer(current, s.schema)
	}
	if mode == migrateNever && current < s.schema {
		return fmt.Errorf("its schema is version %d, and this Sutler needs %d. "+
			"Only the server upgrades it; until then, use the Sutler that the server runs", current, s.schema)
	}
	if mode == migrateIfEmpty && current > 0 {
		used, err := exists(ctx, s.read, `SELECT 1 FROM settings LIMIT 1`)
		if err != nil {
			return err
		}
		if used {
			return ErrNotEmpty
		}
	}
	return nil
}
