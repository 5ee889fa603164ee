package api_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func preview(s *Server, submission api.Submission) api.Preview {
	s.T.Helper()
	return Decode[api.Preview](s.Call(Alpha, "POST", "/requests/preview", submission).Expect(200))
}

func TestAPreviewStoresNothingAndSaysWhatSubmittingWouldSay(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 4\n}\nprice \"note\" {\nfield = \"gpus\"\nmonthly = 10\n}")
	s.Land(s.InReview(Note, `{"gpus": 1}`), "done")
	stored := func() string {
		log := slices.DeleteFunc(strings.Split(s.Call(Admin, "GET", "/audit", nil).Body, "\n"), func(entry string) bool { return strings.Contains(entry, "audit.export") })
		return strings.Join(log, "\n") + s.Call(Admin, "GET", "/requests", nil).Body + s.Call(Admin, "GET", "/ledger", nil).Body
	}
	before := stored()

	create := s.Submission("create", "dev/alpha/note/ Two ", `{"gpus": 3}`)
	create.ExpiresAt = "30d"
	p := preview(s, create)
	Equal(t, "the verdict", []any{p.Valid, p.Status, p.Resource, p.Approvals.Needed}, []any{true, 201, "dev/alpha/note/two", 1})
	Equal(t, "the full names", p.FullNames, []api.FullName{{Scope: "note", Name: "two"}})
	Equal(t, "held, asked, free and cost", []float64{p.Capacity[0].Held, p.Capacity[0].Asked, p.Capacity[0].Free, p.Cost.After}, []float64{1, 3, 0, 30})
	Equal(t, "what is leased", p.Lease.Resource, "dev/alpha/note/two")
	written := p.File

	p = preview(s, s.Submission("update", Note, `{"gpus": 2}`))
	Equal(t, "the changes", p.Changes, []api.Value{{Field: "gpus", Label: "GPUs", Value: "2", Before: new("1")}})
	p = preview(s, s.Submission("sync", Note, `{}`))
	Equal(t, "a sync", []any{p.Valid, p.File.Diff}, []any{true, ""})
	for action, destroys := range map[string]bool{"delete": true, "forget": false} {
		removal := s.Submission(action, Note, `{}`)
		removal.Confirm = "one"
		p = preview(s, removal)
		Equal(t, action, []any{p.Valid, p.LosesData, p.Cost != nil, p.File.After, len(p.Changes)}, []any{true, destroys, destroys, "", 0})
	}
	s.Call(Beta, "POST", "/requests/preview", create).Expect(403)
	withoutReason := json.RawMessage(`{"action": "create", "environment": "dev", "team": "alpha", "kind": "note", "name": "two"}`)
	s.Call(Alpha, "POST", "/requests/preview", withoutReason).Expect(200, `"valid":true`)

	unconfirmed, unexplained := s.Submission("delete", Note, `{}`), s.Submission("create", "dev/alpha/note/two", `{}`)
	unconfirmed.Confirm, unexplained.Reason = "", ""
	wrong := []api.Submission{
		s.Submission("create", Note, `{}`),
		s.Submission("create", "dev/alpha/note/two", `{"gpus": 4}`),
		s.Submission("create", "dev/alpha/note/two", `{"gpus": "many"}`),
		s.Submission("create", "dev/alpha/note/bad name", `{}`),
		s.Submission("update", Note, `{"gpus": 1}`),
		s.Submission("sync", Note, `{"gpus": 1}`),
		unconfirmed,
		unexplained,
	}
	var previews []api.Preview
	for _, submission := range wrong {
		previews = append(previews, preview(s, submission))
	}
	Equal(t, "the problems of a taken name with a wrong value", len(preview(s, s.Submission("create", Note, `{"gpus": "many"}`)).Problems), 2)
	Equal(t, "what is stored after the previews", stored(), before)

	for i, submission := range wrong {
		Equal(t, "valid", previews[i].Valid, false)
		message, err := json.Marshal(previews[i].Problems[0].Message)
		Must(t, err)
		s.Call(Alpha, "POST", "/requests", submission).Expect(previews[i].Status, string(message))
	}
	s.Land(s.Await(s.Submit(Alpha, create), "in_review"), "done")
	Equal(t, "the file", strings.TrimSpace(s.Git("show", "main:"+written.Path)), strings.TrimSpace(written.After))
}

func TestAPreviewDoesNotShowAnEntryOfAnotherOwner(t *testing.T) {
	t.Parallel()
	s := StartStores(t, StoresFile, "stores = {\n  theirs = { note = \""+Private+"\" }\n}\n")
	reply := s.Call(Alpha, "POST", "/requests/preview", s.Submission("create", "dev/alpha/store/theirs", `{}`))
	Absent(t, reply.Expect(200, `"status":409`, `"key":"theirs"`).Body, Private)
}
