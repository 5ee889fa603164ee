// Package audit describes the log of who did what, on which seal, with which result, and writes it
// out. The store only ever appends to it.
package audit

import (
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Action is what was done or tried. The values are a stored format.
type Action string

// The actions on a request.
const (
	Submit  Action = "request.submit"
	Amend   Action = "request.amend"
	Propose Action = "request.propose"
	Plan    Action = "request.plan"
	Approve Action = "request.approve"
	// Accept is a reviewer's consent to what a plan does besides what was asked for.
	Accept Action = "request.accept"
	Waive  Action = "request.waive"
	// OrderApply is the press on Apply.
	OrderApply     Action = "request.order_apply"
	Reject         Action = "request.reject"
	Comment        Action = "request.comment"
	RequestChanges Action = "request.request_changes"
	Cancel         Action = "request.cancel"
	Retry          Action = "request.retry"
	Revert         Action = "request.revert"
	Hold           Action = "request.hold"
	Pause          Action = "request.pause"
	// Link is Sutler filling in a field with another resource's output.
	Link Action = "request.link"
	// Outdate is Sutler finding that what was approved no longer holds.
	Outdate Action = "request.outdate"
	Merge   Action = "request.merge"
	// MergeSeen is Sutler finding that someone else has merged.
	MergeSeen Action = "request.merge_seen"
	Apply     Action = "request.apply"
	Publish   Action = "request.publish"
	Unlock    Action = "request.unlock"
	// AuthorizeApply is Sutler leaving an approved plan to an external applier.
	AuthorizeApply Action = "request.invite"
	// Remind is Sutler's reminder to those whose approval a request is waiting for.
	Remind Action = "request.remind"
	// Overdue is Sutler's alert that it has waited too long for an external applier.
	Overdue Action = "request.overdue"
	// Gate is logged where `sutler gate` refuses. A pass is logged as the start of an Apply.
	Gate Action = "request.gate"
)

// The other actions.
const (
	SignIn          Action = "user.sign_in"
	SignOut         Action = "user.sign_out"
	Recheck         Action = "user.recheck"
	RevokeAccess    Action = "user.revoke_access"
	MakeToken       Action = "token.create"
	RevokeToken     Action = "token.revoke"
	Export          Action = "audit.export"
	TestTarget      Action = "target.test"
	Resend          Action = "target.resend"
	AssignEntry     Action = "entry.claim"
	ReleaseEntry    Action = "entry.release"
	ReleaseManualMR Action = "merge_request.release"
	Freeze          Action = "freeze.start"
	LiftFreeze      Action = "freeze.lift"
	DownloadState   Action = "state.download"
	RestoreState    Action = "state.restore"
	ProveSetup      Action = "setup.prove"
	MakeLink        Action = "host.sign_in_link"
	ExportState     Action = "host.state_export"
	Backup          Action = "host.backup"
	Restore         Action = "host.restore"
	RotateKey       Action = "host.rotate_key"
	UnlockState     Action = "host.state_unlock"
)

// The actions on a service account. Those on its tokens are logged as those on any other token.
const (
	CreateServiceAccount Action = "service_account.create"
	ChangeServiceAccount Action = "service_account.change"
	DeleteServiceAccount Action = "service_account.delete"
	// SuspendServiceAccount is Sutler finding that the account's team is gone.
	SuspendServiceAccount Action = "service_account.suspend"
	ResumeServiceAccount  Action = "service_account.resume"
)

// Actions lists every action.
var Actions = []Action{
	Submit, Amend, Propose, Plan, Waive, Accept, Approve, OrderApply, Comment, RequestChanges, Reject, Cancel, Retry, Revert,
	Hold, Pause, Link, Outdate, Merge, MergeSeen, Apply, Publish, Unlock,
	AuthorizeApply, Remind, Overdue, Gate, ReleaseManualMR,
	SignIn, SignOut, Recheck, RevokeAccess, MakeToken, RevokeToken, Export, TestTarget, Resend, AssignEntry, ReleaseEntry,
	CreateServiceAccount, ChangeServiceAccount, DeleteServiceAccount, SuspendServiceAccount, ResumeServiceAccount,
	Freeze, LiftFreeze, DownloadState, RestoreState, ProveSetup, MakeLink, ExportState, UnlockState, Backup, Restore, RotateKey,
	RevealSecret,
}

// Result is how an action ended. The values are a stored format.
type Result string

// The results.
const (
	OK      Result = "ok"
	Refused Result = "refused"
	Started Result = "started"
	Failed  Result = "failed"
	// Unknown is an apply whose end nobody saw.
	Unknown Result = "unknown"
)

// Results lists every result.
var Results = []Result{OK, Refused, Started, Failed, Unknown}

// Entry is one line of the log. The JSON names are a stored and an exported format.
type Entry struct {
	// ID rises with each entry. The store sets it.
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	// ActorID is "" for Sutler itself, and for someone who did not get as far as signing in.
	ActorID    string `json:"actor_id"`
	Actor      string `json:"actor"`
	ActorEmail string `json:"actor_email"`
	Via        string `json:"via"`
	Address    string `json:"address"`
	Action     Action `json:"action"`
	Result     Result `json:"result"`
	Team       string `json:"team"`
	Resource   string `json:"resource"`
	Request    string `json:"request"`
	Revision   int    `json:"revision"`
	Seal       string `json:"seal"`
	// Detail may hold a person's own words.
	Detail string `json:"detail"`
	// Ticket is the one that the request had at that revision.
	Ticket string `json:"ticket"`
	// RealNames are the real-world names that the revision held, such as a bucket's. They only serve searches.
	RealNames string `json:"-"`
}

// maxDetail, in characters, has room for the longest reason.
const maxDetail = 4000

// New describes an action that is not about a request.
func New(act request.Act, action Action, result Result, detail string) Entry {
	e := Entry{
		Time: act.At.UTC(), ActorID: act.By.ID, Actor: act.By.Name, ActorEmail: act.By.Email,
		Via: act.Origin.Via, Address: act.Origin.Address, Action: action, Result: result, Detail: fmt.Sprintf("%.*s", maxDetail, detail),
	}
	if act.By == (request.Person{}) && act.Origin == (request.Origin{}) {
		e.Actor = "Sutler"
	}
	return e
}

// On names the resource that the entry is about.
func (e Entry) On(id request.ResourceID) Entry {
	e.Team, e.Resource = id.Team, id.String()
	return e
}

// About names the request that the entry is about, and the seal that it has now.
func (e Entry) About(r *request.Request) Entry {
	e.Request, e.Revision = string(r.ID), r.Current.Number
	if r.Current.Plan != nil {
		e.Seal = r.Seal().String()
	}
	return e.On(r.Resource).WithTermsOf(r)
}

// WithTermsOf adds the ticket and the real-world names that r had at the entry's revision.
func (e Entry) WithTermsOf(r *request.Request) Entry {
	for _, rev := range r.Revisions() {
		if rev.Number != e.Revision {
			continue
		}
		var names []string
		for _, name := range rev.Names {
			names = append(names, name.Name)
		}
		e.Ticket, e.RealNames = r.TermsOf(rev.Number).Ticket, strings.Join(names, " ")
	}
	return e
}

type outcome struct {
	action Action
	result Result
}

// outcomes says how each kind of event is logged.
var outcomes = map[request.EventKind]outcome{
	request.EventSubmitted:        {Submit, OK},
	request.EventAmended:          {Amend, OK},
	request.EventProposed:         {Propose, OK},
	request.EventPlanned:          {Plan, OK},
	request.EventWaived:           {Waive, OK},
	request.EventAccepted:         {Accept, OK},
	request.EventApproved:         {Approve, OK},
	request.EventOrdered:          {OrderApply, OK},
	request.EventCommented:        {Comment, OK},
	request.EventChangesRequested: {RequestChanges, OK},
	request.EventRejected:         {Reject, OK},
	request.EventCancelled:        {Cancel, OK},
	request.EventRetried:          {Retry, OK},
	request.EventReverting:        {Revert, Started},
	request.EventReverted:         {Revert, OK},
	request.EventHeld:             {Hold, Failed},
	request.EventPaused:           {Pause, OK},
	request.EventOutdated:         {Outdate, OK},
	request.EventMerged:           {Merge, OK},
	request.EventMergeSeen:        {MergeSeen, OK},
	request.EventApplying:         {Apply, Started},
	request.EventApplied:          {Apply, OK},
	request.EventFailed:           {Apply, Failed},
	request.EventNeverBegan:       {Apply, Failed},
	request.EventInterrupted:      {Apply, Unknown},
	request.EventAstray:           {Apply, Unknown},
	request.EventDone:             {Publish, OK},
	request.EventUnlocking:        {Unlock, Started},
	request.EventUnlocked:         {Unlock, OK},
	request.EventNotUnlocked:      {Unlock, Failed},
	request.EventApplyAuthorized:  {AuthorizeApply, OK},
	request.EventOwnerNotRecorded: {AssignEntry, Failed},
	request.EventLinked:           {Link, OK},
	request.EventReminded:         {Remind, OK},
	request.EventOverdue:          {Overdue, Unknown},
}

// OfEvent describes an event that has just happened to r.
func OfEvent(r *request.Request, event request.Event) Entry {
	detail, note := event.Text, event.Note
	if event.Kind == request.EventSubmitted {
		detail, note = r.Title(), r.Reason
	}
	if note != "" {
		detail += ": " + note
	}
	o := outcomes[event.Kind]
	return New(event.Act, o.action, o.result, detail).About(r)
}
