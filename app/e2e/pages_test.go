//go:build lab

package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/views"
)

// wordy is an account of the identity provider whose name and texts are long, and not in Latin letters.
const (
	wordy     = "wordy"
	longName  = "embeddings-of-the-multilingual-corpus-v2"
	longWords = "Еженедельные отчёты и контрольные точки модели ранжирования. 다국어 말뭉치의 임베딩과 체크포인트를 한곳에 보관해야 합니다. " +
		"https://tracker.example.com/projects/ranking/issues/4711?focus=a-very-long-anchor-that-has-no-place-to-break-anywhere-at-all"
)

// A kind with a large plan, a replacement, and ways to fail.
const fleetModule = `
variable "size" {
  type    = number
  default = 3
}
variable "image" {
  type    = string
  default = "v1"
}
resource "terraform_data" "worker" {
  count = var.size
  input = { label = "일꾼 ${count.index}", image = var.image }
}
resource "terraform_data" "disk" {
  triggers_replace = var.image
  provisioner "local-exec" { command = "printf '\\033[32mпроверка диска\\033[0m\\n'; [ '${var.image}' != fatal ] || kill -9 $PPID; [ '${var.image}' != broken ]" }
}
output "image" { value = var.image }`

// visit is one page, as one account sees it.
type visit struct{ name, who, path string }

// furnish gives a demo something in every state, and returns the pages that show it.
func furnish(t *testing.T) (*server, []visit) {
	s := newServer(t).behindFake()
	s.write("server.hcl", fmt.Sprintf(`
notify "platform-chat" {
  slack  = %q
  topics = ["review", "failed"]
}
notify "inventory" {
  webhook = %q
  secret  = %q
  teams   = ["alpha", "gamma"]
}`, newReceiver(t, 404).URL, newReceiver(t, 200).URL, signingSecret))
	s.serve, s.args = false, []string{"--config", s.scratch + "/server.hcl"}
	s.start().idp.Set(wordy, oidctest.User{IDToken: oidctest.Claims{
		"groups": []string{"ml-alpha", "ml-beta", "отдел-машинного-обучения", "데이터-플랫폼"}, "name": "Учётная запись группы ранжирования 순위 모델 그룹 공용 계정",
	}})
	s.Tokens[wordy] = s.signIn(wordy).makeToken("ночная выгрузка 야간 내보내기", "")
	repo := s.clone()
	repo.Write("modules/fleet/main.tf", fleetModule)
	repo.Replace("sutler.hcl", `kind "dns"`, "kind \"fleet\" { module = \"modules/fleet\" }\nkind \"dns\"")
	repo.Replace("sutler.hcl", "# credentials_hint", "credentials_hint")
	addWideAndShared(t, repo)
	repo.Push()

	ask := func(who, action, resource, values, reason string) api.Request {
		wish := s.wish(action, resource, values)
		wish.Reason = reason
		return s.await(s.submit(who, wish), "in_review")
	}
	bucket := "dev/alpha/bucket/" + longName
	done := s.land(ask(wordy, "create", bucket, `{"lifecycle_days": 90, "description": "Контрольные точки, 체크포인트"}`, longWords), "done")
	s.land(ask(alpha, "create", "dev/alpha/quota/training", `{"gpus": 2}`, "Fine-tuning the ranker."), "done")
	named := s.land(ask(alpha, "create", "dev/alpha/dns/api", `{"records": ["192.0.2.10"]}`, "A stable name for the model server."), "done")
	s.land(ask(alpha, "create", "dev/alpha/fleet/workers", `{}`, "Batch inference."), "done")
	failed := s.land(ask(alpha, "create", "dev/alpha/fleet/canary", `{"image": "broken"}`, "Try the new image."), "failed")
	large := ask(wordy, "update", "dev/alpha/fleet/workers", `{"size": 2000, "image": "v2"}`, longWords)
	ask(alpha, "create", "prod/alpha/bucket/models", `{"versioning": true}`, "Released models, kept for good.")

	handedBack := ask(wordy, "create", "dev/alpha/quota/"+longName, `{"gpus": 32}`, longWords)
	s.decide(reviewer2, "request-changes", handedBack, api.Explanation{Reason: "32 — это весь кластер.\n8개면 충분할까요?"}).expect(200)
	amended := ask(alpha, "update", "dev/alpha/quota/training", `{"gpus": 16, "memory": "256Gi"}`, "The larger ranker needs more GPUs until the launch.")
	seen := s.demoSignIn(reviewer2)
	seen.post("/requests/"+amended.ID+"/request-changes", url.Values{"reason": {"Dev has 16 GPUs in all. Would 8 do?"}}).expect(303)
	seen.page("/requests/" + amended.ID).expect(200)
	s.decide(alpha, "amend", amended, api.Amendment{Values: s.values(`{"gpus": 8}`), Reason: "8 will do, with a smaller batch."}).expect(200)
	s.await(amended, "in_review")

	s.call(admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: "store", Key: "features", Team: "alpha"}).expect(200)
	more := s.await(s.submit(alpha, s.wish("create", "dev/alpha/store/runs", `{"size": 20, "rules": [{"prefix": "tmp/", "action": "drop"}]}`)), "held")
	deep := ask(alpha, "create", "dev/alpha/cluster/training", deepValues, "A cluster for the ranker.")
	deferred := s.await(s.submit(alpha, s.wish("create", "prod/alpha/store/drafts", `{"note": "forbidden"}`)), "held")

	cut := ask(alpha, "create", "dev/alpha/fleet/cut-off", `{"image": "fatal"}`, "One more image.")
	s.land(cut, "interrupted")

	s.configure("price \"quota\" {\nfield = \"gpus\"\nmonthly = 1500\n}\nprice \"bucket\" { monthly = 12 }")
	scratch := s.wish("create", "dev/alpha/bucket/scratch", `{"lifecycle_days": 365, "versioning": true}`)
	scratch.ExpiresAt = "30 days"
	s.land(s.await(s.submit(alpha, scratch), "in_review"), "done")
	losing := ask(alpha, "update", "dev/alpha/bucket/scratch", `{"lifecycle_days": 30, "versioning": false}`, "It has grown too big.")
	repo.Git("pull", "--quiet")
	repo.Write("policies/gpus.rego", `package main
deny contains "A new namespace may have 8 GPUs. Ask for more once it is in use." if data.sutler.request.name == "greedy"
warn contains "The reason names no project." if data.sutler.request.name == "greedy"`)
	repo.Push()
	denied := s.await(s.submit(alpha, s.wish("create", "dev/alpha/quota/greedy", `{"gpus": 12}`)), "held")

	changed := s.land(ask(alpha, "update", "dev/alpha/dns/api", `{"ttl": 60}`, "Before the move."), "done")
	s.behindItsBack("PUT", "record/api.alpha.dev.sandbox.test", `{"name": "api.alpha.dev.sandbox.test", "type": "A", "records": ["192.0.2.99"], "ttl": 5}`)
	s.checked("dev/alpha/dns/api")
	s.behindItsBack("POST", "record/old.alpha.dev.sandbox.test", record("old.alpha.dev.sandbox.test", 300))
	inTheWay := s.await(s.submit(alpha, s.wish("create", "dev/alpha/dns/old", `{"records": ["192.0.2.1"]}`)), "held")
	s.behindItsBack("POST", "bucket/alpha-dev-archive", `{"name": "alpha-dev-archive", "versioning": false}`)
	importing := ask(alpha, "import", "dev/alpha/bucket/archive", `{"versioning": true}`, "Made in the console last year.")
	frozen := ask(alpha, "create", "prod/alpha/dns/status", `{"records": ["192.0.2.3"]}`, "A status page.")
	s.call(admin, "POST", "/freezes", api.FreezeWish{Covers: "prod", Until: "3d", Reason: longWords}).expect(201)
	for _, step := range [][2]string{{reviewer1, "approve"}, {reviewer2, "approve"}, {reviewer2, "apply"}} {
		s.decide(step[0], step[1], frozen, api.Consent{Seal: frozen.Seal}).expect(200)
	}
	s.awaitPause(frozen)
	repo.Git("pull", "--quiet")
	repo.Write("environments/dev/alpha/bucket/by-hand.tfvars", "versioning = true\n")
	repo.Write("modules/s3-bucket/README.md", "Changed.\n")
	repo.Push()

	const dns = "/resources/dev/alpha/dns/api"
	return s, []visit{
		{"loses-data", reviewer2, "/requests/" + losing.ID}, {"denied", admin, "/requests/" + denied.ID}, {"ledger", admin, "/ledger"},
		{"leased", alpha, "/resources/dev/alpha/bucket/scratch"}, {"new-quota", alpha, "/new/quota"},
		{"history", alpha, dns + "/history"}, {"roll-back", alpha, dns + "/roll-back/" + named.ID}, {"keep", alpha, dns + "/keep"},
		{"promote", alpha, dns + "/promote"}, {"changed", alpha, "/requests/" + changed.ID}, {"import", alpha, "/import/bucket"},
		{"in-the-way", alpha, "/requests/" + inTheWay.ID}, {"frozen", alpha, "/requests/" + frozen.ID}, {"attention", alpha, "/attention"},
		{"added", alpha, "/resources/dev/alpha/bucket/by-hand"}, {"import-review", reviewer2, "/requests/" + importing.ID},
		{"interrupted", admin, "/requests/" + cut.ID}, {"operations", admin, "/operations"}, {"states", admin, dns + "/state"},
		{"sign-in", "", "/sign-in"}, {"link", "", "/auth/link"}, {"reference", "", "/api/docs"},
		{"wide", alpha, "/new/cluster"}, {"deep", alpha, "/requests/" + deep.ID + "/amend"}, {"deep-request", alpha, "/requests/" + deep.ID},
		{"new-entry", alpha, "/new/store"}, {"own-part", alpha, "/requests/" + more.ID}, {"given", alpha, "/resources/dev/alpha/store/features"},
		{"change-entry", alpha, "/resources/dev/alpha/store/features/change"}, {"blamed", alpha, "/requests/" + deferred.ID},
		{"also-happens", reviewer2, "/requests/" + more.ID}, {"unclaimed", admin, "/unclaimed"},
		{"home-empty", beta, "/"}, {"team-empty", beta, "/teams/beta"}, {"not-found", beta, "/requests/" + done.ID}, {"forbidden", beta, "/inbox"},
		{"home", alpha, "/"}, {"form", alpha, "/new/bucket"}, {"resource-quota", alpha, "/resources/dev/alpha/quota/training"},
		{"resource-dns", alpha, "/resources/dev/alpha/dns/api"}, {"failed", alpha, "/requests/" + failed.ID}, {"team", alpha, "/teams/alpha"},
		{"new-dns", wordy, "/new/dns"}, {"change", wordy, "/resources/" + bucket + "/change"}, {"resource", wordy, "/resources/" + bucket},
		{"done", wordy, "/requests/" + done.ID}, {"handed-back", wordy, "/requests/" + handedBack.ID}, {"amend", wordy, "/requests/" + handedBack.ID + "/amend"},
		{"requests", wordy, "/requests"}, {"no-match", wordy, "/requests?q=nothing&phase=open"}, {"resources", wordy, "/resources"}, {"teams", wordy, "/teams"},
		{"profile", wordy, "/profile"}, {"tokens", wordy, "/tokens"},
		{"home-reviewer", reviewer2, "/"}, {"inbox", reviewer2, "/inbox"}, {"notifications", reviewer2, "/notifications"},
		{"review", reviewer2, "/requests/" + amended.ID}, {"large-plan", reviewer2, "/requests/" + large.ID}, {"merge-request", reviewer2, "/merge-requests/1"},
		{"home-admin", admin, "/"}, {"overview", admin, "/overview"}, {"people", admin, "/people"}, {"audit", admin, "/audit?action=request.submit"},
	}
}

// become gives the browser an account's cookies.
func (b browser) become(s *server, who string) {
	b.t.Helper()
	session := s.signedOut()
	if who == wordy || s.serve {
		session = s.signIn(who)
	} else if who != "" {
		session = s.demoSignIn(who)
	}
	site, err := url.Parse(s.URL)
	must(b.t, err)
	for _, cookie := range session.client.Jar.Cookies(site) {
		command(b, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: s.URL})
	}
}

const findViolations = `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
	.filter(v => v.impact === "serious" || v.impact === "critical").map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`

// notPages answer with a file, a redirect or a part of a page.
var notPages = regexp.MustCompile(`^/(api/(v1|openapi)|static|healthz|readyz|metrics|auth/(start|callback))|/(live|log|:run|export|endpoints|:version)$`)

func TestBrowserFindsEveryPageAccessibleInLightAndDarkAndOnAPhone(t *testing.T) {
	t.Parallel()
	unseen := map[string]bool{}
	for _, route := range registered(t) {
		if path, ok := strings.CutPrefix(route, "GET "); ok && !notPages.MatchString(path) {
			unseen["^"+regexp.MustCompile(`:\w+`).ReplaceAllString(path, "[^/]+")+`(\?|$)`] = true
		}
	}
	for _, furnished := range []func(*testing.T) (*server, []visit){furnish, furnishOnAForge} {
		s, visits := furnished(t)
		s.look(t, visits, unseen)
	}
	equal(t, "pages that were not visited", slices.Sorted(maps.Keys(unseen)), nil)
}

// furnishOnAForge has what takes a hosted forge: an external applier, and a change written by hand.
func furnishOnAForge(t *testing.T) (*server, []visit) {
	s := newOutside(t, forgetest.StartGitHub, byStatuses)
	unread, reported := s.ask("unread"), s.ask("reported")
	s.set(unread, planStatus, forge.Passed)
	scripted{outside: s}.plan(reported)
	s.approve(reviewer2, s.until(reported, "1 approval")).expect(200)
	s.until(reported, "Waiting for the applier to apply")
	for _, name := range []string{"one", "two", "three"} {
		s.land(s.inReview("dev/alpha/note/"+name, `{}`), "done")
	}
	clone, mrs := s.site.Clone(t), []api.Request{}
	for _, branch := range []string{longName, "larger-notes"} {
		clone.Git("checkout", "--quiet", "-b", branch, "origin/main")
		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = {one = 1, two = 0, three = -1}[var.name] }`+"\n# "+branch)
		clone.Push()
		mrs = append(mrs, api.Request{MergeRequest: &api.MergeRequest{Number: s.site.OpenMR(forgetest.Colleague, branch)}})
		s.awaitComment(mrs[len(mrs)-1], "3 resources")
	}
	waiting, planned, b := views.TrialPath(mrs[0].MergeRequest.Number), views.TrialPath(mrs[1].MergeRequest.Number), s.signIn(reviewer2)
	b.post(planned+"/release", url.Values{"commit": {b.page(planned).input("commit")}}).expect(303)
	s.awaitComment(mrs[1], "**Plans:**")
	s.release("plans") // These were of other roots than the applier's.
	s.release("applies")
	return s.server, []visit{
		{"applier-unread", reviewer2, "/requests/" + unread.ID}, {"applier-awaited", reviewer2, "/requests/" + reported.ID},
		{"hand-written", reviewer2, "/hand-written"}, {"hand-written-waiting", reviewer2, waiting}, {"hand-written-planned", reviewer2, planned},
	}
}

// look takes from unseen the routes that it visits.
func (s *server) look(t *testing.T, visits []visit, unseen map[string]bool) {
	axe, err := os.ReadFile(lab(t, "AXE"))
	must(t, err)
	b, who := openBrowser(t, "status of 404", "status of 403"), ""
	for _, v := range visits {
		maps.DeleteFunc(unseen, func(route string, _ bool) bool { return regexp.MustCompile(route).MatchString(v.path) })
		if v.who != who {
			b.become(s, v.who)
		}
		response, err := chromedp.RunResponse(b.ctx, chromedp.Navigate(s.URL+v.path))
		must(t, err)
		equal(t, "whether "+v.name+" is an error page", response.Status != 200, v.name == "not-found" || v.name == "forbidden")
		who = v.who
		evaluate[bool](b, string(axe)+"; true")
		for _, display := range []struct {
			width        int64
			scheme, name string
		}{{1280, "light", "light"}, {1280, "dark", "dark"}, {390, "light", "phone"}} {
			b.display(display.width, display.scheme)
			b.photograph(v.name + "-" + display.name)
			equal(t, "violations on "+v.name+", "+display.name, evaluate[[]string](b, findViolations), []string{})
			equal(t, "width of "+v.name+", "+display.name, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), true)
		}
	}
}
