// Package gitea speaks to Gitea 1.22 or later, and to Forgejo, through Gitea's SDK.
package gitea

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// API implements hosted.API.
type API struct {
	settings    hosted.Settings
	owner, name string
	http        *http.Client
	self        atomic.Pointer[string]
}

// New returns a client for the repo in the settings. It makes no network call.
func New(s hosted.Settings, client *http.Client) *API {
	a := &API{settings: s, http: client}
	a.owner, a.name = s.OwnerAndName()
	return a
}

// client is made for each call, since the SDK keeps the context in it.
func (a *API) client(ctx context.Context) *sdk.Client {
	// With no version to look up, nothing in it can fail.
	client, _ := sdk.NewClient(a.settings.URL, sdk.SetGiteaVersion(""), sdk.SetContext(ctx), sdk.SetHTTPClient(a.http),
		sdk.SetToken(a.settings.Token), sdk.SetUserAgent("Sutler"))
	return client
}

// collect reads pages until it has as many items as the server counts, or a page is empty. Several of Gitea's lists have
// no Link header.
func collect[T any](page func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	read := 0
	return hosted.Collect(func(number int) ([]T, int, error) {
		items, resp, err := page(sdk.ListOptions{Page: number, PageSize: 50})
		if err != nil || len(items) == 0 {
			return nil, 0, err
		}
		read += len(items)
		if total, err := strconv.Atoi(resp.Header.Get("X-Total-Count")); err == nil && read >= total {
			return items, 0, nil
		}
		return items, number + 1, nil
	})
}

// Self implements hosted.API.
func (a *API) Self(ctx context.Context) (string, error) {
	if known := a.self.Load(); known != nil {
		return *known, nil
	}
	me, _, err := a.client(ctx).GetMyUserInfo()
	if err != nil {
		return "", err
	}
	a.self.Store(&me.UserName)
	return me.UserName, nil
}

// GitLogin implements hosted.API.
func (a *API) GitLogin(context.Context) (string, string, error) {
	return "sutler", a.settings.Token, nil
}

// Pull implements hosted.API.
func (a *API) Pull(ctx context.Context, number int) (hosted.Pull, error) {
	pr, _, err := a.client(ctx).GetPullRequest(a.owner, a.name, int64(number))
	if err != nil {
		return hosted.Pull{}, err
	}
	return pull(pr), nil
}

// PullsFrom implements hosted.API. Gitea cannot list by branch, and finds one only with its base.
func (a *API) PullsFrom(ctx context.Context, branch, base string) ([]hosted.Pull, error) {
	pr, _, err := a.client(ctx).GetPullRequestByBaseHead(a.owner, a.name, base, branch)
	if _, none := hosted.Answered(err, http.StatusNotFound); none {
		return a.OpenPulls(ctx)
	}
	if err != nil {
		return nil, err
	}
	return []hosted.Pull{pull(pr)}, nil
}

// OpenPulls implements hosted.API.
func (a *API) OpenPulls(ctx context.Context) ([]hosted.Pull, error) {
	list, err := collect(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		options := sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen, Sort: "oldest"}
		return a.client(ctx).ListRepoPullRequests(a.owner, a.name, options)
	})
	list = slices.DeleteFunc(list, func(pr *sdk.PullRequest) bool { return pr == nil }) // Null is one that Gitea cannot read.
	return hosted.Map(list, pull), err
}

// Create implements hosted.API.
func (a *API) Create(ctx context.Context, draft forge.Draft, base string) (hosted.Pull, error) {
	options := sdk.CreatePullRequestOption{Head: draft.Branch, Base: base, Title: draft.Title, Body: draft.Body()}
	pr, _, err := a.client(ctx).CreatePullRequest(a.owner, a.name, options)
	if err != nil {
		return hosted.Pull{}, err
	}
	return pull(pr), nil
}

// Close implements hosted.API.
func (a *API) Close(ctx context.Context, number int) error {
	_, _, err := a.client(ctx).EditPullRequest(a.owner, a.name, int64(number), sdk.EditPullRequestOption{State: new(sdk.StateClosed)})
	return err
}

// pull converts a pull request. It takes the branch from the label, since the ref becomes refs/pull/N/head once the branch is deleted.
func pull(pr *sdk.PullRequest) hosted.Pull {
	p := hosted.Pull{MR: forge.MR{Number: int(pr.Index), URL: pr.HTMLURL, State: forge.Open, Author: login(pr.Poster)}}
	if pr.Head != nil && pr.Base != nil {
		p.Head, p.Base = pr.Head.Sha, pr.Base.Name
		if pr.Head.RepoID == pr.Base.RepoID {
			p.Branch = pr.Head.Name
		}
	}
	switch {
	case pr.HasMerged && pr.MergedCommitID != nil:
		p.State, p.MergeCommit = forge.Merged, *pr.MergedCommitID
	case pr.State == sdk.StateClosed:
		p.State = forge.Closed
	}
	return p
}

func login(user *sdk.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}
