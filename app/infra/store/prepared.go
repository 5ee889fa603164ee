package store

import (
	"context"
	"database/sql"

	lru "github.com/hashicorp/golang-lru/v2"
)

// readPool is the connections for reading. On SQLite it keeps its queries prepared, since most take longer to parse than to run.
type readPool struct {
	*sql.DB
	// statements is nil on PostgreSQL. None is ever evicted, since another goroutine may be about to use it.
	statements *lru.Cache[string, *sql.Stmt]
}

const maxStatements = 400

// prepared returns the query's statement, or nil if the query is to be run as it is.
func (p readPool) prepared(ctx context.Context, query string) *sql.Stmt {
	if p.statements == nil {
		return nil
	}
	if stmt, found := p.statements.Peek(query); found || p.statements.Len() >= maxStatements {
		return stmt
	}
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	if first, found, _ := p.statements.PeekOrAdd(query, stmt); found {
		_ = stmt.Close()
		return first
	}
	return stmt
}

func (p readPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if stmt := p.prepared(ctx, query); stmt != nil {
		return stmt.QueryContext(ctx, args...)
	}
	return p.DB.QueryContext(ctx, query, args...)
}

func (p readPool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if stmt := p.prepared(ctx, query); stmt != nil {
		return stmt.QueryRowContext(ctx, args...)
	}
	return p.DB.QueryRowContext(ctx, query, args...)
}
