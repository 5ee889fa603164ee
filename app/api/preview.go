package api

import (
	"context"
	"net/http"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// PreviewSubmission is a Submission whose reason may be left out.
type PreviewSubmission struct {
	Submission
	Reason *string `json:"reason,omitempty" doc:"Why you need it. A preview checks the reason only if you send one."`
}

// Preview is what a request would do, as far as that is known before it has a plan.
type Preview struct {
	Valid    bool      `json:"valid" doc:"True if Sutler would accept this request now. Its plan can still fail, and a reviewer can still reject it."`
	Status   int       `json:"status" doc:"The HTTP status that POST /requests would answer: 201 if it is valid, and otherwise 409 or 422."`
	Problems []Problem `json:"problems" doc:"Why Sutler would refuse the request."`

	Action    string     `json:"action" doc:"What the request would do. A sync of a file that has never been applied becomes a create."`
	Resource  string     `json:"resource" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	Target    string     `json:"target,omitempty" doc:"The account, region or cluster that the resource is in or would go in."`
	To        string     `json:"to,omitempty" doc:"For a transfer: the address that the resource would get."`
	FullNames []FullName `json:"full_names" doc:"The names that the real thing has or would get, such as a bucket's name with its prefix."`

	Values            []Value       `json:"values" doc:"The value that each field would have. It is empty for a request to delete or forget."`
	Changes           []Value       `json:"changes" doc:"The fields that would change. It is empty for a new resource."`
	DiffersFromSource []Value       `json:"differs_from_source,omitempty" doc:"For a promotion: the fields that differ from the other environment."`
	IgnoredFields     []string      `json:"ignored_fields,omitempty" doc:"The fields that do not apply with these values. Sutler ignores what you send for them."`
	Consequences      []Consequence `json:"consequences" doc:"What the values lead to, in the platform team's words."`
	Caveat            string        `json:"caveat,omitempty" doc:"What a promotion, a roll back or keep_drift does not do."`
	NotAskedFor       []string      `json:"not_asked_for,omitempty" doc:"Other changes to the resource that would be applied along with yours, as sentences."`

	LosesData bool           `json:"loses_data" doc:"True for a deletion, and for values that are known to lose data. The plan may still find other losses."`
	Losses    []request.Loss `json:"losses,omitempty" doc:"The data that these values would lose."`

	File     PreviewFile   `json:"file"`
	Capacity []PoolUse     `json:"capacity" doc:"The limited capacity, such as GPUs, that the resource uses."`
	Cost     *request.Cost `json:"cost,omitempty" doc:"The estimated cost for a month. It is left out if there are no prices, or if the values are wrong."`

	Lease  *Lease  `json:"lease,omitempty" doc:"What would be temporary, and its end date. Its id is empty until the request exists."`
	Leases []Lease `json:"leases,omitempty" doc:"What is temporary about the resource already."`

	Approvals    Approvals     `json:"approvals"`
	Requirements []Requirement `json:"requirements" doc:"Whose approvals the request would need. The one named approvals is always among them."`
	Freeze       *Freeze       `json:"freeze,omitempty" doc:"The freeze that the request would have to wait for before it is applied."`
}

// Problem is one reason why a request would be refused.
type Problem struct {
	Location string `json:"location" doc:"The field, as in body.values.gpus. It is body if the problem is about the whole request."`
	Message  string `json:"message"`
}

// FullName is a name in the real world that only one resource can have.
type FullName struct {
	Scope string `json:"scope" doc:"What the name is of, such as bucket."`
	Name  string `json:"name"`
}

// Consequence is something that a request's values lead to.
type Consequence struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning"`
}

// PreviewFile is what Sutler would write to the platform repository.
type PreviewFile struct {
	Path     string `json:"path" doc:"The file in the platform repository. It is empty while the resource's name is not valid."`
	MovesTo  string `json:"moves_to,omitempty" doc:"For a transfer: the path that the file would be moved to."`
	Variable string `json:"variable,omitempty" doc:"If the file is shared with other resources: the map that has this resource's entry."`
	Key      string `json:"key,omitempty" doc:"If the file is shared with other resources: the key of this resource's entry."`
	Before   string `json:"before" doc:"The text of the file, or of the entry, as it is now. It is empty for a new resource."`
	After    string `json:"after" doc:"The text afterwards. It is empty for a request to delete or forget."`
	Diff     string `json:"diff" doc:"The difference between the two, as a unified diff. It is empty if there is none."`
}

// PoolUse is a pool with what one request would take from it.
type PoolUse struct {
	Pool
	Asked float64 `json:"asked" doc:"What this request would add. It is already subtracted from free."`
}

// Approvals are what a request needs before it is applied.
type Approvals struct {
	Needed       int    `json:"needed" doc:"How many reviewers have to approve, unless a rule does."`
	Rule         string `json:"rule,omitempty" doc:"The rule that would approve these values without a reviewer, if the plan shows nothing unexpected."`
	ManualApply  bool   `json:"manual_apply" doc:"True if a reviewer also has to start the apply."`
	GraceSeconds int    `json:"grace_seconds,omitempty" doc:"For a deletion: the least time between the request and the deletion."`
}

// uncheckedReason stands in for a reason that a preview leaves out.
const uncheckedReason = "Preview"

func (s *server) previewRoute() {
	route(s, post("preview", "/requests/preview", "Check a request and show what it would do, without storing anything"), s.preview)
}

func (s *server) preview(ctx context.Context, a access.Actor, in *withBody[PreviewSubmission]) (*withBody[Preview], error) {
	body := in.Body.Submission
	body.Reason = uncheckedReason
	if in.Body.Reason != nil {
		body.Reason = *in.Body.Reason
	}
	submission, err := submissionOf(body)
	if err != nil {
		return nil, err
	}
	run, err := s.portal.Requests.DryRun(ctx, a, submission)
	if err != nil {
		return nil, err
	}
	out := previewOf(&run)
	out.addProblems(run.Obstacles)
	out.addTerms(&run)
	out.addMove(run.Draft)
	return &withBody[Preview]{out}, nil
}

func previewOf(run *requests.DryRun) Preview {
	draft := run.Draft
	out := Preview{
		Action:            string(draft.Action),
		Resource:          draft.Resource.String(),
		FullNames:         []FullName{},
		Values:            valuesOf(run.Values),
		Changes:           valuesOf(run.Changed),
		DiffersFromSource: valuesOf(run.DiffersFromSource),
		IgnoredFields:     run.InactiveFields,
		Consequences:      []Consequence{},
		Caveat:            draft.Source.Caveat(),
		LosesData:         len(run.Losses) > 0 || draft.Action.Traits().Destroys,
		Losses:            run.Losses,
		File:              fileOf(draft, run.Edit),
		Capacity:          []PoolUse{},
		Cost:              run.Cost,
	}
	if target := run.Targets.Chosen; target != nil {
		out.Target = target.Name
	}
	for _, name := range draft.Names {
		out.FullNames = append(out.FullNames, FullName{Scope: name.Scope, Name: name.Name})
	}
	for _, consequence := range run.Consequences {
		out.Consequences = append(out.Consequences, Consequence{Text: consequence.Text, Warning: consequence.Warning})
	}
	for _, extra := range run.Extras {
		out.NotAskedFor = append(out.NotAskedFor, extra.Sentence())
	}
	for _, pool := range run.Pools {
		out.Capacity = append(out.Capacity, PoolUse{Pool: poolOf(pool), Asked: pool.Asked})
	}
	return out
}

func (p *Preview) addProblems(obstacles []error) {
	p.Valid, p.Status, p.Problems = true, http.StatusCreated, []Problem{}
	if len(obstacles) > 0 {
		p.Valid, p.Status = false, fault.From(obstacles[0]).Status()
	}
	for _, obstacle := range obstacles {
		f := fault.From(obstacle)
		if len(f.Problems) == 0 {
			p.Problems = append(p.Problems, Problem{Location: "body", Message: f.Message})
		}
		for _, problem := range f.Problems {
			p.Problems = append(p.Problems, Problem{Location: locationOf("body", problem), Message: problem.Message})
		}
	}
}

// addTerms adds what the request would wait for, and what would end.
func (p *Preview) addTerms(run *requests.DryRun) {
	draft := run.Draft
	p.Approvals = Approvals{Needed: run.Rules.Approvals, Rule: run.Rule, ManualApply: run.Rules.ManualApply}
	p.Requirements = requirementsWithHolders(run.Requirements, true)
	if draft.Action.Traits().Destroys {
		p.Approvals.GraceSeconds = int(run.Rules.Grace / time.Second)
	}
	if run.Freeze != nil {
		p.Freeze = new(freezeOf(*run.Freeze))
	}
	if draft.Lease != nil {
		p.Lease = new(leaseOf(draft.Resource, *draft.Lease))
	}
	for _, lease := range run.Leases {
		p.Leases = append(p.Leases, leaseOf(draft.Resource, lease))
	}
}

func fileOf(draft request.Draft, edit request.Edit) PreviewFile {
	file := PreviewFile{Before: edit.Before.Text, After: edit.After.Text}
	if request.ValidName(draft.Resource.Name) {
		file.Path, file.Variable, file.Key = draft.Slot.File, draft.Slot.Variable, draft.Slot.Key
	}
	file.Diff = udiff.Unified("before", "after", file.Before, file.After)
	return file
}
