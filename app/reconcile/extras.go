package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// maxChangedFiles is how many files a plan names as changed.
const maxChangedFiles = 10

// addExtras records what a change of values applies besides them. A sync asks for exactly those things, so it has none.
func (j *job) addExtras(ctx context.Context, root *platform.Root, parsed plan.Parsed, p *request.Plan) error {
	if j.r.Action != request.Update {
		return nil
	}
	resource, err := j.Store.Resource(ctx, j.r.Resource)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the last apply: %w", err)
	}
	p.Extras = root.From.Extras(j.Keys, root.From.Placed(resource), j.r.Original)
	if j.r.Current.External != nil { // The applier also applies merge requests written by hand, of which Sutler hears nothing.
		p.Extras = slices.DeleteFunc(p.Extras, func(extra request.Extra) bool { return extra != request.ExtraImport })
	}
	if slices.Contains(p.Extras, request.ExtraCode) {
		p.ChangedFiles = j.changedFiles(ctx, root, resource)
	}
	if parsed.UndoesDrift && !j.r.Source.Drift {
		p.Extras = append(p.Extras, request.ExtraDrift)
	}
	return nil
}

// changedFiles is empty where the commit of the last apply cannot be read, and for a shared root, which neighbours apply too.
func (j *job) changedFiles(ctx context.Context, root *platform.Root, resource request.Resource) []string {
	if j.r.Slot.Shared() {
		return nil
	}
	last, err := j.Store.Request(ctx, resource.LastRequest)
	if err != nil || last.Current.Apply == nil {
		return nil
	}
	applied, err := j.Source.At(last.Current.Apply.Commit)
	if err != nil {
		return nil
	}
	earlier, err := j.root(applied)
	if err != nil {
		return nil
	}
	changed := root.ChangedSince(earlier)
	return changed[:min(len(changed), maxChangedFiles)]
}
