package apptest

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Life is a resource with one number in it, and the ways to read and to change that on its real server.
type Life struct {
	*Server
	Kind, Name, Field string
	// More are its other values, as JSON members.
	More string
	// File is where dev's values are.
	File string
	// Real is 0 for a thing that does not exist.
	Real   func(environment string) int
	Tamper func(n int)
}

func (l Life) expect(step string, dev, prod int, sync string) {
	l.T.Helper()
	Equal(l.T, "dev and prod after "+step, []int{l.Real("dev"), l.Real("prod")}, []int{dev, prod})
	if sync != "" {
		Equal(l.T, "sync after "+step, l.Resource("dev/alpha/"+l.Kind+"/"+l.Name).Sync, sync)
	}
}

// Live takes it through the numbers from n on.
func (l Life) Live(n int) {
	t, b := l.T, l.SignIn(Alpha)
	dev, prod := "dev/alpha/"+l.Kind+"/"+l.Name, "prod/alpha/"+l.Kind+"/"+l.Name
	page, input := "/resources/"+dev, "v."+l.Field

	created := l.Land(l.InReview(dev, fmt.Sprintf(`{%q: %d%s}`, l.Field, n, l.More)), "done")
	l.expect("the creation", n, 0, "synced")
	l.AwaitHealth(dev, "healthy")

	stale := b.Page(page + "/change").Input("seen")
	b.Post(page+"/change", url.Values{input: {strconv.Itoa(n + 1)}, "intent": {"check"}}).Expect(200, "What changes")
	changed := b.Send(page+"/change", input, strconv.Itoa(n+1), "seen", stale)
	b.Post(page+"/change", url.Values{input: {strconv.Itoa(n + 2)}, "reason": {"Again"}}).Expect(409, "has an open request")
	l.Land(changed, "done")
	l.expect("the change", n+1, 0, "synced")
	late := url.Values{input: {strconv.Itoa(n + 2)}, "reason": {"Late"}, "seen": {stale}}
	refusal := b.Post(page+"/change", late).Expect(409, "changed by someone else")
	Contains(t, refusal.Find(`id="meanwhile"(.*?)</dl>`), fmt.Sprint(">", n), fmt.Sprint(">", n+1))

	Contains(t, b.Text(page+"/promote"), "to prod", "No data is copied", "the same settings as in dev")
	b.Post(page+"/promote", url.Values{input: {strconv.Itoa(n + 2)}, "intent": {"check"}}).Expect(200, "Differs from dev")
	l.LandInProd(b.Send(page+"/promote"), "done")
	l.expect("the promotion", n+1, n+1, "synced")

	Contains(t, b.Text(page+"/history"), fmt.Sprint(" request #", changed.MergeRequest.Number), "Approved by reviewer-2",
		"Plan: "+request.Summary(*changed.Plan).String(), "restores settings, not data")
	back := b.Page(page + "/history").Find(`href="([^"]*/roll-back/[^"]*)"`)
	Equal(t, "what can be rolled back to", back, page+"/roll-back/"+created.ID)
	Contains(t, l.Land(b.Send(back), "done").Caveat, "settings, not data")
	l.expect("the roll back", n, n+1, "synced")

	repo := l.Clone()
	repo.Write(l.File, regexp.MustCompile(`(`+l.Field+` *= )\d+`).ReplaceAllString(l.OnMainText(l.File), "${1}"+strconv.Itoa(n+2)))
	repo.Push()
	Equal(t, "a check of what git has moved on from", l.CheckDrift(dev).Sync, "out_of_sync")
	l.expect("a person's commit", n, n+1, "out_of_sync")
	l.Land(b.Send(page+"/sync"), "done")
	l.expect("the sync", n+2, n+1, "synced")

	l.Tamper(n + 3)
	l.CheckDrift(dev)
	l.CheckDrift(dev)
	l.expect("a change on the server", n+3, n+1, "drifted")
	Contains(t, strings.ReplaceAll(b.Text(page), `"`, ""), fmt.Sprintf(" %d %d ", n+2, n+3), "Request to undo these changes")
	Equal(t, "times that its team was told", strings.Count(b.Text("/notifications"), "Changed outside Sutler"), 1)
	Absent(t, l.SignIn(Beta).Text("/notifications"), "Changed outside Sutler")
	l.Land(b.Send(page+"/sync"), "done")
	Equal(t, "a check after the restore", l.CheckDrift(dev).Sync, "synced")
	l.expect("the restore", n+2, n+1, "synced")

	l.Tamper(n + 4)
	l.CheckDrift(dev)
	Equal(t, "the plan that keeps a drift", *l.Land(b.Send(page+"/keep"), "done").Plan, api.Plan{})
	l.expect("keeping a drift", n+4, n+1, "synced")
	Equal(t, "the value in git", string(l.Resource(dev).Values[l.Field]), strconv.Itoa(n+4))

	l.Land(b.Send(page+"/delete", "confirm", l.Name), "done")
	l.expect("the deletion", 0, n+1, "")
	l.Call(Alpha, "GET", page+"/outputs", nil).Expect(404)
	b.Page(page).Expect(404, "does not manage a resource of this name", created.ID)
	Equal(t, "requests in its history", len(Decode[[]api.Past](l.Call(Alpha, "GET", page+"/history", nil).Expect(200))), 7)
	l.Call(Alpha, "POST", "/requests", l.Submission("create", dev, fmt.Sprintf(`{%q: %d%s}`, l.Field, n, l.More))).Expect(201)

	b.Post("/resources/"+prod+"/delete", url.Values{"confirm": {l.Name}, "reason": {"Over"}}).Expect(422, "needs a ticket")
	last := b.Send("/resources/"+prod+"/delete", "confirm", l.Name, "ticket", "OPS-1")
	for _, step := range [][2]string{{Reviewer1, "approve"}, {Reviewer2, "approve"}, {Reviewer2, "apply"}} {
		l.Decide(step[0], step[1], last, api.Consent{Seal: last.Seal, Confirm: l.Name}).Expect(200)
	}
	last = l.AwaitPause(last)
	Equal(t, "the grace period", last.NotBefore.Sub(last.CreatedAt), 7*24*time.Hour)
	l.expect("asking to delete in prod", 0, n+1, "")
	l.Decide(Alpha, "cancel", last, nil).Expect(200)
}
