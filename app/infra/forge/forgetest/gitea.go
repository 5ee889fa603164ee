package forgetest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// GiteaPassword is that of every account that a test makes.
const GiteaPassword = "lab-only-password"

// Gitea is a new private repo on the lab's real server, which outlives a test.
type Gitea struct {
	t      testing.TB
	url    string
	suffix string
	// as holds each account's client.
	as map[string]*sdk.Client
}

const giteaRepo = "platform"

// StartGitea is a Start. It needs the lab. The site's Hand is a *Gitea, and Bot has the rights that the docs name.
func StartGitea(t *testing.T, dir string) Site { return NewGitea(t, dir) }

// NewGitea is StartGitea for a benchmark too.
func NewGitea(t testing.TB, dir string) Site {
	t.Helper()
	g := &Gitea{t: t, url: os.Getenv("LAB_GITEA"), suffix: "-" + strings.ToLower(rand.Text()[:6]), as: map[string]*sdk.Client{}}
	if g.url == "" {
		t.Fatal("LAB_GITEA is not set; run these tests with `make test-lab`")
	}
	admin := g.connect(sdk.SetBasicAuth(os.Getenv("LAB_GITEA_USER"), os.Getenv("LAB_GITEA_PASSWORD")))
	for _, who := range []string{Bot, Maintainer, Colleague, Reader} {
		g.made(admin.AdminCreateUser(sdk.CreateUserOption{
			Username: g.Login(who), Email: g.Login(who) + "@lab.test", Password: GiteaPassword, MustChangePassword: new(false),
		}))
		g.as[who] = g.connect(sdk.SetBasicAuth(g.Login(who), GiteaPassword))
	}
	g.made(g.owner().CreateRepo(sdk.CreateRepoOption{Name: giteaRepo, Private: true, DefaultBranch: "main"}))
	for who, access := range map[string]sdk.AccessMode{Bot: sdk.AccessModeWrite, Colleague: sdk.AccessModeWrite, Reader: sdk.AccessModeRead} {
		g.did(g.owner().AddCollaborator(g.Login(Maintainer), giteaRepo, g.Login(who), sdk.AddCollaboratorOption{Permission: &access}))
	}
	repo, line := g.Login(Maintainer)+"/"+giteaRepo, newLine(t, g.url)
	origin := strings.Replace(g.url, "://", "://"+g.Login(Maintainer)+":"+GiteaPassword+"@", 1) + "/" + repo + ".git"
	testrepo.Checkout{T: t, Dir: dir}.Git("push", "--quiet", origin, "HEAD:main")
	Await(t, "Gitea has taken in the first push", func() bool {
		found, _, err := g.owner().GetRepo(g.Login(Maintainer), giteaRepo)
		return err == nil && !found.Empty
	})
	token := g.Token("write:repository", "write:issue", "read:user")
	return Site{Hand: g, Settings: settings(hosted.Gitea, line, repo, token), Line: line, origin: origin}
}

func (g *Gitea) connect(login sdk.ClientOption) *sdk.Client {
	client, err := sdk.NewClient(g.url, login, sdk.SetGiteaVersion(""))
	g.did(nil, err)
	return client
}

func (g *Gitea) owner() *sdk.Client { return g.as[Maintainer] }

func (g *Gitea) did(_ *sdk.Response, err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *Gitea) made(_ any, resp *sdk.Response, err error) { g.t.Helper(); g.did(resp, err) }

// Token makes one of Bot's.
func (g *Gitea) Token(scopes ...sdk.AccessTokenScope) string { return g.TokenOf(Bot, scopes...) }

// TokenOf makes one of any account's.
func (g *Gitea) TokenOf(who string, scopes ...sdk.AccessTokenScope) string {
	token, resp, err := g.as[who].CreateAccessToken(sdk.CreateAccessTokenOption{Name: rand.Text(), Scopes: scopes})
	g.did(resp, err)
	return token.Token
}

// Login implements Hand.
func (g *Gitea) Login(who string) string { return who + g.suffix }

// Unprotect implements Hand.
func (g *Gitea) Unprotect() {
	_, _ = g.owner().DeleteBranchProtection(g.Login(Maintainer), giteaRepo, "main") // There may be none.
}

// Protect implements Hand.
func (g *Gitea) Protect(rules Rules) {
	g.Unprotect()
	g.made(g.owner().CreateBranchProtection(g.Login(Maintainer), giteaRepo, sdk.CreateBranchProtectionOption{
		RuleName: "main", EnablePush: true, EnablePushWhitelist: true, PushWhitelistUsernames: []string{g.Login(Maintainer)},
		EnableStatusCheck: len(rules.Checks) > 0, StatusCheckContexts: rules.Checks,
		RequiredApprovals: int64(rules.Reviews), BlockOnOutdatedBranch: rules.UpToDate,
	}))
}

// Allow limits the repo to one merge style.
func (g *Gitea) Allow(style sdk.MergeStyle) {
	g.made(g.owner().EditRepo(g.Login(Maintainer), giteaRepo, sdk.EditRepoOption{
		HasPullRequests: new(true), DefaultMergeStyle: &style,
		AllowMerge: new(false), AllowRebaseMerge: new(false), AllowSquash: new(style == sdk.MergeStyleSquash),
		AllowRebase: new(style == sdk.MergeStyleRebase), AllowFastForwardOnlyMerge: new(style == "fast-forward-only"),
	}))
}

// AddHook implements Hand.
func (g *Gitea) AddHook(url, secret string) {
	g.made(g.owner().CreateRepoHook(g.Login(Maintainer), giteaRepo, sdk.CreateHookOption{
		Type: sdk.HookTypeGitea, Active: true, Events: []string{"push", "pull_request"},
		Config: map[string]string{"url": url, "secret": secret, "content_type": "json"},
	}))
}

// OpenMR implements Hand.
func (g *Gitea) OpenMR(who, branch string) int {
	draft := sdk.CreatePullRequestOption{Head: branch, Base: "main", Title: "By hand"}
	pr, resp, err := g.as[who].CreatePullRequest(g.Login(Maintainer), giteaRepo, draft)
	g.did(resp, err)
	return int(pr.Index)
}

// CloseMR implements Hand.
func (g *Gitea) CloseMR(number int) {
	g.made(g.owner().EditPullRequest(g.Login(Maintainer), giteaRepo, int64(number), sdk.EditPullRequestOption{State: new(sdk.StateClosed)}))
}

// DeleteMR removes every trace of one.
func (g *Gitea) DeleteMR(number int) {
	g.did(g.owner().DeleteIssue(g.Login(Maintainer), giteaRepo, int64(number)))
}

// MergeMR implements Hand.
func (g *Gitea) MergeMR(number int) (merged bool) {
	clients, err := hosted.NewClients(hosted.Settings{}, time.Now) // For the message of a refusal.
	g.did(nil, err)
	client, err := sdk.NewClient(g.url,
		sdk.SetBasicAuth(g.Login(Maintainer), GiteaPassword), sdk.SetGiteaVersion(""), sdk.SetHTTPClient(clients.API))
	g.did(nil, err)
	Await(g.t, "Gitea has checked the merge request", func() bool {
		squash := sdk.MergePullRequestOption{Style: sdk.MergeStyleSquash}
		merged, _, err = client.MergePullRequest(g.Login(Maintainer), giteaRepo, int64(number), squash)
		message, _ := hosted.Answered(err, http.StatusMethodNotAllowed)
		return !strings.Contains(message, "try again later")
	})
	return merged
}

// Retarget implements Hand.
func (g *Gitea) Retarget(number int, base string) {
	g.made(g.owner().EditPullRequest(g.Login(Maintainer), giteaRepo, int64(number), sdk.EditPullRequestOption{Base: base}))
}

// Review implements Hand. It first waits for Gitea to take in the last push, which it does in the background.
func (g *Gitea) Review(who string, number int, approve bool) {
	Await(g.t, "Gitea has checked the merge request", func() bool {
		pr, _, err := g.owner().GetPullRequest(g.Login(Maintainer), giteaRepo, int64(number))
		refs, _, refErr := g.owner().GetRepoRefs(g.Login(Maintainer), giteaRepo, fmt.Sprintf("pull/%d/head", number))
		return err == nil && refErr == nil && pr.Mergeable && refs[0].Object.SHA == pr.Head.Sha
	})
	review := sdk.CreatePullReviewOptions{State: sdk.ReviewStateRequestChanges, Body: "Reviewed."}
	if approve {
		review.State = sdk.ReviewStateApproved
	}
	g.made(g.as[who].CreatePullReview(g.Login(Maintainer), giteaRepo, int64(number), review))
}

// Dismiss implements Hand.
func (g *Gitea) Dismiss(who string, number int) {
	reviews, resp, err := g.owner().ListPullReviews(g.Login(Maintainer), giteaRepo, int64(number), sdk.ListPullReviewsOptions{})
	g.did(resp, err)
	for _, review := range reviews {
		if review.Reviewer.UserName == g.Login(who) && !review.Dismissed {
			dismissal := sdk.DismissPullReviewOptions{Message: "Dismissed."}
			g.did(g.owner().DismissPullReview(g.Login(Maintainer), giteaRepo, int64(number), review.ID, dismissal))
		}
	}
}

// Comment implements Hand.
func (g *Gitea) Comment(who string, number int, body string) {
	g.made(g.as[who].CreateIssueComment(g.Login(Maintainer), giteaRepo, int64(number), sdk.CreateIssueCommentOption{Body: body}))
}

var giteaStates = map[sdk.StatusState]forge.CheckState{
	sdk.StatusPending: forge.Pending, sdk.StatusSuccess: forge.Passed, sdk.StatusFailure: forge.Failed,
}

// SetCheck implements Hand.
func (g *Gitea) SetCheck(commit, name string, state forge.CheckState) {
	g.SetCheckAs(Maintainer, commit, name, state)
}

// SetCheckAs implements Hand.
func (g *Gitea) SetCheckAs(who, commit, name string, state forge.CheckState) {
	for theirs, ours := range giteaStates {
		if ours == state {
			g.made(g.as[who].CreateStatus(g.Login(Maintainer), giteaRepo, commit, sdk.CreateStatusOption{Context: name, State: theirs}))
		}
	}
}

// Notifications counts those that an account has had.
func (g *Gitea) Notifications(who string) int64 {
	count, resp, err := g.as[who].CheckNotifications()
	g.did(resp, err)
	return count
}

// MRs implements Hand.
func (g *Gitea) MRs() (views []View) {
	pulls, resp, err := g.owner().ListRepoPullRequests(g.Login(Maintainer), giteaRepo, sdk.ListPullRequestsOptions{State: sdk.StateAll})
	g.did(resp, err)
	slices.SortFunc(pulls, func(a, b *sdk.PullRequest) int { return int(a.Index - b.Index) })
	for _, pr := range pulls {
		view := View{Title: pr.Title, Body: pr.Body, State: forge.State(pr.State), Head: pr.Head.Sha, Checks: map[string]forge.CheckState{}}
		if pr.HasMerged {
			view.State = forge.Merged
		}
		comments, resp, err := g.owner().ListIssueComments(g.Login(Maintainer), giteaRepo, pr.Index, sdk.ListIssueCommentOptions{})
		g.did(resp, err)
		for _, c := range slices.DeleteFunc(comments, func(c *sdk.Comment) bool { return c.Poster.UserName != g.Login(Bot) }) {
			view.Comments = append(view.Comments, c.Body)
		}
		// A new merge request has no head for a moment.
		if combined, _, err := g.owner().GetCombinedStatus(g.Login(Maintainer), giteaRepo, view.Head); err == nil {
			for _, status := range combined.Statuses {
				view.Checks[status.Context] = giteaStates[status.State]
			}
		}
		views = append(views, view)
	}
	return views
}
