//go:build lab

package e2e

import (
	"fmt"
	"log/slog"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestPgBouncerCarriesARequestABackupAndARestore(t *testing.T) {
	t.Parallel()
	for mode, listeners := range map[string]int{"transaction": 0, "session": 1} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			database := storetest.On(t, lab(t, "POSTGRES"))
			s := NewNotes(t, nil)
			s.Env = append(s.Env, "SUTLER_DATABASE_URL="+storetest.BehindPgBouncer(t, database, "pool_mode = "+mode))
			s.Start()
			r := s.Land(s.InReview(Note, `{"text": "Größe 값"}`), "done")

			direct, err := pgx.Connect(t.Context(), database)
			Must(t, err)
			defer func() { _ = direct.Close(t.Context()) }()
			var listening int
			const query = `SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1`
			Must(t, direct.QueryRow(t.Context(), query, store.ListenerName).Scan(&listening))
			Equal(t, "connections that wait for jobs", min(listening, 1), listeners)

			mustRun(s, "backup", "pooled.zip")
			s.Stop(syscall.SIGTERM)
			Absent(t, s.Read("server.log"), "SQLSTATE")
			next := successor(s, storetest.BehindPgBouncer(t, storetest.On(t, lab(t, "POSTGRES")), "pool_mode = "+mode))
			mustRun(next, "restore", "pooled.zip")
			next.Start().Await(r, "done")
		})
	}
}

func TestPgBouncerSettingsThatCannotWorkAreRefusedWithTheFix(t *testing.T) {
	t.Parallel()
	database := storetest.On(t, lab(t, "POSTGRES"))
	for _, c := range []struct{ settings, parameters, want string }{
		{"pool_mode = statement", "", "Set PgBouncer's pool_mode to transaction or session"},
		{"pool_mode = transaction", "&search_path=sutler", "ALTER ROLE"},
		{"pool_mode = transaction\ndefault_pool_size = 1\nquery_wait_timeout = 0.3", "", "raise its default_pool_size"},
		{"max_client_conn = 1", "", "Raise PgBouncer's max_client_conn"},
	} {
		_, err := store.Open(t.Context(), storetest.BehindPgBouncer(t, database, c.settings)+c.parameters, time.Now, slog.New(slog.DiscardHandler))
		Contains(t, fmt.Sprint(err), c.want)
	}
}
