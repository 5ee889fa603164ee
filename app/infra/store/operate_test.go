package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

var quiet = slog.New(slog.DiscardHandler)

// behind opens a store, and the database behind it.
func behind(t *testing.T) (*fixture, *sql.DB, string) {
	t.Helper()
	t.Parallel()
	f, location, driver := &fixture{t: t, ctx: t.Context()}, storetest.Location(t), "sqlite"
	if store.IsPostgres(location) {
		driver = "pgx"
	}
	db, dbErr := sql.Open(driver, location)
	s, err := store.Open(f.ctx, location, f.now, quiet)
	f.Store = s
	f.want(errors.Join(err, dbErr), nil)
	t.Cleanup(func() { f.want(errors.Join(db.Close(), s.Close()), nil) })
	return f, db, location
}

func TestANewerSchemaIsRefusedAndStopsANodeThatRuns(t *testing.T) {
	f, db, location := behind(t)
	node := store.Node{ID: "a", Boot: "1"}
	f.want(errors.Join(f.Join(f.ctx, node), f.NodeHeartbeat(f.ctx, node)), nil)
	f.want(f.NodeHeartbeat(f.ctx, store.Node{ID: "a", Boot: "0"}), store.ErrReplaced)
	_, err := db.ExecContext(f.ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	f.want(err, nil)
	f.want(f.NodeHeartbeat(f.ctx, node), store.ErrNewer)
	_, err = store.Open(f.ctx, location, f.now, quiet)
	f.want(err, store.ErrNewer)

	_, err = db.ExecContext(f.ctx, `DELETE FROM goose_db_version WHERE version_id > 6`)
	f.want(err, nil)
	if _, err = store.Attach(f.ctx, location, f.now, quiet); !strings.Contains(fmt.Sprint(err), "Only the server upgrades it") {
		t.Errorf("a command on an older schema: %v", err)
	}
}

// A new table has to be put on one list or the other, and a new encrypted column into the rotation.
func TestEveryTableIsBackedUpOrKnownToBeLeftOut(t *testing.T) {
	f, db, _ := behind(t)
	query := `SELECT m.name, c.name, c.type FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'`
	if f.IsPostgres() {
		query = `SELECT table_name, column_name, upper(data_type) FROM information_schema.columns WHERE table_schema = 'public'`
	}
	rows, err := db.QueryContext(f.ctx, query)
	f.want(err, nil)
	defer func() { f.want(errors.Join(rows.Err(), rows.Close()), nil) }()
	var left, sealed []string
	for rows.Next() {
		var table, column, kind string
		f.want(rows.Scan(&table, &column, &kind), nil)
		switch {
		case strings.HasPrefix(table, "river_"), strings.HasPrefix(table, "sqlite_"):
		case !slices.Contains(store.BackedUpTables, table):
			left = append(left, table)
		case kind == "BYTEA":
			sealed = append(sealed, table+"."+column)
		}
	}
	got := fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(left))), slices.Sorted(slices.Values(sealed)))
	if want := "[goose_db_version mutexes nodes recent_posts sessions sign_in_links] [field_secrets.sealed request_secrets.sealed secret_outputs.sealed state_versions.sealed users.refresh]"; got != want {
		t.Errorf("left out, and encrypted: %s, want %s", got, want)
	}
}

func TestOnlyOneAtATimeHasATurnEvenAcrossNodes(t *testing.T) {
	f, _, location := behind(t)
	stores := []*store.Store{f.Store, f.Store}
	if f.IsPostgres() {
		other, err := store.Open(f.ctx, location, f.now, quiet)
		f.want(err, nil)
		defer func() { f.want(other.Close(), nil) }()
		stores[1] = other
	}
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			s := stores[i%2]
			if err := s.WithMutex(f.ctx, "count", func(ctx context.Context) error {
				marks, err := s.ReadSetting(ctx, "marks")
				time.Sleep(5 * time.Millisecond)
				return errors.Join(err, s.SetSetting(ctx, "marks", marks+"|"))
			}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if marks, err := f.ReadSetting(f.ctx, "marks"); marks != "||||||||" {
		t.Errorf("eight turns left %q (%v)", marks, err)
	}
}

func TestLogsGoOnlyLongAfterTheirRequestHasClosed(t *testing.T) {
	f := open(t)
	closeAt := func(id string) {
		_, err := f.Update(f.ctx, request.ID(id), func(r *request.Request) error { return r.Rework().Cancel(request.Act{At: f.now()}, "") })
		f.want(err, nil)
	}
	for _, id := range []string{"old", "recent", "open"} {
		run := request.RunID(id)
		f.startRun(f.claimed(f.draft(id, id)), run, store.PlanRun)
		f.want(f.AppendLog(f.ctx, run, []store.Line{{Text: "first"}, {Number: 1, Text: "second"}}), nil)
	}
	closeAt("old")
	f.pass(48 * time.Hour)
	closeAt("recent")
	for _, want := range []bool{true, false} {
		if found, err := f.RemoveLogs(f.ctx, f.now().Add(-24*time.Hour), "gone"); found != want || err != nil {
			t.Errorf("found %v, want %v (%v)", found, want, err)
		}
	}
	for run, want := range map[request.RunID]string{"old": "[{0 gone false}]", "recent": "[{0 first false} {1 second false}]", "open": "[{0 first false} {1 second false}]"} {
		if lines, err := f.Log(f.ctx, run, 0, true); fmt.Sprint(lines) != want {
			t.Errorf("the log of %s is %v (%v)", run, lines, err)
		}
	}
}
