package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/manualmrs"
	"github.com/sutler-portal/sutler/views/mergeviews"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
)

// manualMRs lists the merge requests that were written by hand.
func (s mergeHandlers) manualMRs(c echo.Context, a access.Actor) error {
	list, err := s.portal.ManualMRs.List(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, mergeviews.ManualListPage(s.frame(c), convert(list, manualMRView)))
}

func (s mergeHandlers) manualMR(c echo.Context, a access.Actor) error {
	mr, err := s.portal.ManualMRs.Get(c.Request().Context(), a, mergeRequestNumber(c))
	if err != nil {
		return err
	}
	roots := convertPage(mr.RootsPage(numberIn(c, "page")), manualRootView)
	return render(c, http.StatusOK, mergeviews.ManualPage(s.frame(c), manualMRView(mr), roots))
}

func (s mergeHandlers) releaseManualMR(c echo.Context, a access.Actor) error {
	number := mergeRequestNumber(c)
	err := doOnce(s.server, c, a, func(ctx context.Context) error {
		return s.portal.ManualMRs.Release(ctx, a, number, c.FormValue("commit"))
	})
	if correctable(err) {
		return page.WithLinks(err, page.Link{Label: "Back to " + s.portal.ForgeWord.Numbered(number), Path: paths.ManualMR(number)})
	}
	if err != nil {
		return err
	}
	return redirect(c, paths.ManualMR(number))
}

func manualMRView(mr manualmrs.ManualMR) mergeviews.ManualMR {
	return mergeviews.ManualMR{
		Number:    mr.Number,
		URL:       mr.URL,
		Author:    mr.Author,
		Branch:    mr.Branch,
		Head:      mr.Head,
		State:     mergeStates[mr.State],
		Problem:   mr.Problem,
		Released:  mr.Released,
		Planning:  mr.Planning(),
		Summary:   mr.Summary(),
		Risky:     slices.ContainsFunc(mr.Roots, isRisky),
		Resources: mr.Resources(),
		Roots:     len(mr.Roots),
		Hidden:    mr.Hidden,
		Barred:    mr.ReleaseRefusal,
		StepUp:    mr.StepUp,
		Warnings:  convert(mr.Warnings(), func(w manualmrs.Warning) mergeviews.Warning { return mergeviews.Warning(w) }),
	}
}

func manualRootView(root store.ManualMRRoot) mergeviews.Root {
	v := mergeviews.Root{ID: root.ID, Resources: root.Resources}
	if outcome := root.Outcome; outcome != nil {
		v.Plan = &mergeviews.RootPlan{Impacts: convert(outcome.Impacts, impactStatus), Changes: outcome.Changes, Failure: outcome.Failure}
	}
	return v
}

// mildImpacts are those that lose nothing, with their tones. Every other impact is risky.
var mildImpacts = map[store.Impact]ui.Tone{
	store.Unchanged: ui.Plain,
	store.Created:   ui.Good,
	store.Updated:   ui.Wait,
	store.Orphaned:  ui.Wait,
}

func impactStatus(impact store.Impact) ui.Status {
	return ui.Status{Tone: cmp.Or(mildImpacts[impact], ui.Bad), Label: strings.ToUpper(string(impact[:1])) + string(impact[1:])}
}

func isRisky(root store.ManualMRRoot) bool {
	if root.Outcome == nil {
		return false
	}
	return slices.ContainsFunc(root.Outcome.Impacts, func(impact store.Impact) bool { return mildImpacts[impact] == "" })
}
