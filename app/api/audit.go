package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
)

type auditInput struct {
	audit.Query
	Format string `query:"format" doc:"Either jsonl or csv. The default is jsonl."`
}

func (s *server) auditRoutes() {
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	op := get("export-audit", "/audit", "Export the audit log, oldest first")
	op.Responses = map[string]*huma.Response{"200": {
		Description: "One entry on each line.",
		Content:     map[string]*huma.MediaType{audit.JSONLines.ContentType(): text, audit.CSV.ContentType(): text},
	}}
	route(s, op, s.exportAudit)
}

func (s *server) exportAudit(ctx context.Context, a access.Actor, in *auditInput) (*huma.StreamResponse, error) {
	download, err := s.portal.Admin.ExportAudit(ctx, a, in.Query, in.Format)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		httpguard.SendFile(humaecho.UnwrapV4(ctx).Response(), download.Name, download.ContentType, download.Write, s.log)
	}}, nil
}
