package manualmr

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// withStranded brings up to date what depends on the blocks that the merge request removes. That changes without a push, as people
// transfer and delete their resources.
func (t Tracker) withStranded(ctx context.Context, mr store.ManualMR) (store.ManualMR, error) {
	if len(mr.RemovedBlocks) == 0 {
		return mr, nil
	}
	main, err := t.Source.Main()
	if err != nil {
		return mr, err
	}
	resources, open, err := t.Store.Inventory(ctx)
	if err != nil {
		return mr, err
	}
	groups := main.StrandedWithout(mr.RemovedBlocks, resources, open)
	if slices.EqualFunc(groups, mr.Stranded, stranded.Group.Equal) {
		return mr, nil
	}
	mr.Stranded = groups
	return mr, t.Store.UpdateManualMR(ctx, mr, func(stored *store.ManualMR) { stored.Stranded = groups })
}

// The most warnings in one comment, and the most names in one warning. The merge request's page has all.
const (
	maxWarnings = 10
	maxNamed    = 20
)

// warnings returns the comment's paragraphs on what the merge request strands.
func warnings(mr store.ManualMR) []string {
	var paragraphs []string
	for _, group := range mr.Stranded[:min(len(mr.Stranded), maxWarnings)] {
		paragraphs = append(paragraphs, "**"+group.Headline()+"** "+group.Advice(mr.State == forge.Merged), bullets(group.Members()))
	}
	if more := len(mr.Stranded) - maxWarnings; more > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("**It removes %s that resources depend on.**", english.Plural(more, "more block", "")))
	}
	if len(mr.Moves) == 0 {
		return paragraphs
	}
	var moves []string
	for _, move := range mr.Moves {
		moves = append(moves, move.String())
	}
	return append(paragraphs, "**"+stranded.MoveHeadline(mr.Moves)+"** "+stranded.MoveAdvice, bullets(moves))
}

// bullets lists texts that are made of valid names only, and so hold no Markdown.
func bullets(texts []string) string {
	var lines []string
	for _, text := range texts[:min(len(texts), maxNamed)] {
		lines = append(lines, "- `"+text+"`")
	}
	if more := len(texts) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}
