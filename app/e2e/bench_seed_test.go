//go:build lab

package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// startGrown starts a portal with that many teams. Each has 100 resources, with a file and a commit, 1,000 closed requests from the
// last 300 days, and 5 in review. They are copies of rows that real requests have left, less their timelines and runs.
func startGrown(t testing.TB, teams int) *Server {
	t.Helper()
	name := func(n int) string { return strings.Replace(fmt.Sprint("team", n%teams), "team0", "alpha", 1) }
	files := benchFiles(t)
	for n := 1; n < teams; n++ {
		files["sutler.hcl"] = fmt.Appendf(files["sutler.hcl"], "team %q { groups = [%[1]q] }\n", name(n))
	}
	s := newBenched(t, "--repo", writeRepo(t, files), "--drift-every=0")
	s.Env = slices.DeleteFunc(s.Env, func(setting string) bool { return strings.HasPrefix(setting, "SUTLER_DATABASE_URL=") })
	s.Start()
	done := s.Land(s.Await(askFor(s, plain), "in_review"), "done")
	open := s.Await(askFor(s, plain), "in_review")
	settle()
	s.Stop(syscall.SIGTERM)

	db, err := sql.Open("sqlite", filepath.Join(s.Data, "sutler.db"))
	Must(t, err)
	tx, err := db.BeginTx(t.Context(), nil)
	Must(t, err)
	var history, branches strings.Builder
	file := layout.Slot(request.ResourceID{Environment: "dev", Team: "alpha", Kind: "plain", Name: done.Name}).File
	values, head := s.Git("show", "main:"+file)+"\n", s.Git("rev-parse", "sutler/"+open.ID+"/1")
	resource, closed, waiting := copier(t, tx, "resources", "id", "dev/alpha/plain/"+done.Name), copiers(t, tx, done), copiers(t, tx, open)
	for n := range 1005 * teams {
		from, copies, own := done, closed, n%(100*teams)
		if n >= 1000*teams {
			from, copies, own = open, waiting, n
		}
		id := fmt.Sprintf("req-%0*d", len(from.ID)-4, n)
		words := []string{from.ID, id, from.Name, fmt.Sprint("r", own), "alpha", name(n)}
		if name(n) != "alpha" {
			words = append(words, "user-", "user-"+name(n))
		}
		swap := strings.NewReplacer(words...)
		for _, insert := range copies {
			insert(swap, n+3, time.Duration(1005*teams-n)*(300*24*time.Hour/time.Duration(1005*teams)))
		}
		if from.ID == open.ID {
			fmt.Fprintf(&branches, "reset refs/heads/sutler/%s/1\nfrom %s\n", id, head)
		} else if n == own {
			resource(swap, 0, 0)
			text := swap.Replace(values)
			fmt.Fprintf(&history, "commit refs/heads/main\ncommitter Sutler <sutler@example.com> %d +0000\ndata 4\nGrow\n", time.Now().Unix())
			if n == 0 {
				history.WriteString("from refs/heads/main^0\n")
			}
			fmt.Fprintf(&history, "M 644 inline %s\ndata %d\n%s\n", swap.Replace(file), len(text), text)
		}
	}
	Must(t, tx.Commit())
	Must(t, db.Close())
	grow := exec.CommandContext(context.Background(), "git", "-C", s.Repo, "fast-import", "--quiet")
	grow.Stdin = strings.NewReader(history.String() + branches.String())
	if out, err := grow.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return s.Start()
}

// rowCopier inserts rows again, with words swapped, that number, and that much older.
type rowCopier func(swap *strings.Replacer, number int, age time.Duration)

func copiers(t testing.TB, tx *sql.Tx, r api.Request) []rowCopier {
	return []rowCopier{
		copier(t, tx, "requests", "id", r.ID), copier(t, tx, "merge_requests", "request_id", r.ID),
		copier(t, tx, "notices", "request_id", r.ID), copier(t, tx, "notice_readers", "notice_id", r.ID+"%"),
	}
}

func copier(t testing.TB, tx *sql.Tx, table, column, pattern string) rowCopier {
	t.Helper()
	rows, err := tx.QueryContext(t.Context(), "SELECT * FROM "+table+" WHERE "+column+" LIKE $1", pattern) //nolint:gosec // The names are constants.
	Must(t, err)
	columns, err := rows.Columns()
	Must(t, err)
	var originals [][]any
	for rows.Next() {
		row, targets := make([]any, len(columns)), []any{}
		for i := range row {
			targets = append(targets, &row[i])
		}
		Must(t, rows.Scan(targets...))
		originals = append(originals, row)
	}
	Must(t, rows.Err())
	insert, err := tx.PrepareContext(t.Context(), "INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")") //nolint:gosec // As above.
	Must(t, err)
	return func(swap *strings.Replacer, number int, age time.Duration) {
		for _, original := range originals {
			row := slices.Clone(original)
			for i, value := range row {
				switch value := value.(type) {
				case string:
					row[i] = strings.Replace(swap.Replace(value), `"mr":{"number":2,`, fmt.Sprintf(`"mr":{"number":%d,`, number), 1)
				case int64:
					if columns[i] == "number" {
						row[i] = number
					} else if value > 0 && slices.Contains([]string{"at", "created_at", "closed_at"}, columns[i]) {
						row[i] = value - age.Milliseconds()
					}
				}
			}
			_, err := insert.ExecContext(context.Background(), row...)
			Must(t, err)
		}
	}
}
