// Package store keeps Sutler's workflow in SQLite or PostgreSQL, with one set of portable SQL. It is
// the one home of SQL, and of River, whose jobs are inserted in the transaction that makes them due.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // The "pgx" driver.
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // The "sqlite" driver.

	"github.com/sutler-portal/sutler/migrations"
)

// ErrNotFound means that no row matched.
var ErrNotFound = errors.New("not found")

// Store is safe for concurrent use.
type Store struct {
	// On SQLite, write is a single connection, so a transaction must not call back into the Store.
	write, read *sql.DB
	driver      riverdriver.Driver[*sql.Tx]
	inserter    *river.Client[*sql.Tx]
	now         func() time.Time
	log         *slog.Logger
}

// IsPostgres reports whether location is a PostgreSQL URL.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open connects to location, a PostgreSQL URL or the absolute path of a SQLite file, and brings the
// schema up to date.
func Open(ctx context.Context, location string, now func() time.Time, log *slog.Logger) (*Store, error) {
	s := &Store{now: now, log: log}
	dialect, connect := goose.DialectSQLite3, s.connectSQLite
	if IsPostgres(location) {
		dialect, connect = goose.DialectPostgres, s.connectPostgres
	}
	if err := connect(location); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	err := s.migrate(ctx, dialect)
	if err == nil {
		s.inserter, err = river.NewClient(s.driver, &river.Config{Logger: log})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the database: %w", err), s.Close())
	}
	return s, nil
}

func (s *Store) connectSQLite(path string) (err error) {
	dsn := (&url.URL{Scheme: "file", Path: path}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"
	if s.write, err = sql.Open("sqlite", dsn+"&_txlock=immediate"); err != nil {
		return err
	}
	s.write.SetMaxOpenConns(1)
	s.driver = riversqlite.New(s.write)
	if s.read, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	s.read.SetMaxOpenConns(4)
	s.read.SetMaxIdleConns(4)
	return nil
}

func (s *Store) connectPostgres(dsn string) (err error) {
	if s.write, err = sql.Open("pgx", dsn); err != nil {
		return err
	}
	s.write.SetMaxOpenConns(16)
	s.write.SetMaxIdleConns(8)
	s.read, s.driver = s.write, riverdatabasesql.New(s.write)
	return nil
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect) error {
	foreign, err := fs.Glob(migrations.FS, map[goose.Dialect]string{goose.DialectSQLite3: "*.postgres.sql", goose.DialectPostgres: "*.sqlite.sql"}[dialect])
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.write, migrations.FS, goose.WithExcludeNames(foreign))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("its schema is version %d, and this Sutler knows only %d; run a newer Sutler", current, known)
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

// Close closes the connections.
func (s *Store) Close() error { return errors.Join(s.read.Close(), s.write.Close()) }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.write.PingContext(ctx) }

// SetSetting replaces what is stored under name.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	_, err := s.write.ExecContext(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
	return wrap(err, "save setting %s", name)
}

// Setting stores value under name unless one is there, and returns the one that holds.
func (s *Store) Setting(ctx context.Context, name, value string) (string, error) {
	err := s.write.QueryRowContext(ctx, `
		INSERT INTO settings (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING value`, name, value).Scan(&value)
	return value, wrap(err, "read setting %s", name)
}
