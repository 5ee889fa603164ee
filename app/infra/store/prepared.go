package store

import (
	"context"
	"database/sql"

	lru "github.com/hashicorp/golang-lru/v2"
)

// pool keeps its queries prepared where the driver does not. SQLite takes longer to parse most of them than to run them.
type pool struct {
	*sql.DB
	// statements is nil on PostgreSQL. None is ever evicted, since another goroutine may be about to use it.
	statements *lru.Cache[string, *sql.Stmt]
}

const maxStatements = 400

// prepared is nil for a query that is to be run as it is.
func (p pool) prepared(ctx context.Context, query string) *sql.Stmt {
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

func (p pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if stmt := p.prepared(ctx, query); stmt != nil {
		return stmt.QueryContext(ctx, args...)
	}
	return p.DB.QueryContext(ctx, query, args...)
}

func (p pool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if stmt := p.prepared(ctx, query); stmt != nil {
		return stmt.QueryRowContext(ctx, args...)
	}
	return p.DB.QueryRowContext(ctx, query, args...)
}
