// Package store keeps Sutler's workflow in SQLite or PostgreSQL, with one set of portable SQL. It is
// the one home of SQL, and of River, whose jobs are inserted in the transaction that makes them due.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // The "sqlite" driver.

	"github.com/sutler-portal/sutler/app/core/request"
)

// ErrNotFound means that no row matched.
var ErrNotFound = errors.New("not found")

type riverClient = river.Client[*sql.Tx]

// Store is safe for concurrent use.
type Store struct {
	// Observer may be set before the store is used.
	Observer Observer

	// On SQLite, write is a single connection, so a transaction must not call back into the Store.
	write *sql.DB
	read  readPool
	// River hears of new jobs through listeners on PostgreSQL, and through localListener on SQLite. The other is nil.
	// Behind a pooler in transaction mode both are nil, and River polls.
	listeners     *pgxpool.Pool
	localListener localListener
	// chores is nil unless RunJobs is at work.
	chores       atomic.Pointer[nodeChores]
	watchers     watchers
	requestCache *lru.Cache[string, *request.Request]
	driver       riverdriver.Driver[*sql.Tx]
	inserter     *riverClient
	now          func() time.Time
	log          *slog.Logger
	postgres     bool
	// schema is the version of the newest migration that this Sutler knows.
	schema int64
	// node is "" until Join.
	node string
	// mutexes holds a semaphore for the name of each mutex that this process has used.
	mutexes sync.Map
}

// IsPostgres reports whether location is a PostgreSQL URL.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open connects to location, a PostgreSQL URL or the absolute path of a SQLite file, and brings the
// schema up to date.
func Open(ctx context.Context, location string, now func() time.Time, log *slog.Logger) (*Store, error) {
	return open(ctx, location, now, log, migrateAlways)
}

// Attach is Open for a command that works beside a server, whose schema it must not change.
func Attach(ctx context.Context, location string, now func() time.Time, log *slog.Logger) (*Store, error) {
	return open(ctx, location, now, log, migrateNever)
}

// OpenEmpty is Open for a database that is about to be filled. It leaves one that has been used as it is.
func OpenEmpty(ctx context.Context, location string, now func() time.Time, log *slog.Logger) (*Store, error) {
	return open(ctx, location, now, log, migrateIfEmpty)
}

func open(ctx context.Context, location string, now func() time.Time, log *slog.Logger, mode migrationMode) (*Store, error) {
	s := &Store{now: now, log: log, postgres: IsPostgres(location)}
	s.watchers.of = map[request.ID]map[chan struct{}]bool{}
	s.requestCache, _ = lru.New[string, *request.Request](requestCacheSize) // It fails only for a size below 1.
	connect := s.connectSQLite
	if s.postgres {
		connect = s.connectPostgres
	}
	if err := connect(ctx, location); err != nil {
		return nil, fmt.Errorf("open the database: %w", explainPooler(err))
	}
	if err := s.prepare(ctx, mode); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the database: %w", explainPooler(err)), s.Close())
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context, mode migrationMode) (err error) {
	if err := s.migrate(ctx, mode); err != nil {
		return err
	}
	s.inserter, err = river.NewClient(s.driver, &river.Config{Logger: s.log, FetchCooldown: time.Millisecond})
	return err
}

func (s *Store) connectSQLite(_ context.Context, path string) (err error) {
	dsn := (&url.URL{Scheme: "file", Path: path}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
		"&_pragma=cache_size(-1000)" // In KiB. The driver takes twice that for each connection, and keeps it.
	s.write, err = sql.Open("sqlite", dsn+"&_txlock=immediate")
	if err != nil {
		return err
	}
	s.write.SetMaxOpenConns(1)
	s.localListener = make(localListener, 64)
	s.driver = driverWithListener{riversqlite.New(s.write), s.localListener}
	s.read.DB, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return err
	}
	s.read.SetMaxOpenConns(4)
	s.read.SetMaxIdleConns(4)
	s.read.statements, err = lru.New[string, *sql.Stmt](2 * maxStatements)
	return err
}

func (s *Store) connectPostgres(ctx context.Context, dsn string) error {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return err
	}
	pooled, err := detectPooling(ctx, config)
	if err != nil {
		return err
	}
	if pooled == byTransaction && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // It sends the same types, and leaves no statement on the server.
	}
	s.write = stdlib.OpenDB(*config)
	s.write.SetMaxOpenConns(16)
	s.write.SetMaxIdleConns(8)
	s.read.DB = s.write
	switch pooled {
	case byTransaction:
		s.driver = riverdatabasesql.New(s.write)
		return nil
	case bySession:
		s.write.SetConnMaxIdleTime(5 * time.Second) // An idle connection keeps one of the pooler's from the other nodes.
	}
	listening, err := pgxpool.ParseConfig(dsn)
	if err != nil {
		return err
	}
	parameters := listening.ConnConfig.RuntimeParams
	parameters["application_name"] = cmp.Or(parameters["application_name"], ListenerName)
	s.listeners, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), listening) // It connects only once jobs are run.
	if err != nil {
		return err
	}
	s.driver = riverdatabasesql.NewWithPgxListener(s.write, s.listeners)
	return nil
}

// Close closes the connections.
func (s *Store) Close() error {
	if s.listeners != nil {
		s.listeners.Close()
	}
	return errors.Join(s.read.Close(), s.write.Close())
}

// IsPostgres reports whether the database is PostgreSQL, so that other nodes may be using it.
func (s *Store) IsPostgres() bool { return s.postgres }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.write.PingContext(ctx) }
