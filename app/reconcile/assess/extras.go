package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// maxChangedFiles is how many files a plan names as changed.
const maxChangedFiles = 10

// addExtras records what a change of values applies besides them. A sync asks for exactly those things, so it has none.
func (a assessor) addExtras(ctx context.Context, p *request.Plan) error {
	if !a.Request.Action.Traits().ComparesWithLastApply {
		return nil
	}
	resource, err := a.Store.Resource(ctx, a.Request.Resource)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the last apply: %w", err)
	}
	at := a.Source.WithFormerTeam(a.root.From, resource.ID.Team)
	p.Extras = at.Extras(a.Keys, at.Locate(resource), a.Request.Original)
	if a.in.UnseenApplies { // The others may have been applied since.
		p.Extras = slices.DeleteFunc(p.Extras, func(extra request.Extra) bool { return extra != request.ExtraImport })
	}
	if slices.Contains(p.Extras, request.ExtraCode) {
		p.ChangedFiles = a.changedFiles(ctx, resource)
	}
	if a.parsed.UndoesDrift && !a.Request.Source.Drift {
		p.Extras = append(p.Extras, request.ExtraDrift)
	}
	return nil
}

// changedFiles is empty where the commit of the last apply cannot be read, and for a root that neighbours apply too.
func (a assessor) changedFiles(ctx context.Context, resource request.Resource) []string {
	if a.Request.Slot.Traits().SharesRoot {
		return nil
	}
	last, err := a.Store.Request(ctx, resource.LastRequest)
	if err != nil || last.Current.Apply == nil {
		return nil
	}
	applied, err := a.Source.At(last.Current.Apply.Commit)
	if err != nil {
		return nil
	}
	earlier, err := a.RootAt(applied)
	if err != nil {
		return nil
	}
	changed := a.root.ChangedSince(earlier)
	return changed[:min(len(changed), maxChangedFiles)]
}
