// Package github speaks to GitHub and GitHub Enterprise, with a token or as an App.
package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	gh "github.com/google/go-github/v60/github"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// API implements hosted.API.
type API struct {
	settings    hosted.Settings
	owner, name string
	client      *gh.Client
	// app is nil where a token is used.
	app  *app
	self atomic.Pointer[string]
}

// New returns a client for the repo in the settings. It makes no network call.
func New(s hosted.Settings, client *http.Client) (*API, error) {
	base, err := url.Parse(apiURL(s.URL))
	if err != nil {
		return nil, err
	}
	connect := func(transport http.RoundTripper) *gh.Client {
		c := gh.NewClient(&http.Client{Transport: transport, Timeout: client.Timeout})
		c.BaseURL, c.UserAgent = base, "Sutler"
		return c
	}
	a := &API{settings: s}
	a.owner, a.name = s.OwnerAndName()
	if s.AppID == 0 {
		a.client = connect(client.Transport).WithAuthToken(s.Token)
		return a, nil
	}
	a.app, err = newApp(s, client.Transport, connect)
	a.client = connect(a.app)
	return a, err
}

// apiURL has a host of its own on GitHub's clouds, and a path on Enterprise Server.
func apiURL(web string) string {
	if web == "https://github.com" || strings.HasSuffix(web, ".ghe.com") {
		return strings.Replace(web, "://", "://api.", 1) + "/"
	}
	return web + "/api/v3/"
}

func collect[T any](page func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	return hosted.Collect(func(number int) ([]T, int, error) {
		items, resp, err := page(gh.ListOptions{Page: number, PerPage: 100})
		if err != nil {
			return nil, 0, err
		}
		return items, resp.NextPage, nil
	})
}

// Self implements hosted.API.
func (a *API) Self(ctx context.Context) (string, error) {
	if a.app != nil {
		installed, err := a.app.installed(ctx)
		if err != nil {
			return "", err
		}
		return installed.GetAppSlug() + "[bot]", nil
	}
	if known := a.self.Load(); known != nil {
		return *known, nil
	}
	me, _, err := a.client.Users.Get(ctx, "")
	if err != nil {
		return "", err
	}
	a.self.Store(me.Login)
	return me.GetLogin(), nil
}

// GitLogin implements hosted.API.
func (a *API) GitLogin(ctx context.Context) (user, token string, err error) {
	const tokenUser = "x-access-token"
	if a.app == nil {
		return tokenUser, a.settings.Token, nil
	}
	token, err = a.app.token(ctx)
	return tokenUser, token, err
}

// Pull implements hosted.API.
func (a *API) Pull(ctx context.Context, number int) (hosted.Pull, error) {
	pr, _, err := a.client.PullRequests.Get(ctx, a.owner, a.name, number)
	return pull(pr), err
}

// PullsFrom implements hosted.API. GitHub ignores a head without its owner.
func (a *API) PullsFrom(ctx context.Context, branch, _ string) ([]hosted.Pull, error) {
	return a.list(ctx, "all", a.owner+":"+branch)
}

// OpenPulls implements hosted.API.
func (a *API) OpenPulls(ctx context.Context) ([]hosted.Pull, error) { return a.list(ctx, "open", "") }

func (a *API) list(ctx context.Context, state, head string) ([]hosted.Pull, error) {
	list, err := collect(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		options := &gh.PullRequestListOptions{ListOptions: page, State: state, Head: head, Direction: "asc"}
		return a.client.PullRequests.List(ctx, a.owner, a.name, options)
	})
	return hosted.Map(list, pull), err
}

// Create implements hosted.API.
func (a *API) Create(ctx context.Context, draft forge.Draft, base string) (hosted.Pull, error) {
	options := &gh.NewPullRequest{Head: &draft.Branch, Base: &base, Title: &draft.Title, Body: new(draft.Body())}
	pr, _, err := a.client.PullRequests.Create(ctx, a.owner, a.name, options)
	return pull(pr), err
}

// Close implements hosted.API.
func (a *API) Close(ctx context.Context, number int) error {
	_, _, err := a.client.PullRequests.Edit(ctx, a.owner, a.name, number, &gh.PullRequest{State: new("closed")})
	return err
}

// pull converts a pull request. It goes by merged_at, since lists leave merged out. Before the merge, merge_commit_sha is
// only GitHub's test merge.
func pull(pr *gh.PullRequest) hosted.Pull {
	p := hosted.Pull{Base: pr.GetBase().GetRef(), MR: forge.MR{
		Number: pr.GetNumber(), URL: pr.GetHTMLURL(), State: forge.Open, Author: pr.GetUser().GetLogin(), Head: pr.GetHead().GetSHA(),
	}}
	if pr.GetHead().GetRepo().GetID() == pr.GetBase().GetRepo().GetID() {
		p.Branch = pr.GetHead().GetRef()
	}
	switch {
	case !pr.GetMergedAt().IsZero():
		p.State, p.MergeCommit = forge.Merged, pr.GetMergeCommitSHA()
	case pr.GetState() == "closed":
		p.State = forge.Closed
	}
	return p
}
