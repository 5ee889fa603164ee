package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// pooling is how a connection pooler such as PgBouncer shares PostgreSQL's connections among its clients.
type pooling int

const (
	notPooled pooling = iota
	// bySession gives a client one of PostgreSQL's connections for as long as it stays connected.
	bySession
	// byTransaction gives it one for each transaction. Named prepared statements and LISTEN stay behind on that connection.
	byTransaction
)

// poolerPatience is how long a pooler gets to find a free connection at the start.
const poolerPatience = 30 * time.Second

// detectPooling finds out what stands between Sutler and PostgreSQL, and whether Sutler can work through that.
//
// PostgreSQL tells a new client which process serves it. A pooler makes that number up, which gives it away.
func detectPooling(ctx context.Context, config *pgx.ConnConfig) (pooling, error) {
	first, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return notPooled, err
	}
	defer func() { _ = first.Close(ctx) }()
	waiting, giveUp := context.WithTimeoutCause(ctx, poolerPatience, errPoolerIsSilent)
	defer giveUp()
	how, err := poolingOf(waiting, first)
	if err != nil && waiting.Err() != nil {
		return notPooled, context.Cause(waiting)
	}
	return how, err
}

func poolingOf(ctx context.Context, first *pgx.Conn) (pooling, error) {
	process, err := serverProcess(ctx, first)
	if err != nil || process == first.PgConn().PID() {
		return notPooled, err
	}
	second, err := pgx.ConnectConfig(ctx, first.Config())
	if err != nil {
		return notPooled, err
	}
	defer func() { _ = second.Close(ctx) }()
	// A pooler that is free to do so moves the first client while the second occupies a connection. Under load it may happen to
	// choose the same connection again, so there are several tries.
	const tries = 5
	for range tries {
		moved, err := movesAside(ctx, first, second, process)
		if err != nil || moved {
			return byTransaction, err
		}
	}
	return bySession, nil
}

// movesAside reports whether first leaves its process, before or while second is in a transaction. As a migration does, it needs
// two of the pooler's connections at once.
func movesAside(ctx context.Context, first, second *pgx.Conn, process uint32) (bool, error) {
	before, err := serverProcess(ctx, first)
	if err != nil {
		return false, err
	}
	tx, err := second.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	during, err := serverProcess(ctx, first)
	return before != process || during != process, err
}

func serverProcess(ctx context.Context, conn *pgx.Conn) (uint32, error) {
	var process uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&process)
	return process, err
}

const largerPool = "Check that PgBouncer reaches PostgreSQL, and raise its default_pool_size as docs/deploying.md says"

var errPoolerIsSilent = errors.New("the database accepted the connection, but did not answer a query within " + poolerPatience.String() +
	". A pooler does that when it has no free connection. " + largerPool)

// explainPooler adds the fix to a refusal of PgBouncer's. All of those have the same SQLSTATE, so only their words tell them apart.
func explainPooler(err error) error {
	for words, fix := range map[string]string{
		"statement pooling mode": "Sutler needs transactions. Set PgBouncer's pool_mode to transaction or session",
		"unsupported startup parameter": "PgBouncer does not pass that parameter on. Remove it from SUTLER_DATABASE_URL or PGOPTIONS, " +
			"and set it in PostgreSQL with ALTER ROLE ... SET",
		"query_wait_timeout": "PgBouncer had no free connection. " + largerPool,
		"max_client_conn":    "Raise PgBouncer's max_client_conn as docs/deploying.md says",
	} {
		if strings.Contains(err.Error(), words) {
			return fmt.Errorf("%w. %s", err, fix)
		}
	}
	return err
}

// ListenerName is what pg_stat_activity calls the connection that waits for new jobs, unless the database's URL names the application.
const ListenerName = "sutler listener"
