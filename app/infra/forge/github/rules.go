package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// rules are a branch's classic protection and its rulesets together, as far as someone who is no admin can read them.
type rules struct {
	hosted.Protection
	// barred holds the merge methods that a ruleset forbids.
	barred map[string]bool
}

// The library's own types lack a branch's protection, and fail on rules that are newer than they are.
type (
	branch struct {
		Protected  bool `json:"protected"`
		Protection struct {
			Checks struct {
				Contexts []string `json:"contexts"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	rule struct {
		Type       string `json:"type"`
		Parameters struct {
			Checks  []struct{ Context string } `json:"required_status_checks"`
			Reviews int                        `json:"required_approving_review_count"`
			Methods []string                   `json:"allowed_merge_methods"`
		} `json:"parameters"`
	}
)

func get[T any](ctx context.Context, a *API, path string) (answer T, resp *gh.Response, err error) {
	req, err := a.client.NewRequest(http.MethodGet, "repos/"+a.settings.Repo+path, nil)
	if err != nil {
		return answer, nil, err
	}
	resp, err = a.client.Do(ctx, req, &answer)
	return answer, resp, err
}

func (a *API) rules(ctx context.Context, base string) (rules, error) {
	classic, _, err := get[branch](ctx, a, "/branches/"+url.PathEscape(base))
	if err != nil {
		return rules{}, err
	}
	r := rules{hosted.Protection{Protected: classic.Protected, Checks: classic.Protection.Checks.Contexts}, map[string]bool{}}
	list, err := collect(func(page gh.ListOptions) ([]rule, *gh.Response, error) {
		return get[[]rule](ctx, a, fmt.Sprintf("/rules/branches/%s?page=%d&per_page=%d", url.PathEscape(base), page.Page, page.PerPage))
	})
	if hosted.Denied(err) { // Not every plan and version has rulesets.
		return r, nil
	}
	for _, rule := range list {
		r.add(rule)
	}
	return r, err
}

func (r *rules) add(rule rule) {
	r.Protected = true
	r.Queue = r.Queue || rule.Type == "merge_queue"
	r.Reviews = max(r.Reviews, rule.Parameters.Reviews)
	for _, check := range rule.Parameters.Checks {
		r.Checks = append(r.Checks, check.Context)
	}
	for _, method := range []string{"merge", "squash", "rebase"} {
		allowed := rule.Parameters.Methods
		notListed := allowed != nil && !slices.Contains(allowed, method)
		notLinear := method == "merge" && rule.Type == "required_linear_history"
		if notListed || notLinear {
			r.barred[method] = true
		}
	}
}

// methods says which merge methods both the repo's settings and the rules allow.
func (r rules) methods(repo *gh.Repository) map[string]bool {
	settings := map[string]*bool{"merge": repo.AllowMergeCommit, "squash": repo.AllowSquashMerge, "rebase": repo.AllowRebaseMerge}
	allowed := map[string]bool{}
	for method, on := range settings {
		allowed[method] = (on == nil || *on) && !r.barred[method] // The setting is nil for a token that may not see it.
	}
	return allowed
}
