//go:build lab

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// paste runs a script as a member of team alpha would: with the team's identities in the lab, and with the sutler command.
func paste(s *Server, script string) (string, error) {
	s.T.Helper()
	var exports strings.Builder
	for _, setting := range s.ClientEnv(Alpha) {
		exports.WriteString("export " + usage.ShellWord(setting) + "\n")
	}
	return as(s.T, "alpha", exports.String()+script)
}

func inPython(program string) string { return `"$CLIENTS/python" - <<'END'` + "\n" + program + "END" }

func revealedURL(s *Server, who, database string) string {
	s.T.Helper()
	url, err := s.CLI(who, "outputs", database, "--reveal", "url")
	Must(s.T, err)
	return strings.TrimSpace(url)
}

func runSQL(t testing.TB, url, statement string) (string, error) {
	t.Helper()
	out, err := Run(t, t.TempDir(), nil, "psql", "-XAtw", url, "--command", statement)
	return strings.TrimSpace(out), err
}

func TestLabLifeOfADatabase(t *testing.T) {
	t.Parallel()
	s, _ := startLab(t, "database")
	name := freshName()
	resource, other, database := "dev/alpha/database/"+name, "dev/alpha/database/"+name+"-other", "alpha_dev_"+name
	first, second := s.InReview(resource, `{"connections": 5}`), s.InReview(other, `{}`)
	s.Land(first, "done")
	s.Land(second, "done")
	s.AwaitHealth(resource, "healthy")

	for _, snippet := range []string{snippetsOf(s, resource, "sh")[0], inPython(snippetsOf(s, resource, "python")[0])} {
		out, err := paste(s, snippet)
		Must(t, err)
		Contains(t, out, database)
	}
	url := revealedURL(s, Alpha, resource)
	password := Reply{T: t, Body: url}.Find(`:(\w{32})@`)
	Absent(t, s.SignIn(Alpha).Page("/resources/"+resource).Body+s.EverythingAbout(Admin, first)+s.Read("server.log"), password)
	_, err := runSQL(t, url, "CREATE TABLE kept AS SELECT rolconnlimit FROM pg_roles WHERE rolname = current_user")
	Must(t, err)
	otherURL := revealedURL(s, Alpha, other)
	_, err = runSQL(t, strings.Replace(otherURL, "_other?", "?", 1), "SELECT 1")
	Contains(t, fmt.Sprint(err), "permission denied for database")
	Equal(t, "the status", s.CheckDrift(resource).Sync, "synced")

	rotation := Decode[api.Request](s.Call(Alpha, "POST", "/resources/"+resource+"/rotate", map[string]string{"reason": "It leaked"}).Expect(201))
	Equal(t, "the rotation's plan", *s.Land(s.Await(rotation, "in_review"), "done").Plan, api.Plan{Add: 1, Change: 1})
	_, err = runSQL(t, url, "SELECT 1")
	Contains(t, fmt.Sprint(err), "password authentication failed")
	url = revealedURL(s, Alpha, resource)

	s.LandTransfer(s.AskToTransfer(Alpha, other, "beta"), Beta, "done")
	_, err = runSQL(t, otherURL, "SELECT 1")
	Contains(t, fmt.Sprint(err), "password authentication failed")
	moved, err := runSQL(t, revealedURL(s, Beta, "dev/beta/database/"+name+"-other"), "SELECT current_database()")
	Must(t, err)
	Equal(t, "the database that team beta has received", moved, database+"_other")

	deletion := s.Await(s.AskTo("delete", resource), "in_review")
	Equal(t, "whether a deletion counts as a loss of data", deletion.LosesData, true)
	Contains(t, s.Land(deletion, "failed").WaitingFor, request.HasTables.Explanation())
	limit, err := runSQL(t, url, "TABLE kept")
	Must(t, err)
	Equal(t, "the role's limit, in the table that is still there", limit, "5")
	_, err = runSQL(t, url, "DROP SCHEMA public CASCADE")
	Must(t, err)
	s.Land(s.GoOn("retry", deletion, "in_review"), "done")
	left, err := runSQL(t, lab(t, "POSTGRES"), fmt.Sprintf(
		"SELECT datname FROM pg_database WHERE datname = '%s' UNION SELECT rolname FROM pg_roles WHERE rolname = '%[1]s'", database))
	Must(t, err)
	Equal(t, "what is left of it", left, "")
}
