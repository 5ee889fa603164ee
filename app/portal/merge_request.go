package portal

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/forge/embedded"
	"github.com/sutler-portal/sutler/app/request"
)

// MergeRequest is a page of the embedded forge.
type MergeRequest struct {
	embedded.Page
	Of request.Request
}

// MergeRequest returns a merge request's page. A person may have pushed other files than the
// request's own, and those are only for someone who sees the whole repo.
func (p *Portal) MergeRequest(ctx context.Context, a access.Actor, number int) (MergeRequest, error) {
	if p.Embedded == nil {
		return MergeRequest{}, access.ErrNotFound()
	}
	page, err := p.Embedded.Page(ctx, number)
	if errors.Is(err, forge.ErrNoMR) {
		err = access.ErrNotFound()
	}
	if err != nil {
		return MergeRequest{}, err
	}
	r, err := p.load(ctx, a, access.See, request.ID(page.Request))
	if err != nil {
		return MergeRequest{}, err
	}
	page.Files = slices.DeleteFunc(page.Files, func(f embedded.FileChange) bool { return f.Path != r.Slot.File && !a.SeesWholeRepo() })
	return MergeRequest{Page: page, Of: r}, nil
}
