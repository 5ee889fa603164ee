package api

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Detail is a request with what a reviewer reads. Its changes are those of its seal.
type Detail struct {
	Request
	Values       []Value           `json:"values"`
	Consequences []string          `json:"consequences" doc:"What the values lead to, in the platform team's words. It is empty once the request is closed."`
	Changes      []plan.Change     `json:"changes" doc:"The plan's changes, the riskiest first. Sensitive values are hidden."`
	Also         []plan.Change     `json:"also" doc:"The plan's changes to other infrastructure that is managed together with this resource. Only reviewers, admins and auditors get them."`
	Withheld     []string          `json:"withheld,omitempty" doc:"Policy messages that may be about other teams. Only reviewers, admins and auditors get them."`
	Diagnostics  []plan.Diagnostic `json:"diagnostics" doc:"Why a plan or an apply failed."`
	Events       []Event           `json:"events" doc:"The timeline and the comments, oldest first."`
	Objections   []Event           `json:"objections,omitempty" doc:"Changes that reviewers requested, if the team has not edited the request since."`
	NotAskedFor  []string          `json:"not_asked_for,omitempty" doc:"Other changes to the resource that are applied along with the requested ones, as sentences."`
	ForGood      []string          `json:"for_good,omitempty" doc:"Sentences that say how the request would make something permanent that is or was temporary."`
	ChangedFiles []string          `json:"changed_files,omitempty" doc:"Files of the Terraform module that have changed since the last apply. A long list is cut short."`
	FrozenUntil  time.Time         `json:"frozen_until,omitzero" doc:"If a freeze would delay the apply: when the freeze ends."`

	ChangesUsed   []string `json:"changes_used,omitempty" doc:"The outputs that the plan changes, or may change, and that other resources use."`
	PutsOutOfSync []string `json:"puts_out_of_sync,omitempty" doc:"The addresses of those resources, if you may see this one."`

	Warnings request.EngineWarnings `json:"warnings,omitempty" doc:"Warnings from Terraform or OpenTofu, including the module's failed check blocks."`

	CanWaive   bool `json:"can_waive"`
	CanAccept  bool `json:"can_accept"`
	CanApprove bool `json:"can_approve"`
	CanApply   bool `json:"can_apply"`
}

// Value is one field of the form, as a person reads it.
type Value struct {
	Field   string  `json:"field"`
	Label   string  `json:"label"`
	Value   string  `json:"value" doc:"The value as text for a person to read. It is empty if the field is not set."`
	Before  *string `json:"before,omitempty" doc:"The earlier value, if it changes."`
	Ref     string  `json:"ref,omitempty" doc:"The address of the resource whose output it is, if it is a reference."`
	Pending bool    `json:"pending,omitempty" doc:"True while that output is not known, or its team has not agreed to share it."`
}

// Event is one line of a request's timeline.
type Event struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	Kind string    `json:"kind"`
	Text string    `json:"text" doc:"What happened. The field by and this text together make a sentence."`
	Note string    `json:"note,omitempty" doc:"A reason, a comment or a detail."`
}

type detailOutput struct{ Body Detail }

func (s *server) detailRoute() {
	route(s, get("get-detail", "/requests/{id}/detail", "Read a request with its values, plan and timeline"), s.detail)
}

func (s *server) detail(ctx context.Context, a access.Actor, in *requestInput) (*detailOutput, error) {
	d, err := s.portal.Requests.Detail(ctx, a, request.ID(in.ID))
	if err != nil {
		return nil, err
	}
	out := Detail{
		Request:      s.requestOf(a, d.Request),
		Values:       valuesOf(d.Rows),
		Consequences: []string{},
		Changes:      orEmpty(d.Changes),
		Also:         orEmpty(d.UnrelatedChanges),
		Withheld:     d.Withheld,
		Diagnostics:  orEmpty(d.Diagnostics),
		Events:       eventsOf(d.Events),
		Objections:   eventsOf(d.Objections),
		ForGood:      d.MadePermanent,
		Warnings:     d.Warnings,
		CanWaive:     d.Can.Waive,
		CanAccept:    d.Can.Accept,
		CanApprove:   d.Can.Approve,
		CanApply:     d.Can.Apply,
	}
	out.Requirements = requirementsWithHolders(d.Requirements, d.Phase() == request.InReview)
	out.addAffected(d)
	for _, consequence := range d.Consequences {
		out.Consequences = append(out.Consequences, consequence.Text)
	}
	if p := d.Current.Plan; p != nil {
		out.ChangedFiles = p.ChangedFiles
		for _, extra := range p.Extras {
			out.NotAskedFor = append(out.NotAskedFor, extra.Sentence())
		}
	}
	if d.Freeze != nil {
		out.FrozenUntil = d.Freeze.Until.UTC()
	}
	return &detailOutput{out}, nil
}

func eventsOf(timeline []request.Event) []Event {
	var events []Event
	for _, e := range timeline {
		events = append(events, Event{At: e.At, By: e.Actor(), Kind: string(e.Kind), Text: e.Text, Note: e.Note})
	}
	return events
}

func valuesOf(rows []valuediff.Row) []Value {
	values := []Value{}
	for _, row := range rows {
		value := Value{Field: row.Field, Label: row.Label, Value: row.After, Pending: row.Pending}
		if row.From != nil {
			value.Ref = row.From.To.String()
		}
		if row.Changed {
			value.Before = &row.Before
		}
		values = append(values, value)
	}
	return values
}
