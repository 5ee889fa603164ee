package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// life is a resource with one number in it, and the ways to read and to change that on its real server.
type life struct {
	*server
	kind, name, field string
	// more are its other values, as JSON members.
	more string
	// file is where dev's values are.
	file string
	// real is 0 for a thing that does not exist.
	real   func(environment string) int
	tamper func(n int)
}

func (s *server) resource(resource string) api.Resource {
	s.t.Helper()
	return decode[api.Resource](s.call(admin, "GET", "/resources/"+resource, nil).expect(200))
}

// checked asks for a drift check, and waits for it.
func (s *server) checked(resource string) (r api.Resource) {
	s.t.Helper()
	s.call(alpha, "POST", "/resources/"+resource+"/refresh", nil).expect(202)
	eventually(s.t, "the check ends", func() bool { r = s.resource(resource); return !r.Checking })
	return r
}

func (s *server) probed(resource, health string) (r api.Resource) {
	s.t.Helper()
	eventually(s.t, resource+" is probed", func() bool { r = s.resource(resource); return r.HealthDetail != "It has not been checked yet." })
	equal(s.t, "health, with "+r.HealthDetail, r.Health, health)
	return r
}

// send submits a page's form as it was filled in, but for these names and values.
func (b *session) send(path string, pairs ...string) api.Request {
	b.t.Helper()
	form := url.Values{"reason": {"For a test"}, "nonce": {rand.Text()}}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	return b.await(api.Request{ID: strings.TrimPrefix(b.post(path, form).expect(303).header.Get("Location"), "/requests/")}, "in_review")
}

// awaitPause waits until an approved request says that it has been put off.
func (s *server) awaitPause(r api.Request) api.Request {
	s.t.Helper()
	eventually(s.t, r.Name+" is put off", func() bool { r = s.get(r); return !r.NotBefore.IsZero() || r.Phase != "approved" })
	equal(s.t, "the phase while it waits", r.Phase, "approved")
	return r
}

func (l life) expect(step string, dev, prod int, sync string) {
	l.t.Helper()
	equal(l.t, "dev and prod after "+step, []int{l.real("dev"), l.real("prod")}, []int{dev, prod})
	if sync != "" {
		equal(l.t, "sync after "+step, l.resource("dev/alpha/"+l.kind+"/"+l.name).Sync, sync)
	}
}

// live takes it through the numbers from n on.
func (l life) live(n int) {
	t, b := l.t, l.signIn(alpha)
	dev, prod := "dev/alpha/"+l.kind+"/"+l.name, "prod/alpha/"+l.kind+"/"+l.name
	page, input := "/resources/"+dev, "v."+l.field

	created := l.land(l.inReview(dev, fmt.Sprintf(`{%q: %d%s}`, l.field, n, l.more)), "done")
	l.expect("the creation", n, 0, "synced")
	l.probed(dev, "healthy")

	stale := b.page(page + "/change").input("seen")
	b.post(page+"/change", url.Values{input: {strconv.Itoa(n + 1)}, "intent": {"check"}}).expect(200, "What changes")
	changed := b.send(page+"/change", input, strconv.Itoa(n+1), "seen", stale)
	b.post(page+"/change", url.Values{input: {strconv.Itoa(n + 2)}, "reason": {"Again"}}).expect(409, "has an open request")
	l.land(changed, "done")
	l.expect("the change", n+1, 0, "synced")
	refusal := b.post(page+"/change", url.Values{input: {strconv.Itoa(n + 2)}, "reason": {"Late"}, "seen": {stale}}).expect(409, "changed by someone else")
	contains(t, refusal.find(`id="meanwhile"(.*?)</dl>`), fmt.Sprint(">", n), fmt.Sprint(">", n+1))

	contains(t, b.text(page+"/promote"), "to prod", "No data is copied", "the same settings as in dev")
	b.post(page+"/promote", url.Values{input: {strconv.Itoa(n + 2)}, "intent": {"check"}}).expect(200, "Differs from dev")
	l.landInProd(b.send(page+"/promote"), "done")
	l.expect("the promotion", n+1, n+1, "synced")

	contains(t, b.text(page+"/history"), fmt.Sprint("Merge request #", changed.MergeRequest.Number), "Approved by reviewer-2", "Plan: "+request.Summary(*changed.Plan).String(), "restores settings, not data")
	back := b.page(page + "/history").find(`href="([^"]*/roll-back/[^"]*)"`)
	equal(t, "what can be rolled back to", back, page+"/roll-back/"+created.ID)
	contains(t, l.land(b.send(back), "done").Caveat, "settings, not data")
	l.expect("the roll back", n, n+1, "synced")

	repo := l.clone()
	repo.Write(l.file, regexp.MustCompile(`(`+l.field+` *= )\d+`).ReplaceAllString(l.onMainText(l.file), "${1}"+strconv.Itoa(n+2)))
	repo.Push()
	equal(t, "a check of what git has moved on from", l.checked(dev).Sync, "out_of_sync")
	l.expect("a person's commit", n, n+1, "out_of_sync")
	l.land(b.send(page+"/sync"), "done")
	l.expect("the sync", n+2, n+1, "synced")

	l.tamper(n + 3)
	l.checked(dev)
	l.checked(dev)
	l.expect("a change on the server", n+3, n+1, "drifted")
	contains(t, strings.ReplaceAll(b.text(page), `"`, ""), fmt.Sprintf(" %d %d ", n+2, n+3), "Restore what git says")
	equal(t, "times that its team was told", strings.Count(b.text("/notifications"), "Changed outside Sutler"), 1)
	absent(t, l.signIn(beta).text("/notifications"), "Changed outside Sutler")
	l.land(b.send(page+"/sync"), "done")
	equal(t, "a check after the restore", l.checked(dev).Sync, "synced")
	l.expect("the restore", n+2, n+1, "synced")

	l.tamper(n + 4)
	l.checked(dev)
	equal(t, "the plan that keeps a drift", *l.land(b.send(page+"/keep"), "done").Plan, api.Plan{})
	l.expect("keeping a drift", n+4, n+1, "synced")
	equal(t, "the value in git", string(l.resource(dev).Values[l.field]), strconv.Itoa(n+4))

	l.land(b.send(page+"/delete", "confirm", l.name), "done")
	l.expect("the deletion", 0, n+1, "")
	l.call(alpha, "GET", page+"/outputs", nil).expect(404)
	b.page(page).expect(404, "Sutler has no such resource now", created.ID)
	equal(t, "requests in its history", len(decode[[]api.Past](l.call(alpha, "GET", page+"/history", nil).expect(200))), 7)
	l.call(alpha, "POST", "/requests", l.wish("create", dev, fmt.Sprintf(`{%q: %d%s}`, l.field, n, l.more))).expect(201)

	b.post("/resources/"+prod+"/delete", url.Values{"confirm": {l.name}, "reason": {"Over"}}).expect(422, "needs a ticket")
	last := b.send("/resources/"+prod+"/delete", "confirm", l.name, "ticket", "OPS-1")
	for _, step := range [][2]string{{reviewer1, "approve"}, {reviewer2, "approve"}, {reviewer2, "apply"}} {
		l.decide(step[0], step[1], last, api.Consent{Seal: last.Seal, Confirm: l.name}).expect(200)
	}
	last = l.awaitPause(last)
	equal(t, "the grace period", last.NotBefore.Sub(last.CreatedAt), 7*24*time.Hour)
	l.expect("asking to delete in prod", 0, n+1, "")
	l.decide(alpha, "cancel", last, nil).expect(200)
}

func (s *server) sandboxAddress(server string) string {
	port, err := os.ReadFile(filepath.Join(s.data, "sandbox", server+".port"))
	must(s.t, err)
	return "127.0.0.1:" + strings.TrimSpace(string(port))
}

// behindItsBack changes an object of the sandbox, as someone would in a console.
func (s *server) behindItsBack(method, object, attributes string) {
	s.t.Helper()
	token, err := os.ReadFile(filepath.Join(s.data, "sandbox", "token"))
	must(s.t, err)
	send(s.t, http.DefaultClient, method, "http://"+s.sandboxAddress("control")+"/"+object, strings.NewReader(attributes), "Authorization", string(token)).expect(200)
}

func setExpiry(t *testing.T, client *minio.Client, bucket string, days int) {
	t.Helper()
	config, err := client.GetBucketLifecycle(t.Context(), bucket)
	if err != nil {
		config = &lifecycle.Configuration{Rules: []lifecycle.Rule{{ID: "by-hand", Status: "Enabled"}}}
	}
	config.Rules[0].Expiration.Days = lifecycle.ExpirationDays(days)
	must(t, client.SetBucketLifecycle(t.Context(), bucket, config))
}

// timeToLive is 0 for a name with no address.
func timeToLive(t *testing.T, server, name string) int {
	t.Helper()
	reply, err := dns.ExchangeContext(t.Context(), new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.TypeA), server)
	if must(t, err); len(reply.Answer) == 0 {
		return 0
	}
	return int(reply.Answer[0].Header().Ttl)
}

func TestABucketLivesItsWholeLife(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	client := s3Client(t, s.sandboxAddress("s3"), "any", "any")
	life{
		server: s, kind: "bucket", name: "runs", field: "lifecycle_days", file: "environments/dev/alpha/bucket/runs.tfvars",
		real: func(environment string) int {
			exists, err := client.BucketExists(t.Context(), "alpha-"+environment+"-runs")
			if must(t, err); !exists {
				return 0
			}
			return expiryDays(t, client, "alpha-"+environment+"-runs")
		},
		tamper: func(days int) { setExpiry(t, client, "alpha-dev-runs", days) },
	}.live(90)
}

// startHosts starts the demo with one more kind: a hand-kept map of the sandbox's DNS records.
func startHosts(t *testing.T) *server {
	s := startSandbox(t)
	repo, kind := s.clone(), "kind \"host\" {\nform = \"net/form.hcl\"\n"
	for _, environment := range []string{"dev", "prod"} {
		repo.Write("net/"+environment+".tfvars", fmt.Sprintf("zone = \"%s.test\"\n# By hand.\nhosts = {}\n", environment))
		kind += fmt.Sprintf("shared %q {\nroot = \"net\"\nfile = \"%[1]s.tfvars\"\nvariable = \"hosts\"\noutput = \"hosts\"\n}\n", environment)
	}
	repo.Write("net/main.tf", `
terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox" }
  }
}
variable "zone" { type = string }
variable "hosts" { type = map(object({ ttl = optional(number, 300), type = optional(string, "A") })) }
resource "sandbox_record" "host" {
  for_each = var.hosts
  name     = "${each.key}.${var.zone}"
  type     = each.value.type
  records  = ["192.0.2.1"]
  ttl      = each.value.ttl
}
output "hosts" { value = { for key, host in sandbox_record.host : key => { name = host.name, server = host.endpoint } } }
`)
	repo.Write("net/form.hcl", `
dns_lookup { name = "${var.name}.${var.environment}.test" }
import {
  to = "sandbox_record.host[\"${var.name}\"]"
  id = "${var.name}.${var.environment}.test"
}
health "dns" {
  name   = output.name
  server = output.server
}
`)
	repo.Replace("sutler.hcl", `kind "dns"`, kind+"}\nkind \"dns\"")
	repo.Push()
	return s
}

func record(name string, ttl int) string {
	return fmt.Sprintf(`{"name": %q, "type": "A", "records": ["192.0.2.1"], "ttl": %d}`, name, ttl)
}

func TestAnEntryOfAMapLivesItsWholeLife(t *testing.T) {
	t.Parallel()
	s := startHosts(t)
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/host/next-door", `{}`)), "in_review"), "done")
	life{
		server: s, kind: "host", name: "api", field: "ttl", file: "net/dev.tfvars",
		real: func(environment string) int {
			return timeToLive(t, s.sandboxAddress("dns"), "api."+environment+".test")
		},
		tamper: func(ttl int) { s.behindItsBack("PUT", "record/api.dev.test", record("api.dev.test", ttl)) },
	}.live(60)
	equal(t, "its neighbour", []string{s.resource("dev/beta/host/next-door").Sync, fmt.Sprint(timeToLive(t, s.sandboxAddress("dns"), "next-door.dev.test"))}, []string{"synced", "300"})
}
