package store_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

func TestTheDatabaseItselfRefusesToChangeTheAuditLog(t *testing.T) {
	location, driver, statements := storetest.Location(t), "sqlite", []string{`UPDATE audit_log SET result = 'refused'`, `DELETE FROM audit_log`}
	if store.IsPostgres(location) {
		driver, statements = "pgx", append(statements, `TRUNCATE audit_log`)
	}
	s, err := store.Open(t.Context(), location, time.Now, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	db, err := sql.Open(driver, location)
	if err == nil {
		err = s.Audit(t.Context(), audit.Entry{Action: audit.Approve, Result: audit.OK})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); !strings.Contains(fmt.Sprint(err), "append-only") {
			t.Errorf("%s gives %v", statement, err)
		}
	}
}

func TestEachFilterOfTheAuditLog(t *testing.T) {
	f := open(t)
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	for _, e := range []audit.Entry{
		{Time: day(1), Actor: "JOSÉ", Action: audit.Submit, Result: audit.OK, Team: "alpha", Resource: "dev/alpha/dns/a", Request: "req-1"},
		{Time: day(2), ActorEmail: "a_b@example.com", Action: audit.Approve, Result: audit.Refused, Team: "alpha", Seal: "ab.cd.ef"},
		{Time: day(3), Actor: "axb 100%", Action: audit.Approve, Result: audit.OK, Team: "beta", Detail: "nul \x00"},
	} {
		f.want(f.Audit(f.ctx, e), nil)
	}
	for _, tt := range []struct {
		filter audit.Filter
		span   store.AuditRange
		want   string
	}{
		{want: "321"},
		{span: store.AuditRange{After: 3}, want: "21"},
		{span: store.AuditRange{After: 1, OldestFirst: true}, want: "23"},
		{filter: audit.Filter{Actor: "josé"}, want: "1"},
		{filter: audit.Filter{Actor: "a_b"}, want: "2"},
		{filter: audit.Filter{Actor: "%"}, want: "3"},
		{filter: audit.Filter{Actor: "!' or ''='"}, want: ""},
		{filter: audit.Filter{Target: "alpha/dns"}, want: "1"},
		{filter: audit.Filter{Target: "ab.cd"}, want: "2"},
		{filter: audit.Filter{Team: "alpha", Action: audit.Approve}, want: "2"},
		{filter: audit.Filter{Result: audit.OK}, want: "31"},
		{filter: audit.Filter{From: day(2), To: day(2)}, want: "2"},
	} {
		tt.span.Limit = 9
		list, err := f.AuditLog(f.ctx, tt.filter, tt.span)
		got := ""
		for _, e := range list {
			got += fmt.Sprint(e.ID)
		}
		if err != nil || got != tt.want {
			t.Errorf("%+v gives %q, %v", tt, got, err)
		}
	}
}
