package assess

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// A returned plan names the first few attributes that differ, and remembers more of them for the next return.
const (
	maxNamed      = 8
	maxRemembered = 200
)

// divergence compares a final plan with the revision's approved one. It is nil where it can name no difference, and for
// a plan for review, which holds no lane.
func (a assessor) divergence(ctx context.Context, findings store.Findings, final request.Seal) (*request.Divergence, error) {
	approved := a.Request.Current.Plan
	if !a.Request.Lane || approved == nil || approved.Unread || approved.Seal.Changes == final.Changes {
		return nil, nil //nolint:nilnil // Nothing differs.
	}
	was, err := a.Store.Findings(ctx, approved.Run)
	if err != nil {
		return nil, fmt.Errorf("read the approved plan: %w", err)
	}
	own, others := differingNames(was, findings, a.parsed.Unshown)
	if len(own)+len(others) == 0 {
		return nil, nil //nolint:nilnil // Nothing can be named.
	}

	// A neighbour that has landed explains a difference in what all entries of a map feed.
	neighbours, err := a.Store.Landing(ctx, a.Request, approved.At)
	if err != nil {
		return nil, fmt.Errorf("look for neighbours that have landed: %w", err)
	}
	d := &request.Divergence{}
	if approved.Seal.Edit == final.Edit && approved.Seal.Code == final.Code && len(neighbours) == 0 {
		digest := func(name string) string { return fmt.Sprintf("%.12s", a.Keys.Digest("divergence", name)) }
		candidates := slices.Concat(own, others)
		for _, name := range candidates[:min(len(candidates), maxRemembered)] {
			d.Unprompted = append(d.Unprompted, digest(name))
		}
		if last := approved.Divergence; last != nil {
			isNew := func(name string) bool { return !slices.Contains(last.Unprompted, digest(name)) }
			d.Recurring = slices.ContainsFunc(candidates, func(name string) bool { return !isNew(name) })
			if d.Recurring {
				own, others = slices.DeleteFunc(own, isNew), slices.DeleteFunc(others, isNew)
			}
		}
	}
	d.Names = own[:min(len(own), maxNamed)]
	d.More = len(own) + len(others) - len(d.Names)
	return d, nil
}

// differingNames lists what two plans treat differently: in the request's own objects, and in the rest of a shared root.
// ownUnshown has the names among is.Unshown that are the request's own.
func differingNames(was, is store.Findings, ownUnshown map[string]string) (own, others []string) {
	for _, d := range plan.Compare(was.Changes, is.Changes) {
		own = append(own, d.Names()...)
	}
	for _, d := range plan.Compare(was.UnrelatedChanges, is.UnrelatedChanges) {
		// Objects come and go here as neighbours land, which says nothing of the next plan.
		if d.Was != nil && d.Is != nil {
			others = append(others, d.Names()...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is.Unshown)) {
		earlier, known := was.Unshown[name]
		if !known || earlier == is.Unshown[name] {
			continue
		}
		if _, isOwn := ownUnshown[name]; isOwn {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
	}
	slices.Sort(own)
	return slices.Compact(own), others
}
