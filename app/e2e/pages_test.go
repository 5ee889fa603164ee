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
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/views/paths"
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
func furnish(t *testing.T) (*Server, []visit) {
	s := NewServer(t).BehindFakeSSO()
	s.Write("server.hcl", fmt.Sprintf(`
notify "platform-chat" {
  slack  = %q
  topics = ["review", "failed"]
}
notify "inventory" {
  webhook = %q
  secret  = %q
  teams   = ["alpha", "gamma"]
}`, NewReceiver(t, 404).URL, NewReceiver(t, 200).URL, SigningSecret))
	s.Serve, s.Args = false, []string{"--config", s.Scratch + "/server.hcl"}
	s.Start().SSO.Set(wordy, oidctest.User{IDToken: oidctest.Claims{
		"groups": []string{"ml-alpha", "ml-beta", "отдел-машинного-обучения", "데이터-플랫폼"}, "name": "Учётная запись группы ранжирования 순위 모델 그룹 공용 계정",
	}})
	s.Tokens[wordy] = s.SignIn(wordy).MakeToken("ночная выгрузка 야간 내보내기", "")
	s.SignIn(wordy).MakeServiceAccount("alpha/deploy-pipeline", url.Values{"actions": {"create", "update"}, "description": {"Выкладка 배포"}})
	repo := s.Clone()
	repo.Write("modules/fleet/main.tf", fleetModule)
	repo.Replace("sutler.hcl", `kind "dns"`, "kind \"fleet\" { module = \"modules/fleet\" }\nkind \"dns\"")
	repo.Replace("sutler.hcl", "# credentials_hint", "credentials_hint")
	addWideAndShared(t, repo)
	repo.Push()

	ask := func(who, action, resource, values, reason string) api.Request {
		submission := s.Submission(action, resource, values)
		submission.Reason = reason
		return s.Await(s.Submit(who, submission), "in_review")
	}
	bucket := "dev/alpha/bucket/" + longName
	done := s.Land(ask(wordy, "create", bucket, `{"lifecycle_days": 90, "description": "Контрольные точки, 체크포인트"}`, longWords), "done")
	s.Land(ask(Alpha, "create", "dev/alpha/quota/training", `{"gpus": 2}`, "Fine-tuning the ranker."), "done")
	named := s.Land(ask(Alpha, "create", "dev/alpha/dns/api", `{"records": ["192.0.2.10"]}`, "A stable name for the model server."), "done")
	s.Land(ask(Alpha, "create", "dev/alpha/fleet/workers", `{}`, "Batch inference."), "done")
	failed := s.Land(ask(Alpha, "create", "dev/alpha/fleet/canary", `{"image": "broken"}`, "Try the new image."), "failed")
	large := ask(wordy, "update", "dev/alpha/fleet/workers", `{"size": 2000, "image": "v2"}`, longWords)
	ask(Alpha, "create", "prod/alpha/bucket/models", `{"versioning": true}`, "Released models, kept for good.")

	handedBack := ask(wordy, "create", "dev/alpha/quota/"+longName, `{"gpus": 32}`, longWords)
	s.Decide(Reviewer2, "request-changes", handedBack, api.Explanation{Reason: "32 — это весь кластер.\n8개면 충분할까요?"}).Expect(200)
	amended := ask(Alpha, "update", "dev/alpha/quota/training", `{"gpus": 16, "memory": "256Gi"}`, "The larger ranker needs more GPUs until the launch.")
	seen := s.DemoSignIn(Reviewer2)
	seen.Post("/requests/"+amended.ID+"/request-changes", url.Values{"reason": {"Dev has 16 GPUs in all. Would 8 do?"}}).Expect(303)
	seen.Page("/requests/" + amended.ID).Expect(200)
	s.Decide(Alpha, "amend", amended, api.Amendment{Values: s.Values(`{"gpus": 8}`), Reason: "8 will do, with a smaller batch."}).Expect(200)
	s.Await(amended, "in_review")

	s.Call(Admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: "store", Key: "features", Team: "alpha"}).Expect(200)
	more := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/store/runs", `{"size": 20, "rules": [{"prefix": "tmp/", "action": "drop"}]}`)), "held")
	deep := ask(Alpha, "create", "dev/alpha/cluster/training", deepValues, "A cluster for the ranker.")
	deferred := s.Await(s.Submit(Alpha, s.Submission("create", "prod/alpha/store/drafts", `{"note": "forbidden"}`)), "held")

	cut := ask(Alpha, "create", "dev/alpha/fleet/cut-off", `{"image": "fatal"}`, "One more image.")
	s.Land(cut, "interrupted")

	s.ConfigureDev("price \"quota\" {\nfield = \"gpus\"\nmonthly = 1500\n}\nprice \"bucket\" { monthly = 12 }")
	scratch := s.Submission("create", "dev/alpha/bucket/scratch", `{"lifecycle_days": 365, "versioning": true}`)
	scratch.ExpiresAt = "30 days"
	s.Land(s.Await(s.Submit(Alpha, scratch), "in_review"), "done")
	losing := ask(Alpha, "update", "dev/alpha/bucket/scratch", `{"lifecycle_days": 30, "versioning": false}`, "It has grown too big.")
	repo.Git("pull", "--quiet")
	repo.Write("policies/gpus.rego", `package main
deny contains "A new namespace may have 8 GPUs. Ask for more once it is in use." if data.sutler.request.name == "greedy"
warn contains "The reason names no project." if data.sutler.request.name == "greedy"`)
	repo.Push()
	denied := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/quota/greedy", `{"gpus": 12}`)), "held")

	changed := s.Land(ask(Alpha, "update", "dev/alpha/dns/api", `{"ttl": 60}`, "Before the move."), "done")
	s.Tamper("PUT", "record/api.alpha.dev.sandbox.test", `{"name": "api.alpha.dev.sandbox.test", "type": "A", "records": ["192.0.2.99"], "ttl": 5}`)
	s.CheckDrift("dev/alpha/dns/api")
	s.Tamper("POST", "record/old.alpha.dev.sandbox.test", RecordJSON("old.alpha.dev.sandbox.test", 300))
	inTheWay := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/dns/old", `{"records": ["192.0.2.1"]}`)), "held")
	s.Tamper("POST", "bucket/alpha-dev-archive", `{"name": "alpha-dev-archive", "versioning": false}`)
	importing := ask(Alpha, "import", "dev/alpha/bucket/archive", `{"versioning": true}`, "Made in the console last year.")
	frozen := ask(Alpha, "create", "prod/alpha/dns/status", `{"records": ["192.0.2.3"]}`, "A status page.")
	s.Call(Admin, "POST", "/freezes", api.FreezeWish{Covers: "prod", Until: "3d", Reason: longWords}).Expect(201)
	for _, step := range [][2]string{{Reviewer1, "approve"}, {Reviewer2, "approve"}, {Reviewer2, "apply"}} {
		s.Decide(step[0], step[1], frozen, api.Consent{Seal: frozen.Seal}).Expect(200)
	}
	s.AwaitPause(frozen)
	repo.Git("pull", "--quiet")
	repo.Write("environments/dev/alpha/bucket/by-hand.tfvars", "versioning = true\n")
	repo.Write("modules/s3-bucket/README.md", "Changed.\n")
	repo.Push()

	rejected := ask(Alpha, "create", "dev/alpha/dns/old-api", `{"records": ["192.0.2.4"]}`, "For the clients that have not moved.")
	s.Decide(Reviewer2, "reject", rejected, api.Explanation{Reason: "That address is being retired."}).Expect(200)

	s.CheckSetup("prove")
	withRequirements := furnishRequirements(s)

	const dns = "/resources/dev/alpha/dns/api"
	return s, append(withRequirements, []visit{
		{"loses-data", Reviewer2, "/requests/" + losing.ID}, {"denied", Admin, "/requests/" + denied.ID}, {"ledger", Admin, "/ledger"},
		{"rejected", Alpha, "/requests/" + rejected.ID}, {"again", Alpha, "/requests/" + rejected.ID + "/again"},
		{"leased", Alpha, "/resources/dev/alpha/bucket/scratch"}, {"new-quota", Alpha, "/new/quota"},
		{"history", Alpha, dns + "/history"}, {"roll-back", Alpha, dns + "/roll-back/" + named.ID}, {"keep", Alpha, dns + "/keep"},
		{"transfer", Alpha, "/resources/dev/alpha/bucket/scratch/transfer?to_team=beta"}, {"transfer-all", Alpha, "/teams/alpha/transfer?to_team=beta"},
		{"promote", Alpha, dns + "/promote"}, {"changed", Alpha, "/requests/" + changed.ID}, {"import", Alpha, "/import/bucket"},
		{"in-the-way", Alpha, "/requests/" + inTheWay.ID}, {"frozen", Alpha, "/requests/" + frozen.ID}, {"attention", Alpha, "/attention"},
		{"added", Alpha, "/resources/dev/alpha/bucket/by-hand"}, {"import-review", Reviewer2, "/requests/" + importing.ID},
		{"interrupted", Admin, "/requests/" + cut.ID}, {"operations", Admin, "/operations"}, {"states", Admin, dns + "/state"},
		{"sign-in", "", "/sign-in"}, {"link", "", "/auth/link"}, {"reference", "", "/api/docs"},
		{"wide", Alpha, "/new/cluster"}, {"deep", Alpha, "/requests/" + deep.ID + "/amend"}, {"deep-request", Alpha, "/requests/" + deep.ID},
		{"new-entry", Alpha, "/new/store"}, {"own-part", Alpha, "/requests/" + more.ID}, {"given", Alpha, "/resources/dev/alpha/store/features"},
		{"change-entry", Alpha, "/resources/dev/alpha/store/features/change"}, {"blamed", Alpha, "/requests/" + deferred.ID},
		{"also-happens", Reviewer2, "/requests/" + more.ID}, {"unclaimed", Admin, "/unclaimed"},
		{"home-empty", Beta, "/"}, {"team-empty", Beta, "/teams/beta"}, {"not-found", Beta, "/requests/" + done.ID}, {"forbidden", Beta, "/inbox"},
		{"home", Alpha, "/"}, {"form", Alpha, "/new/bucket"}, {"resource-quota", Alpha, "/resources/dev/alpha/quota/training"},
		{"resource-dns", Alpha, "/resources/dev/alpha/dns/api"}, {"failed", Alpha, "/requests/" + failed.ID}, {"team", Alpha, "/teams/alpha"},
		{"new-dns", wordy, "/new/dns"}, {"change", wordy, "/resources/" + bucket + "/change"}, {"resource", wordy, "/resources/" + bucket},
		{"done", wordy, "/requests/" + done.ID}, {"handed-back", wordy, "/requests/" + handedBack.ID}, {"amend", wordy, "/requests/" + handedBack.ID + "/amend"},
		{"requests", wordy, "/requests"}, {"no-match", wordy, "/requests?q=nothing&phase=open"}, {"resources", wordy, "/resources"}, {"teams", wordy, "/teams"},
		{"profile", wordy, "/profile"}, {"tokens", wordy, "/tokens"},
		{"service-accounts", wordy, "/service-accounts"}, {"service-account", wordy, "/service-accounts/alpha/deploy-pipeline"},
		{"home-reviewer", Reviewer2, "/"}, {"inbox", Reviewer2, "/inbox"}, {"approve-several", Reviewer2, "/inbox/approve"}, {"notifications", Reviewer2, "/notifications"},
		{"review", Reviewer2, "/requests/" + amended.ID}, {"large-plan", Reviewer2, "/requests/" + large.ID}, {"merge-request", Reviewer2, "/merge-requests/1"},
		{"setup", Admin, paths.Setup},
		{"home-admin", Admin, "/"}, {"overview", Admin, "/overview"}, {"people", Admin, "/people"}, {"audit", Admin, "/audit?action=request.submit"},
	}...)
}

// become gives the browser an account's cookies.
func (b browser) become(s *Server, who string) {
	b.t.Helper()
	session := s.SignedOut()
	if who == wordy || s.Serve {
		session = s.SignIn(who)
	} else if who != "" {
		session = s.DemoSignIn(who)
	}
	site, err := url.Parse(s.URL)
	Must(b.t, err)
	for _, cookie := range session.HTTP.Jar.Cookies(site) {
		command(b, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: s.URL})
	}
}

const findViolations = `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
	.filter(v => v.impact === "serious" || v.impact === "critical").map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`

// notPages answer with a file, a redirect or a part of a page.
var notPages = regexp.MustCompile(`^/(api/(v1|openapi)|static|healthz|readyz|metrics|auth/(start|callback))|/(live|count|next|log|:run|export|endpoints|:version)$`)

func TestBrowserFindsEveryPageAccessibleInLightAndDarkAndOnAPhone(t *testing.T) {
	t.Parallel()
	unseen := map[string]bool{}
	for _, route := range Routes(t) {
		if path, ok := strings.CutPrefix(route, "GET "); ok && !notPages.MatchString(path) {
			unseen["^"+regexp.MustCompile(`:\w+`).ReplaceAllString(path, "[^/]+")+`(\?|$)`] = true
		}
	}
	for _, furnished := range []func(*testing.T) (*Server, []visit){furnish, furnishOnAForge, furnishReferences, furnishBundles} {
		s, visits := furnished(t)
		lookAtPages(s, t, visits, unseen)
	}
	Equal(t, "pages that were not visited", slices.Sorted(maps.Keys(unseen)), nil)
}

// furnishOnAForge has what takes a hosted forge: an external applier, and a change written by hand.
func furnishOnAForge(t *testing.T) (*Server, []visit) {
	s := NewMixed(t, forgetest.StartGitHub, ByStatuses)
	unread, reported := s.Ask("unread"), s.Ask("reported")
	s.SetStatus(unread, PlanStatus, forge.Passed)
	ScriptedApplier{External: s}.Plan(reported)
	s.Approve(Reviewer2, s.Until(reported, "1 approval")).Expect(200)
	s.Until(reported, "pipeline to apply")
	for _, name := range []string{"one", "two", "three"} {
		s.Land(s.InReview("dev/alpha/note/"+name, `{}`), "done")
	}
	clone, mrs := s.Site.Clone(t), []api.Request{}
	for _, branch := range []string{longName, "larger-notes"} {
		clone.Git("checkout", "--quiet", "-b", branch, "origin/main")
		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = {one = 1, two = 0, three = -1}[var.name] }`+"\n# "+branch)
		clone.Push()
		mrs = append(mrs, api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, branch)}})
		s.AwaitComment(mrs[len(mrs)-1], "3 resources")
	}
	waiting, planned, b := paths.ManualMR(mrs[0].MergeRequest.Number), paths.ManualMR(mrs[1].MergeRequest.Number), s.SignIn(Reviewer2)
	b.Post(planned+"/release", url.Values{"commit": {b.Page(planned).Input("commit")}}).Expect(303)
	s.AwaitComment(mrs[1], "**Plans:**")
	return s.Server, []visit{
		{"applier-unread", Reviewer2, "/requests/" + unread.ID}, {"applier-awaited", Reviewer2, "/requests/" + reported.ID},
		{"hand-written", Reviewer2, "/hand-written"}, {"hand-written-waiting", Reviewer2, waiting}, {"hand-written-planned", Reviewer2, planned},
	}
}

// lookAtPages takes from unseen the routes that it visits.
func lookAtPages(s *Server, t *testing.T, visits []visit, unseen map[string]bool) {
	axe, err := os.ReadFile(lab(t, "AXE"))
	Must(t, err)
	b, who := openBrowser(t, "status of 404", "status of 403"), ""
	for _, v := range visits {
		maps.DeleteFunc(unseen, func(route string, _ bool) bool { return regexp.MustCompile(route).MatchString(v.path) })
		if v.who != who {
			b.become(s, v.who)
		}
		response, err := chromedp.RunResponse(b.ctx, chromedp.Navigate(s.URL+v.path))
		Must(t, err)
		Equal(t, "whether "+v.name+" is an error page", response.Status != 200, v.name == "not-found" || v.name == "forbidden")
		who = v.who
		evaluate[bool](b, string(axe)+"; true")
		for _, display := range []struct {
			width        int64
			scheme, name string
		}{{1280, "light", "light"}, {1280, "dark", "dark"}, {390, "light", "phone"}} {
			b.display(display.width, display.scheme)
			b.photograph(v.name + "-" + display.name)
			Equal(t, "violations on "+v.name+", "+display.name, evaluate[[]string](b, findViolations), []string{})
			Equal(t, "width of "+v.name+", "+display.name, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), true)
		}
	}
}
