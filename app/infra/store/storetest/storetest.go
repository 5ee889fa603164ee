// Package storetest gives tests a real, empty database.
package storetest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sutler-portal/sutler/app/infra/store"
)

// Location returns a new database: on the PostgreSQL server that SUTLER_TEST_POSTGRES names, and
// otherwise in a SQLite file.
func Location(t testing.TB) string {
	t.Helper()
	server := os.Getenv("SUTLER_TEST_POSTGRES")
	if server == "" {
		return filepath.Join(t.TempDir(), "sutler.db")
	}
	return On(t, server)
}

// On returns a new database on that PostgreSQL server.
func On(t testing.TB, server string) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	administer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	location, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	location.Path = "/" + name
	return location.String()
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}

// Open returns a store on a new database, which is closed when the test ends.
func Open(t testing.TB, now func() time.Time) *store.Store {
	t.Helper()
	location := Location(t)
	if !store.IsPostgres(location) {
		WriteMigrated(t, location)
	}
	s, err := store.Open(t.Context(), location, now, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// WriteMigrated writes a SQLite file that has the schema and no data. Copying one is much quicker than migrating one.
func WriteMigrated(t testing.TB, file string) {
	t.Helper()
	content, err := migrated()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "sutler-template-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "sutler.db")
	s, err := store.Open(context.Background(), file, time.Now, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	if err := s.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
})
