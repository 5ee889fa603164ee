package portal

import (
	"context"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Amendment is the wish to amend a request's current revision, with its ticket and its end as they are.
func (p *Portal) Amendment(ctx context.Context, a access.Actor, id request.ID) Wish {
	r, _ := p.load(ctx, a, access.See, id) // Preview and Submit say what is wrong.
	w := Wish{Amends: id, Ticket: r.Ticket, Amended: request.Seen{Revision: r.Current.Number}}
	if lease := r.Current.Lease; lease != nil {
		w.Until = strings.Replace(lease.Until.UTC().Format(time.DateTime+" MST"), ":00 ", " ", 1)
	}
	return w
}

func (p *Portal) amend(ctx context.Context, a access.Actor, w Wish) (request.Request, error) {
	submission := ""
	if w.Key != "" {
		submission = p.Keys.Digest("amendment", a.ID, w.Key)
	}
	r, refusal := p.addRevision(ctx, a, w, submission)
	if refusal == nil || submission == "" {
		return r, explainNames(refusal)
	}
	// A form that is sent twice finds its own amendment in the way.
	now, err := p.load(ctx, a, access.Ask, w.Amends)
	if err == nil && now.Current.Submission == submission {
		return now, nil
	}
	return r, explainNames(refusal)
}

func (p *Portal) addRevision(ctx context.Context, a access.Actor, w Wish, submission string) (request.Request, error) {
	before, err := p.load(ctx, a, access.Ask, w.Amends)
	if err != nil {
		return request.Request{}, err
	}
	if err := before.CheckSeen(w.Amended); err != nil {
		return request.Request{}, err
	}
	draft, err := p.check(ctx, a, w)
	if err != nil {
		return request.Request{}, err
	}
	draft.Submission = submission
	admissions, err := p.admissions(draft)
	if err != nil {
		return request.Request{}, err
	}
	return p.Store.Update(ctx, w.Amends, func(r *request.Request) error {
		// The answers were laid over that revision, so they would undo one that has come since.
		if err := r.CheckSeen(request.Seen{Revision: before.Current.Number}); err != nil {
			return err
		}
		return r.Amend(p.act(a), draft)
	}, admissions...)
}

// addFeedback gives an amendment's form the reviewer's request for changes, and the engine's errors about its fields.
func (p *Portal) addFeedback(ctx context.Context, a access.Actor, amends request.ID, v *Preview) error {
	if amends == "" {
		return nil
	}
	d, err := p.Detail(ctx, a, amends)
	if err != nil {
		return err
	}
	if d.HeldFor(request.HoldChangesRequested) {
		v.Feedback = d.Thread.Handover
	}
	for _, found := range d.Diagnostics {
		if found.Field != "" {
			v.Blamed = append(v.Blamed, fault.Problem{Field: found.Field, InValues: true, Message: found.Words()})
		}
	}
	return nil
}
