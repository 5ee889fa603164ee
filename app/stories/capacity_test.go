package stories

import (
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestASecondKindThatHandsOutGPUsIsFoundAndThenHeldToTheSameTotal(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, scaffold.Files{
		"policies/gpus.rego": []byte("package main\n" + `warn contains sprintf("It takes %v.", [data.sutler.request.capacity.gpus])`),
	})
	s.Env = append(s.Env, "SUTLER_METRICS_TOKEN="+MetricsToken+"\n")
	s.Start()
	s.ConfigureDev("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 16\n}")
	first := s.InReview(Note, `{"text": "first", "gpus": 2}`)
	Equal(t, "what the policy was told", first.Policy.Warnings, []string{"It takes 2."})
	s.Land(first, "done")
	s.Engine.Hold("plan")

	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note" {`, "kind \"notebook\" { module = \"modules/note\" }\n"+`kind "note" {`)
	Contains(t, Offline(t, 0, repo.Dir, "check"), `It has the same module as kind note, and the capacity "gpus" does not count it.`,
		`counts "note" { field = "gpus" }, and add counts "notebook" { field = "gpus" }`)
	repo.Replace("sutler.hcl", "kind = \"note\"\nfield = \"gpus\"", "counts \"note\" { field = \"gpus\" }\ncounts \"notebook\" { field = \"gpus\" }")
	Absent(t, Offline(t, 0, repo.Dir, "check"), "does not count it")
	repo.Push()

	s.Call(Beta, "POST", "/requests", s.Submission("create", "dev/beta/notebook/b", `{"gpus": 15}`)).
		Expect(409, "15 more, and there are only 14 free of the 16 gpus in dev: 2 are allocated and 0 requested")
	r := s.Submit(Beta, s.Submission("create", "dev/beta/notebook/b", `{"gpus": 10}`))
	s.Call(Alpha, "POST", "/requests", s.Submission("update", Note, `{"gpus": 7}`)).Expect(409, "only 4 free")

	ledger := Decode[api.Ledger](s.Call(Alpha, "GET", "/ledger", nil).Expect(200))
	Equal(t, "the pools", ledger.Capacity, []api.Pool{{Name: "gpus", Environment: "dev", Total: 16, Held: 2, Pending: 10, Free: 4}})
	admin := s.SignIn(Admin)
	Contains(t, admin.Text("/requests/"+r.ID), "2 allocated 0 requested 10 in this request 4 free")
	Contains(t, admin.Text("/ledger"), "2 allocated 10 requested 4 free", "Team beta: b notebook · gpus in dev")
	s.AwaitMetrics(`sutler_capacity_free{capacity="gpus",environment="dev",group="",target=""} 4`)
}
