package store_test

import (
	"database/sql"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

// storeSearchables stores a request whose ticket and values were amended, a resource, and a freeze.
func storeSearchables(t *testing.T, s *store.Store) {
	t.Helper()
	act := request.Act{By: request.Person{ID: "user-1", Name: "Team Alpha Engineer"}, At: time.Now()}
	draft := request.Draft{
		Action:   request.Create,
		Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "bucket", Name: "one"},
		Ticket:   "OPS-1",
		Names:    []request.UniqueName{{Scope: "bucket", Name: "acme-alpha-one"}},
		Edit:     request.Edit{After: request.Holding(`description = "first words"`)},
	}
	values := "# remark\ndescription = \"Größe der Modelle\"\ntags = { owner = [\"nested\"] }\nunset = null\n"
	resource := request.Resource{ID: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "dns", Name: "bucket"}, Applied: values}
	for _, step := range []func() error{
		func() error { return s.Create(t.Context(), request.New("req-1", draft, act), store.Idempotency{}) },
		func() error {
			draft.Ticket, draft.Edit.After = "OPS-2", request.Holding(values)
			_, err := s.Update(t.Context(), "req-1", func(r *request.Request) error { return r.Rework().Amend(act, draft) })
			return err
		},
		func() error {
			return s.AssignEntry(t.Context(), resource, nil, audit.New(request.Act{}, audit.AssignEntry, audit.OK, ""))
		},
		func() error {
			return s.Audit(t.Context(), audit.New(request.Act{}, audit.Freeze, audit.OK, "prod until noon: Änderung"))
		},
		func() error {
			return s.Audit(t.Context(), audit.New(request.Act{}, audit.Export, audit.OK, "target=prod"))
		},
	} {
		if err := step(); err != nil {
			t.Fatal(err)
		}
	}
}

func checkSearches(t *testing.T, s *store.Store) {
	t.Helper()
	all, titles := store.Scope{All: true}, map[string]string{"bucket": "Object storage", "dns": "DNS name"}
	for words, want := range map[string][2]int{
		"ops-2": {1, 0}, "ops-1": {1, 0}, "acme-alpha-one": {1, 0},
		"MODELLE größe": {1, 1}, "nested": {1, 1},
		"first": {0, 0}, "remark": {0, 0}, "description": {0, 0},
		"Object Storage": {1, 0}, "dns name": {0, 1}, "storage name": {0, 0},
	} {
		search := store.Search{Text: words, KindTitles: titles}
		requests, err := s.Requests(t.Context(), store.RequestFilter{Scope: all, Search: search, Limit: 9})
		if err != nil {
			t.Fatal(err)
		}
		resources, err := s.CountResources(t.Context(), store.ResourceFilter{Scope: all, Search: search})
		if got := [2]int{len(requests), resources}; err != nil || got != want {
			t.Errorf("%q finds %v requests and resources, %v, want %v", words, got, err, want)
		}
	}
	const both = "request.amend OPS-2, request.submit OPS-1"
	for filter, want := range map[audit.Filter]string{
		{Target: "prod"}:            "freeze.start",
		{Target: "freeze ÄNDERUNG"}: "freeze.start",
		{Target: "ops-1"}:           "request.submit OPS-1",
		{Target: "acme-alpha-one"}:  both,
		{Target: "alpha engineer"}:  both,
		{Actor: "engineer  team"}:   both,
		{Target: "prod ops-1"}:      "",
	} {
		entries, err := s.AuditLog(t.Context(), filter, store.AuditRange{Limit: 9})
		var found []string
		for _, e := range entries {
			found = append(found, strings.TrimSpace(string(e.Action)+" "+e.Ticket))
		}
		if got := strings.Join(found, ", "); err != nil || got != want {
			t.Errorf("%+v finds %q, %v, want %q", filter, got, err, want)
		}
	}
}

func TestSearchesFindTicketsValuesAndTitlesAlsoInRowsThatHadNoSearchText(t *testing.T) {
	t.Parallel()
	location, driver := storetest.Location(t), "sqlite"
	if store.IsPostgres(location) {
		driver = "pgx"
	}
	start := func() *store.Store {
		s, err := store.Open(t.Context(), location, time.Now, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.Close() })
		return s
	}
	s := start()
	storeSearchables(t, s)
	checkSearches(t, s)

	db, err := sql.Open(driver, location)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	const asMigrated = `UPDATE requests SET search = ''; UPDATE resources SET search = ''; DELETE FROM audit_search`
	if _, err := db.ExecContext(t.Context(), asMigrated); err != nil {
		t.Fatal(err)
	}
	checkSearches(t, start())
}
