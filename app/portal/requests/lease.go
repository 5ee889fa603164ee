package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// MaxLeaseDays is how far off a lease's end may be.
const MaxLeaseDays = 366

var leaseEnd = input.Deadline{Field: "expires_at", Subject: "Something temporary", MaxDays: MaxLeaseDays}

func leasesOf(ctx context.Context, db *store.Store, id request.ResourceID) ([]request.Lease, error) {
	leases, err := db.Leases(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read the leases of %s: %w", id, err)
	}
	return leases, nil
}

// addLease gives the draft the lease that the submission asks for, if any, or adds why it cannot have one. A new
// resource is leased as a whole. An update leases the amounts that it raises.
func (v *Validation) addLease(sub Submission, now time.Time) {
	if strings.TrimSpace(sub.Until) == "" {
		return
	}
	var problems input.Problems
	field := leaseEnd
	field.OnPage = sub.OnPage
	until := field.Read(sub.Until, now, &problems).Truncate(time.Second)
	lease := request.Lease{Until: until, Term: until.Sub(now.Truncate(time.Second))}
	if v.Draft.Action == request.Update {
		if len(v.Problems) > 0 { // What is raised can be told only from valid values.
			v.Problems = append(v.Problems, problems...)
			return
		}
		lease.Raises = v.raises(&problems)
	} else {
		v.checkWholeLease(sub, &problems)
	}
	v.Problems = append(v.Problems, problems...)
	if len(problems) == 0 {
		v.Draft.Lease = &lease
	}
}

// raises returns the amounts that an update adds, which are what the end of its lease takes back.
func (v *Validation) raises(problems *input.Problems) []request.Raise {
	from := v.valuesBefore()
	if v.amended == nil {
		from = cmp.Or(from, v.Draft.Applied)
	}
	raises, unfit := v.Form.Raises(platform.Values(from), v.verdict.Values)
	*problems = append(*problems, unfit...)
	if len(raises)+len(unfit) == 0 {
		problems.Add(leaseEnd.Field, "Only an increase can have an end date. Raise an amount too, or leave this blank. "+
			"To move an end date that the resource already has, request an extension on its page.")
	}
	return raises
}

// checkWholeLease adds why the resource could not be deleted at the end of its lease.
func (v *Validation) checkWholeLease(sub Submission, problems *input.Problems) {
	environment := v.Draft.Resource.Environment
	switch {
	case !v.Draft.Action.Begins() || sub.Action.Traits().AppliesGit:
		problems.Add(leaseEnd.Field, "Only a new resource or an increase can have an end date.")
	case v.Deletion.Forbidden:
		problems.Add(leaseEnd.Field, "The platform team allows no deletions in "+environment+", so this resource cannot be temporary.")
	case v.Deletion.NeedsTicket && strings.TrimSpace(sub.Ticket) == "":
		problems.Add("ticket", "This resource will be deleted after its end date, and a deletion in "+environment+" needs a ticket. "+
			"Give the ticket's number.")
	}
}

// Extend asks for a later end of a lease, which is reviewed like any request. until is as typed, or "" for one more term. It
// cancels Sutler's request to end that lease, if there is one.
func (s *Service) Extend(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (request.Request, error) {
	id = input.CleanResourceID(id)
	r, err := s.extend(ctx, a, id, lease, until)
	return r, s.recorder.IfRefused(ctx, a, audit.Submit, err, auditlog.OnResource(id))
}

func (s *Service) extend(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (request.Request, error) {
	if err := checkMayExtend(a, id); err != nil {
		return request.Request{}, err
	}
	draft, err := s.extensionDraft(ctx, a, id, lease, until)
	if err != nil {
		return request.Request{}, err
	}
	open, err := lookup.OpenRequest(ctx, s.store, id)
	if err != nil {
		return request.Request{}, err
	}
	if open != nil {
		extendsIt := open.Source.Extension && !open.Current.Reverts && open.Current.Lease.ID == lease
		if extendsIt && until == "" {
			return *open, nil // A double click.
		}
		if open.Source.Expiry != lease {
			return request.Request{}, conflict.Busy()
		}
		if _, err := s.Cancel(ctx, a, open.ID, "The team has asked for an extension."); err != nil {
			return request.Request{}, err
		}
	}
	return s.open(ctx, a, draft, store.Idempotency{})
}

// extensionDraft returns an update that changes no value, and has the lease with its later end.
func (s *Service) extensionDraft(
	ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string,
) (request.Draft, error) {
	leases, err := leasesOf(ctx, s.store, id)
	if err != nil {
		return request.Draft{}, err
	}
	i := slices.IndexFunc(leases, func(l request.Lease) bool { return l.ID == lease })
	if i < 0 {
		return request.Draft{}, fault.NotFound("There is nothing to extend. The temporary resource or increase may have ended already.")
	}
	current := leases[i]
	longer := current
	longer.Until, err = laterEnd(current, until, s.now())
	if err != nil {
		return request.Draft{}, err
	}
	v, err := s.validator.validate(ctx, a, Submission{Action: request.Sync, Resource: id, Answers: forms.Typed{}})
	if err != nil {
		return request.Draft{}, err
	}
	draft := v.Draft
	if !platform.SameInputs(draft.Edit.Before, draft.Applied) {
		return request.Draft{}, fault.Conflict("The configuration was changed in the repository and has not been applied yet. " +
			"Request to apply it first, or have the change undone. Then request the extension.")
	}
	draft.Action = request.Update
	draft.Edit.After = draft.Edit.Before
	draft.Linking = request.Linking{Moved: draft.Linking.Moved} // It takes no output.
	draft.Source = request.Source{Extension: true}
	draft.Lease = &longer
	draft.Ticket = longer.Ticket
	draft.Demands = v.main.Catalog.Demands(v.Form, draft.Change()) // It was validated as a sync, which other blocks may cover.
	draft.Reason = fmt.Sprintf("Move the end date of %s from %s to %s.",
		longer.What(), request.EndDate(current.Until), request.EndDate(longer.Until))
	return draft, nil
}

// laterEnd returns the end that was typed or, if none was, that of one more term, up to MaxLeaseDays from now.
func laterEnd(lease request.Lease, typed string, now time.Time) (time.Time, error) {
	end := lease.Extended(now)
	if strings.TrimSpace(typed) != "" {
		var problems input.Problems
		end = leaseEnd.Read(typed, now, &problems).Truncate(time.Second)
		if err := problems.Err(); err != nil {
			return time.Time{}, err
		}
	} else if limit := now.Add(MaxLeaseDays * 24 * time.Hour).Truncate(time.Minute); end.After(limit) {
		end = limit
	}
	if !end.After(lease.Until) {
		return time.Time{}, fault.InvalidField(leaseEnd.Field, "It lasts until %s already. Give a later date.", request.EndDate(lease.Until))
	}
	return end, nil
}
