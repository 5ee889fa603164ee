package portal

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
)

// MergeRequest is a page of the embedded forge.
type MergeRequest struct {
	embedded.Page
	Of request.Request
}

// MergeRequest returns a merge request's page. A person may have pushed other files than the
// request's own, and those are only for someone who sees the whole repo. So is the rest of a shared file.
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
	if r.Slot.Shared() && !a.SeesWholeRepo() && len(page.Files) > 0 {
		own := page.Files[0]
		page.Files = []embedded.FileChange{{Path: r.Slot.String(), Before: entryText(r.Slot, own.Before), After: entryText(r.Slot, own.After)}}
	}
	return MergeRequest{Page: page, Of: r}, nil
}

// entryText is "" for an entry that the file lacks, or that cannot be read from it.
func entryText(slot request.Slot, text string) string {
	file, err := tfvars.Read(slot.File, text)
	if err != nil {
		return ""
	}
	entries, err := file.Map(slot.Variable)
	if err != nil {
		return ""
	}
	entry, _ := entries.Entry(slot.Key)
	return entry.Text()
}
