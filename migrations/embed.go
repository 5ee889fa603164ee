// Package migrations holds the database schema, as goose migrations in SQL that runs on both SQLite
// and PostgreSQL. A released migration is never edited.
package migrations

import "embed"

// FS holds the migrations.
//
//go:embed *.sql
var FS embed.FS
