package portal

import (
	"cmp"
	"context"
	"io"
	"iter"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// refused records an attempt that a right or a rule stopped, and returns the outcome. Bad input is
// no such attempt. about, which may be nil, adds what it was aimed at.
func (p *Portal) refused(ctx context.Context, a access.Actor, action audit.Action, outcome error, about func(audit.Entry) audit.Entry) error {
	if !fault.Is(outcome, fault.KindForbidden) && !fault.Is(outcome, fault.KindNotFound) && !fault.Is(outcome, fault.KindConflict) {
		return outcome
	}
	entry := audit.New(p.act(a), action, audit.Refused, fault.From(outcome).Message)
	if about != nil {
		entry = about(entry)
	}
	// Hanging up must not keep an attempt out of the log.
	if err := p.Store.Audit(context.WithoutCancel(ctx), entry); err != nil {
		return err
	}
	return outcome
}

// AuditPage is a stretch of the audit log, newest first.
type AuditPage struct {
	Entries []audit.Entry
	// Next is the after that continues it, or 0 at the end.
	Next int64
}

const auditPageSize = 100

// AuditLog lists entries, from the newest or from after the one with that ID.
func (p *Portal) AuditLog(ctx context.Context, a access.Actor, q audit.Query, after int64) (AuditPage, error) {
	filter, err := auditFilter(a, q)
	if err != nil {
		return AuditPage{}, err
	}
	list, err := p.Store.AuditLog(ctx, filter, store.AuditRange{After: after, Limit: auditPageSize + 1})
	if len(list) > auditPageSize {
		return AuditPage{Entries: list[:auditPageSize], Next: list[auditPageSize-1].ID}, err
	}
	return AuditPage{Entries: list}, err
}

// Download is a file that is made while it is written.
type Download struct {
	Name, ContentType string
	Write             func(io.Writer) error
}

// ExportAudit records the export, and returns every entry that matches, oldest first.
func (p *Portal) ExportAudit(ctx context.Context, a access.Actor, q audit.Query, formatName string) (Download, error) {
	filter, err := auditFilter(a, q)
	if err != nil {
		return Download{}, err
	}
	format, err := audit.ParseFormat(formatName)
	if err != nil {
		return Download{}, err
	}
	return Download{
		Name: "sutler-audit-" + p.Now().UTC().Format(time.DateOnly) + "." + string(format), ContentType: format.ContentType(),
		Write: func(w io.Writer) error { return format.Write(w, p.entries(ctx, filter)) },
	}, p.Store.Audit(ctx, audit.New(p.act(a), audit.Export, audit.OK, "As "+string(format)+", with the filter: "+cmp.Or(q.Values().Encode(), "none")))
}

// entries reads in batches, so that a slow download holds no connection to the database.
func (p *Portal) entries(ctx context.Context, filter audit.Filter) iter.Seq2[audit.Entry, error] {
	return func(yield func(audit.Entry, error) bool) {
		for batch := (store.AuditRange{OldestFirst: true, Limit: 500}); ; {
			list, err := p.Store.AuditLog(ctx, filter, batch)
			if err != nil {
				yield(audit.Entry{}, err)
				return
			}
			for _, entry := range list {
				if batch.After = entry.ID; !yield(entry, nil) {
					return
				}
			}
			if len(list) < batch.Limit {
				return
			}
		}
	}
}

func auditFilter(a access.Actor, q audit.Query) (audit.Filter, error) {
	if err := a.CheckOversight(); err != nil {
		return audit.Filter{}, err
	}
	return q.Filter()
}
