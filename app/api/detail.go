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
	Consequences []string          `json:"consequences" doc:"What the values lead to, in the module's words. Empty once the request is closed."`
	Changes      []plan.Change     `json:"changes" doc:"The plan, the most alarming first. Sensitive values are hidden."`
	Also         []plan.Change     `json:"also" doc:"What else the plan of a shared root does. Only reviewers, admins and auditors get it."`
	Withheld     []string          `json:"withheld,omitempty" doc:"The policy messages that may concern other teams. Likewise."`
	Diagnostics  []plan.Diagnostic `json:"diagnostics" doc:"Why a plan or an apply failed."`
	Events       []Event           `json:"events" doc:"The timeline and the comments, oldest first."`
	Objections   []Event           `json:"objections,omitempty" doc:"Requests for changes that the team has not answered with an amendment."`
	NotAskedFor  []string          `json:"not_asked_for,omitempty" doc:"What the plan applies to the resource besides its values, as sentences."`
	ForGood      []string          `json:"for_good,omitempty" doc:"How it would make permanent what has, or had, an end, as sentences."`
	ChangedFiles []string          `json:"changed_files,omitempty" doc:"The first of the module's files that have changed since the last apply."`
	FrozenUntil  time.Time         `json:"frozen_until,omitzero" doc:"The end of a freeze that would hold its apply up."`

	Warnings request.EngineWarnings `json:"warnings,omitempty" doc:"The module's failed check blocks, and the engine's other warnings."`

	CanWaive   bool `json:"can_waive"`
	CanAccept  bool `json:"can_accept"`
	CanApprove bool `json:"can_approve"`
	CanApply   bool `json:"can_apply"`
}

// Value is one field of the form, as a person reads it.
type Value struct {
	Field  string  `json:"field"`
	Label  string  `json:"label"`
	Value  string  `json:"value" doc:"Empty where it is not set."`
	Before *string `json:"before,omitempty" doc:"Only where the request changes it."`
}

// Event is one line of a request's timeline.
type Event struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	Kind string    `json:"kind"`
	Text string    `json:"text" doc:"Continues a sentence that starts with by."`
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
		Request:      s.requestOf(d.Request),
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
		value := Value{Field: row.Field, Label: row.Label, Value: row.After}
		if row.Changed {
			value.Before = &row.Before
		}
		values = append(values, value)
	}
	return values
}
