package store

import (
	"cmp"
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

// migrating says when the schema may be brought up to date.
type migrating int

const (
	always migrating = iota
	never
	onlyEmpty
)

func (s *Store) migrate(ctx context.Context, when migrating) (err error) {
	dialect, foreign := goose.DialectSQLite3, "*.postgres.sql"
	if s.postgres {
		dialect, foreign = goose.DialectPostgres, "*.sqlite.sql"
		// Replicas may start together. The lock ends with this transaction, which does nothing else.
		turn, err := s.write.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = turn.Rollback() }()
		if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
	}
	excluded, err := fs.Glob(migrations.FS, foreign)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.write, migrations.FS, goose.WithExcludeNames(excluded))
	if err != nil {
		return err
	}
	var current int64
	switch current, s.schema, err = provider.GetVersions(ctx); {
	case err != nil:
		return err
	case current > s.schema:
		return errNewer(current, s.schema)
	case when == never && current < s.schema:
		return fmt.Errorf("its schema is version %d, and this Sutler needs %d. Only the server upgrades it; until then, use the Sutler that the server runs", current, s.schema)
	case when == never:
		return nil
	case when == onlyEmpty && current > 0:
		if used, err := collect(ctx, s.read, scanOne[int], `SELECT 1 FROM settings LIMIT 1`); err != nil || len(used) > 0 {
			return cmp.Or(err, ErrNotEmpty)
		}
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}
