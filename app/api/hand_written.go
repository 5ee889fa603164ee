package api

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/manualmrs"
)

// HandWritten is a pull request to the platform repository that a person opened without Sutler.
type HandWritten struct {
	Number     int    `json:"number"`
	Label      string `json:"label" doc:"Its name in the git server's own words, such as: pull request #12."`
	URL        string `json:"url"`
	Author     string `json:"author"`
	Branch     string `json:"branch"`
	Commit     string `json:"commit" doc:"Its newest commit. Read this commit, and then send its ID to release it."`
	State      string `json:"state"`
	Resources  int    `json:"resources" doc:"How many resources it affects."`
	Problem    string `json:"problem,omitempty" doc:"Why nothing can be planned."`
	ReleasedBy string `json:"released_by,omitempty" doc:"The reviewer who allowed Sutler to plan this commit."`
	Planning   bool   `json:"planning" doc:"True from the release until all its plans have ended."`
	Summary    string `json:"summary,omitempty" doc:"What the plans do to the resources, in words."`
	CanRelease bool   `json:"can_release"`

	Warnings []HandWrittenWarning `json:"warnings,omitempty" doc:"The resources that it would leave without their team, code or values."`
}

// HandWrittenWarning says that a hand-written pull request removes something that resources depend on, or moves their files.
type HandWrittenWarning struct {
	Headline  string   `json:"headline"`
	Advice    string   `json:"advice"`
	Resources []string `json:"resources,omitempty"`
	Requests  []string `json:"requests,omitempty" doc:"The IDs of the open requests that it is about."`
}

// HandWrittenDetail is a hand-written pull request with its plans.
type HandWrittenDetail struct {
	HandWritten
	Roots       []RootPlan `json:"roots" doc:"The root modules that it affects."`
	HiddenRoots int        `json:"hidden_roots" doc:"How many more it affects that you are not allowed to see."`
}

// RootPlan is the plan of a hand-written pull request for one root module.
type RootPlan struct {
	Root      string           `json:"root"`
	Resources []string         `json:"resources"`
	Planned   bool             `json:"planned" doc:"False until its plan has ended."`
	Changes   []plan.Change    `json:"changes"`
	Failure   *plan.Diagnostic `json:"failure,omitempty" doc:"Why its plan failed."`
}

// CommitRelease allows Sutler to plan one commit.
type CommitRelease struct {
	Commit string `json:"commit" doc:"The full ID of the commit that you have read. If there is a newer one, the answer is 409."`
}

// HandWrittenPath is exported only so that huma can fill it in where it is embedded.
type HandWrittenPath struct {
	Number int `path:"number"`
}

type commitReleaseInput struct {
	HandWrittenPath
	Body CommitRelease
}

func (s *server) handWrittenRoutes() {
	route(s, get("list-hand-written", "/hand-written", "List the open pull requests that people wrote by hand"), s.listHandWritten)
	route(s, get("get-hand-written", "/hand-written/{number}", "Read a hand-written pull request with its plans"), s.handWritten)
	route(s, post("release-hand-written", "/hand-written/{number}/release",
		"Allow Sutler to plan a hand-written pull request, which runs its code with real credentials"), s.releaseHandWritten)
}

func (s *server) listHandWritten(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[[]HandWritten], error) {
	all, err := s.portal.ManualMRs.List(ctx, a)
	if err != nil {
		return nil, err
	}
	list := []HandWritten{}
	for _, mr := range all {
		list = append(list, s.handWrittenOf(mr))
	}
	return &withBody[[]HandWritten]{list}, nil
}

func (s *server) handWritten(ctx context.Context, a access.Actor, in *HandWrittenPath) (*withBody[HandWrittenDetail], error) {
	mr, err := s.portal.ManualMRs.Get(ctx, a, in.Number)
	if err != nil {
		return nil, err
	}
	out := HandWrittenDetail{HandWritten: s.handWrittenOf(mr), Roots: []RootPlan{}, HiddenRoots: mr.Hidden}
	for _, root := range mr.Roots {
		out.Roots = append(out.Roots, rootPlanOf(root))
	}
	return &withBody[HandWrittenDetail]{out}, nil
}

func (s *server) releaseHandWritten(ctx context.Context, a access.Actor, in *commitReleaseInput) (*withBody[HandWrittenDetail], error) {
	if err := s.portal.ManualMRs.Release(ctx, a, in.Number, in.Body.Commit); err != nil {
		return nil, err
	}
	return s.handWritten(ctx, a, &in.HandWrittenPath)
}

func (s *server) handWrittenOf(mr manualmrs.ManualMR) HandWritten {
	out := HandWritten{
		Number:     mr.Number,
		Label:      s.portal.ForgeWord.Numbered(mr.Number),
		URL:        s.absolute(mr.URL),
		Author:     mr.Author,
		Branch:     mr.Branch,
		Commit:     mr.Head,
		State:      string(mr.State),
		Resources:  mr.Resources(),
		Problem:    mr.Problem,
		Planning:   mr.Planning(),
		Summary:    mr.Summary(),
		CanRelease: mr.ReleaseRefusal == nil,
	}
	if mr.Released != nil {
		out.ReleasedBy = mr.Released.By.Name
	}
	for _, warning := range mr.Warnings() {
		out.Warnings = append(out.Warnings, handWrittenWarningOf(warning))
	}
	return out
}

func handWrittenWarningOf(warning manualmrs.Warning) HandWrittenWarning {
	out := HandWrittenWarning{Headline: warning.Headline, Advice: warning.Advice}
	for _, id := range warning.Resources {
		out.Resources = append(out.Resources, id.String())
	}
	for _, r := range warning.Requests {
		out.Requests = append(out.Requests, string(r.ID))
	}
	return out
}

// absolute completes a link to the embedded forge, whose pages are the portal's own.
func (s *server) absolute(link string) string {
	if strings.HasPrefix(link, "/") {
		return s.guard.BaseURL + link
	}
	return link
}

func rootPlanOf(root store.ManualMRRoot) RootPlan {
	out := RootPlan{Root: string(root.ID), Resources: []string{}, Changes: []plan.Change{}}
	for _, id := range root.Resources {
		out.Resources = append(out.Resources, id.String())
	}
	if outcome := root.Outcome; outcome != nil {
		out.Planned, out.Changes, out.Failure = true, orEmpty(outcome.Changes), outcome.Failure
	}
	return out
}
