// Package migrations holds the database schema, as goose migrations in SQL that runs on both SQLite
// and PostgreSQL. Where that cannot be, there is a .sqlite.sql and a .postgres.sql file of one number.
// A released migration is never edited.
package migrations

import "embed"

// FS holds the migrations.
//
//go:embed *.sql
var FS embed.FS
