package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// FakeGitLab is the part of GitLab's REST API that Sutler uses. Approvals outlive a push, as on the
// free tier. It fails the test on text that GitLab would take for a command.
type FakeGitLab struct{ Fake }

// StartGitLab is a Start. The site's Hand is a *FakeGitLab.
func StartGitLab(t *testing.T, dir string) Site {
	t.Helper()
	g, mux := &FakeGitLab{}, http.NewServeMux()
	g.sign = func(h http.Header, number int) []byte {
		SignDelivery(hosted.GitLab, h, nil, g.secret)
		return fmt.Appendf(nil, `{"object_kind": "merge_request", "object_attributes": {"iid": %d}}`, number)
	}
	for pattern, serve := range g.routes() {
		mux.HandleFunc(strings.Replace(pattern, " ", " /api/v4", 1), func(w http.ResponseWriter, r *http.Request) {
			switch {
			case !g.works(r.Header.Get("Private-Token")):
				refuse(w, http.StatusUnauthorized, "401 Unauthorized")
			case cmp.Or(r.PathValue("id"), fakeRepo) != fakeRepo:
				refuse(w, http.StatusNotFound, "404 Project Not Found")
			default:
				serve(w, r)
			}
		})
	}
	line := g.serve(t, dir, mux)
	return Site{Hand: g, Settings: settings(hosted.GitLab, line, fakeRepo, fakeToken), Line: line, origin: g.origin()}
}

// RunPipeline starts a new one on a commit, which has none of the old one's statuses.
func (g *FakeGitLab) RunPipeline(commit string) {
	g.do(func() {
		g.statuses = slices.DeleteFunc(g.statuses, func(s fakeStatus) bool { return s.commit == commit })
	})
}

func (g *FakeGitLab) routes() map[string]http.HandlerFunc {
	const project = " /projects/{id}"
	const mr = project + "/merge_requests/{iid}"
	return map[string]http.HandlerFunc{
		"GET /user": func(w http.ResponseWriter, r *http.Request) { show(w, r, labUser{Bot}) },
		"GET /personal_access_tokens/self": func(w http.ResponseWriter, r *http.Request) {
			literal(w, r, `{"scopes": ["api"], "expires_at": ?}`, g.tokens[fakeToken].Format(time.DateOnly))
		},
		"GET" + project: g.project,
		"GET" + project + "/repository/branches/{branch}": func(w http.ResponseWriter, r *http.Request) {
			literal(w, r, `{"protected": ?, "developers_can_merge": true, "can_push": ?}`, g.rules != nil, g.options.Admin)
		},
		"GET" + project + "/hooks":                             g.hooks,
		"GET" + project + "/merge_requests":                    g.list,
		"POST" + project + "/merge_requests":                   g.create,
		"GET" + mr:                                             g.withPull("iid", g.get),
		"PUT" + mr:                                             g.withPull("iid", g.update),
		"PUT" + mr + "/merge":                                  g.withPull("iid", g.accept),
		"GET" + mr + "/approvals":                              g.withPull("iid", g.approvals),
		"GET" + mr + "/versions":                               g.withPull("iid", g.listVersions),
		"GET" + mr + "/notes":                                  g.withPull("iid", g.listNotes),
		"POST" + mr + "/notes":                                 g.withPull("iid", g.addNote),
		"PUT" + mr + "/notes/{note}":                           g.editNote,
		"GET" + project + "/repository/commits/{sha}/statuses": g.listStatuses,
		"POST" + project + "/statuses/{sha}":                   g.addStatus,
	}
}

type (
	labUser struct {
		Username string `json:"username"`
	}
	labMR struct {
		IID          int          `json:"iid"`
		URL          string       `json:"web_url"`
		State        string       `json:"state"`
		Author       labUser      `json:"author"`
		Source       string       `json:"source_branch"`
		Target       string       `json:"target_branch"`
		SourceID     int          `json:"source_project_id"`
		TargetID     int          `json:"target_project_id"`
		SHA          string       `json:"sha"`
		MergeCommit  string       `json:"merge_commit_sha,omitempty"`
		SquashCommit string       `json:"squash_commit_sha,omitempty"`
		Status       string       `json:"detailed_merge_status,omitempty"`
		Pipeline     *labPipeline `json:"head_pipeline,omitempty"`
	}
	labPipeline struct {
		ID  int    `json:"id"`
		SHA string `json:"sha"`
		Ref string `json:"ref"`
	}
	labNote struct {
		ID      int64     `json:"id"`
		Author  labUser   `json:"author"`
		Body    string    `json:"body"`
		System  bool      `json:"system"`
		Created time.Time `json:"created_at"`
		Updated time.Time `json:"updated_at"`
	}
	labStatus struct {
		ID          int     `json:"id"`
		Author      labUser `json:"author"`
		Name        string  `json:"name"`
		Status      string  `json:"status"`
		Description string  `json:"description"`
	}
)

func (g *FakeGitLab) project(w http.ResponseWriter, r *http.Request) {
	squash, access := "default_off", 30 // A developer.
	if g.options.OnlySquash {
		squash = "always"
	}
	if g.options.Admin {
		access = 40
	}
	literal(w, r, `{"only_allow_merge_if_pipeline_succeeds": ?, "merge_trains_enabled": ?, "merge_pipelines_enabled": ?, "squash_option": ?,
		"permissions": {"project_access": {"access_level": ?}}}`, g.rules != nil && len(g.rules.Checks) > 0, g.options.Queue, g.options.Queue,
		squash, access)
}

func (g *FakeGitLab) hooks(w http.ResponseWriter, r *http.Request) {
	switch {
	case !g.options.Admin:
		refuse(w, http.StatusForbidden, "403 Forbidden")
	case g.hookURL == "":
		literal(w, r, `[]`)
	default:
		literal(w, r, `[{"url": ?, "push_events": true, "merge_requests_events": true, "alert_status": "executable"}]`, g.hookURL)
	}
}

func (g *FakeGitLab) mr(p *fakePull) labMR {
	out := labMR{
		IID: p.number, URL: fmt.Sprintf("%s/%s/-/merge_requests/%d", g.url, fakeRepo, p.number), Author: labUser{p.author},
		State: strings.Replace(string(p.state), "open", "opened", 1), Source: p.branch, Target: p.base, SourceID: 1, TargetID: 1, SHA: p.head,
	}
	out.MergeCommit = p.mergeCommit
	if g.options.OnlySquash { // With fast-forward merges.
		out.MergeCommit, out.SquashCommit = "", p.mergeCommit
	}
	if p.fork {
		out.SourceID = 2
	}
	return out
}

var (
	quickAction = regexp.MustCompile(`(?m)^\s*/\w+`)
	closesIssue = regexp.MustCompile(`(?i)\b(clos|fix|resolv|implement)\w*:? +(issues? +)?(#\d|https?:)`)
)

func (g *FakeGitLab) obey(text string) string {
	if command := quickAction.FindString(text) + closesIssue.FindString(text); command != "" {
		g.t.Errorf("GitLab would act on %q in:\n%s", command, text)
	}
	return text
}

func (g *FakeGitLab) list(w http.ResponseWriter, r *http.Request) {
	list := slices.DeleteFunc(slices.Clone(g.pulls), func(p *fakePull) bool {
		return r.FormValue("state") == "opened" && p.state != forge.Open || cmp.Or(r.FormValue("source_branch"), p.branch) != p.branch
	})
	show(w, r, page(w, r, hosted.Map(list, g.mr)))
}

func (g *FakeGitLab) create(w http.ResponseWriter, r *http.Request) {
	in := read[struct {
		Title, Description string
		Source             string `json:"source_branch"`
		Target             string `json:"target_branch"`
	}](r)
	if p := g.open(Bot, in.Source, in.Target, in.Title, g.obey(in.Description)); p != nil {
		answer(w, http.StatusCreated, g.mr(p))
		return
	}
	refuse(w, http.StatusConflict, "Another open merge request already exists for this source branch")
}

func (g *FakeGitLab) get(w http.ResponseWriter, r *http.Request, p *fakePull) {
	out := g.mr(p)
	p.computing--
	switch {
	case p.state != forge.Open:
		out.Status = "not_open"
	case p.computing >= 0:
		out.Status = "checking"
	default:
		out.Status = map[string]string{
			"": "mergeable", "conflict": "conflict", "behind": "need_rebase",
			"failed": "ci_must_pass", "pending": "ci_still_running", "reviews": "not_approved",
		}[g.obstacle(p, true)]
	}
	if len(g.checks(p.head)) > 0 {
		out.Pipeline = &labPipeline{ID: p.number, SHA: p.head, Ref: p.branch}
	}
	show(w, r, out)
}

func (g *FakeGitLab) update(w http.ResponseWriter, r *http.Request, p *fakePull) {
	if read[struct {
		Event string `json:"state_event"`
	}](r).Event == "close" && p.state == forge.Open {
		p.state = forge.Closed
	}
	answer(w, http.StatusOK, g.mr(p))
}

func (g *FakeGitLab) accept(w http.ResponseWriter, r *http.Request, p *fakePull) {
	in := read[struct {
		SHA     string
		Squash  bool
		Message string `json:"merge_commit_message"`
	}](r)
	switch {
	case in.SHA != "" && in.SHA != p.pushed:
		refuse(w, http.StatusConflict, "SHA does not match HEAD of source branch")
	case p.state != forge.Open || g.obstacle(p, true) != "":
		refuse(w, http.StatusMethodNotAllowed, "405 Method Not Allowed")
	case g.options.OnlySquash && !in.Squash:
		refuse(w, http.StatusUnprocessableEntity, "Branch cannot be merged")
	default:
		g.merge(p, in.Squash, g.obey(in.Message))
		answer(w, http.StatusOK, g.mr(p))
	}
}

func (g *FakeGitLab) approvals(w http.ResponseWriter, r *http.Request, p *fakePull) {
	type approver struct {
		User labUser   `json:"user"`
		At   time.Time `json:"approved_at,omitzero"`
	}
	literal(w, r, `{"approved_by": ?}`, hosted.Map(p.approvers(), func(v *fakeReview) approver {
		if g.options.Old {
			return approver{User: labUser{v.author}}
		}
		return approver{labUser{v.author}, v.at}
	}))
}

func (g *FakeGitLab) listVersions(w http.ResponseWriter, r *http.Request, p *fakePull) {
	type version struct {
		Head string    `json:"head_commit_sha"`
		At   time.Time `json:"created_at"`
	}
	list := hosted.Map(p.versions, func(v fakeVersion) version { return version{v.head, v.at} })
	slices.Reverse(list)
	show(w, r, page(w, r, list))
}

func note(c *fakeComment) labNote {
	return labNote{c.id, labUser{c.author}, c.body, c.system, c.made, c.at}
}

func (g *FakeGitLab) listNotes(w http.ResponseWriter, r *http.Request, p *fakePull) {
	list := hosted.Map(p.comments, note)
	if r.FormValue("sort") != "asc" {
		slices.Reverse(list)
	}
	show(w, r, page(w, r, list))
}

func (g *FakeGitLab) addNote(w http.ResponseWriter, r *http.Request, p *fakePull) {
	answer(w, http.StatusCreated, note(g.comment(p, Bot, g.obey(read[labNote](r).Body))))
}

func (g *FakeGitLab) editNote(w http.ResponseWriter, r *http.Request) {
	c := g.findComment(r.PathValue("note"))
	c.body, c.at = g.obey(read[labNote](r).Body), time.Now()
	answer(w, http.StatusOK, note(c))
}

func (g *FakeGitLab) listStatuses(w http.ResponseWriter, r *http.Request) {
	var list []labStatus
	history := g.history(r.PathValue("sha"))
	for i, s := range history {
		if r.FormValue("all") == "true" || !slices.ContainsFunc(list, func(newer labStatus) bool { return newer.Name == s.Name }) {
			state := strings.Replace(string(s.State), "passed", "success", 1)
			list = append(list, labStatus{len(history) - i, labUser{s.author}, s.Name, state, s.Description})
		}
	}
	show(w, r, page(w, r, list))
}

func (g *FakeGitLab) addStatus(w http.ResponseWriter, r *http.Request) {
	in := read[struct{ Name, State, Description string }](r)
	state := forge.CheckState(strings.Replace(in.State, "success", "passed", 1))
	check := forge.Check{Name: in.Name, State: state, Description: in.Description}
	pending := func(c forge.Check) bool { return c.Name == check.Name && c.State == forge.Pending }
	if pending(check) && slices.ContainsFunc(g.checks(r.PathValue("sha")), pending) {
		refuse(w, http.StatusBadRequest, "Cannot transition status via :enqueue from :pending")
		return
	}
	g.statuses = append(g.statuses, fakeStatus{r.PathValue("sha"), Bot, check})
	answer(w, http.StatusCreated, labStatus{len(g.statuses), labUser{Bot}, in.Name, in.State, in.Description})
}
