package api_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestATakenNameIsRefusedAtSubmit(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	check := func(own string) {
		t.Helper()
		s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/note/ ONE ", `{}`)).Expect(409, "body.name", own)
		other := s.Call(Beta, "POST", "/requests", s.Submission("create", "prod/beta/note/one", `{}`)).Expect(409, "The note one is taken")
		Equal(t, "the refusal names the holder", strings.Contains(other.Body, "alpha"), false)
	}
	r := s.InReview(Note, `{}`)
	check("has already asked for")
	s.Land(r, "done")
	check("already has")
}

func TestSubmittingTwiceMakesOneRequest(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	browser, submission := s.SignIn(Alpha), s.Submission("create", "dev/alpha/quota/twice", `{"gpus": 1}`)
	pages, calls := make([]Reply, 4), make([]Reply, 4)
	var clicks sync.WaitGroup
	for i := range pages {
		clicks.Go(func() { pages[i] = browser.Post("/new/bucket", BucketForm(" Datasets ", "90 days")) })
		clicks.Go(func() { calls[i] = s.Call(Alpha, "POST", "/requests", submission, "Idempotency-Key", "k1") })
	}
	clicks.Wait()
	for i := range pages {
		Equal(t, "where the form leads", pages[i].Expect(303).Header.Get("Location"), pages[0].Header.Get("Location"))
		Equal(t, "what the API answers", calls[i].Expect(201).Header.Get("Location"), calls[0].Header.Get("Location"))
	}
	submission.Name = "other"
	s.Call(Alpha, "POST", "/requests", submission, "Idempotency-Key", "k1").Expect(409, "different request")

	all := Decode[[]api.Request](s.Call(Alpha, "GET", "/requests", nil))
	Equal(t, "requests", len(all), 2)
	for _, r := range all {
		s.Await(r, "in_review")
	}
	Equal(t, "branches", len(strings.Fields(s.Git("branch", "--list", "sutler/*"))), 2)
	browser.Page("/merge-requests/3").Expect(404)

	first := s.Call(Alpha, "GET", "/requests?limit=1", nil)
	next := strings.TrimPrefix(strings.Split(first.Header.Get("Link"), ">")[0], "<"+s.URL+"/api/v1")
	second := s.Call(Alpha, "GET", next, nil)
	Equal(t, "two pages", []string{Decode[[]api.Request](first)[0].ID, Decode[[]api.Request](second)[0].ID}, []string{all[0].ID, all[1].ID})
	Equal(t, "a link after the last page", second.Header.Get("Link"), "")
}
