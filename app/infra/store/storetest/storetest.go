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
	s, err := store.Open(t.Context(), Location(t), now, slog.New(slog.DiscardHandler))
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
