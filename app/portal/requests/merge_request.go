package requests

import (
	"context"
	"errors"
	"fmt"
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

// MergeRequest returns the page of a request's merge request on the embedded forge.
func (s *Service) MergeRequest(ctx context.Context, a access.Actor, number int) (MergeRequest, error) {
	if s.embedded == nil {
		return MergeRequest{}, access.ErrNotFound()
	}
	page, err := s.embedded.Page(ctx, number)
	if errors.Is(err, forge.ErrNoMR) {
		return MergeRequest{}, access.ErrNotFound()
	}
	if err != nil {
		return MergeRequest{}, fmt.Errorf("read merge request %d: %w", number, err)
	}
	r, err := s.Get(ctx, a, request.ID(page.Request))
	if err != nil {
		return MergeRequest{}, err
	}
	if !a.SeesWholeRepo() {
		page.Files = onlySlot(page.Files, &r)
	}
	return MergeRequest{Page: page, Of: r}, nil
}

// onlySlot cuts a diff down to the request's own slot. A person may have pushed other files, and a shared file holds
// other teams' entries.
func onlySlot(files []embedded.FileChange, r *request.Request) []embedded.FileChange {
	slot := r.Slot
	files = slices.DeleteFunc(files, func(f embedded.FileChange) bool { return !slices.Contains(r.Files(), f.Path) })
	if !slot.Traits().SharesFile || len(files) == 0 {
		return files
	}
	return []embedded.FileChange{{Path: slot.String(), Before: entryText(slot, files[0].Before), After: entryText(slot, files[0].After)}}
}

// entryText returns "" for an entry that the file lacks, or that cannot be read from it.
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
