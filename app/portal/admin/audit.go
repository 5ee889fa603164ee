package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// AuditPage is a page of the audit log, newest first.
type AuditPage struct {
	Entries []audit.Entry
	// Next is the cursor for the next page, or 0 at the end.
	Next int64
}

const (
	auditPageSize   = 100
	exportBatchSize = 500
)

// AuditLog returns a page of entries, from the newest or from after the one with that ID.
func (s *Service) AuditLog(ctx context.Context, a access.Actor, q audit.Query, after int64) (AuditPage, error) {
	filter, err := s.auditFilter(a, q)
	if err != nil {
		return AuditPage{}, err
	}
	list, err := s.store.AuditLog(ctx, filter, store.AuditRange{After: after, Limit: auditPageSize + 1})
	if err != nil {
		return AuditPage{}, fmt.Errorf("read the audit log: %w", err)
	}
	if len(list) > auditPageSize {
		return AuditPage{Entries: list[:auditPageSize], Next: list[auditPageSize-1].ID}, nil
	}
	return AuditPage{Entries: list}, nil
}

// ExportAudit records the export, and returns every entry that matches, oldest first.
func (s *Service) ExportAudit(ctx context.Context, a access.Actor, q audit.Query, formatName string) (Download, error) {
	filter, err := s.auditFilter(a, q)
	if err != nil {
		return Download{}, err
	}
	format, err := audit.ParseFormat(formatName)
	if err != nil {
		return Download{}, err
	}
	detail := "As " + string(format) + ", with the filter: " + cmp.Or(q.Values().Encode(), "none")
	if err := s.store.Audit(ctx, s.recorder.Success(a, audit.Export, detail)); err != nil {
		return Download{}, fmt.Errorf("record the export: %w", err)
	}
	return Download{
		Name:        "sutler-audit-" + s.now().UTC().Format(time.DateOnly) + "." + string(format),
		ContentType: format.ContentType(),
		Write:       func(w io.Writer) error { return format.Write(w, s.auditEntries(ctx, filter)) },
	}, nil
}

// auditEntries reads in batches, so that a slow download holds no connection to the database.
func (s *Service) auditEntries(ctx context.Context, filter audit.Filter) iter.Seq2[audit.Entry, error] {
	return func(yield func(audit.Entry, error) bool) {
		batch := store.AuditRange{OldestFirst: true, Limit: exportBatchSize}
		for {
			list, err := s.store.AuditLog(ctx, filter, batch)
			if err != nil {
				yield(audit.Entry{}, err)
				return
			}
			for _, entry := range list {
				if !yield(entry, nil) {
					return
				}
				batch.After = entry.ID
			}
			if len(list) < batch.Limit {
				return
			}
		}
	}
}

// auditFilter checks that the actor may read the audit log, and parses their query.
func (s *Service) auditFilter(a access.Actor, q audit.Query) (audit.Filter, error) {
	if err := a.CheckOversight(); err != nil {
		return audit.Filter{}, err
	}
	return q.Filter(s.now())
}
