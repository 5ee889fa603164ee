package manualmr

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// nothingToSay keeps Sutler from writing a first comment on a merge request that affects nothing.
func nothingToSay(mr store.ManualMR) bool {
	return len(mr.Roots) == 0 && !mr.Strands() && mr.Problem == "" && mr.CommentDigest == ""
}

// report brings Sutler's one comment on the merge request up to date.
func report(ctx context.Context, env *step.Env, number int) error {
	return env.Store.WithMutex(ctx, "comment by hand", func(ctx context.Context) error {
		mr, err := env.Store.ManualMR(ctx, number)
		if err != nil || nothingToSay(mr) {
			return err
		}
		body := describe(mr, env.BaseURL).Comment()
		digest := env.Keys.Digest("comment", body)
		if digest == mr.CommentDigest && !mr.Posted.IsZero() {
			return nil
		}
		comment, err := env.Forge.Reviews().Comment(ctx, number, body)
		if err != nil {
			return fmt.Errorf("comment on merge request %d: %w", number, err)
		}
		return env.Store.UpdateManualMR(ctx, mr, func(mr *store.ManualMR) {
			mr.CommentDigest = digest
			mr.Posted = cmp.Or(mr.Posted, comment.Updated)
		})
	})
}

func describe(mr store.ManualMR, baseURL string) forge.ManualMRReport {
	report := forge.ManualMRReport{Link: baseURL + "/hand-written/" + strconv.Itoa(mr.Number)}
	say := func(format string, args ...any) {
		report.Paragraphs = append(report.Paragraphs, fmt.Sprintf(format, args...))
	}
	if mr.Problem != "" {
		say("**Sutler cannot tell what commit %.8s affects.** %s", mr.Head, mr.Problem)
		return report
	}
	report.Paragraphs = warnings(mr)
	if len(mr.Roots) == 0 && mr.Strands() {
		say("Commit %.8s changes nothing that Sutler could plan.", mr.Head)
	} else {
		say("Commit %.8s affects **%s** that Sutler applies.", mr.Head, english.Plural(mr.Resources(), "resource", ""))
	}
	switch {
	case len(mr.Roots) == 0:
		// There is nothing to plan.
	case mr.Planning():
		say("**Planning.** A reviewer has allowed a plan of this commit.")
	case mr.Summary() != "":
		say("**Plans:** %s.", mr.Summary())
	case mr.State == forge.Open:
		say("**Not planned.** A plan runs this code, so a reviewer has to allow that first: "+
			"on [its page](%s), or with the comment `sutler plan %.12s`.", report.Link, mr.Head)
	}
	if mr.State == forge.Merged && len(mr.Roots) > 0 {
		say("**Merged, and not applied.** The changes take effect only after someone [requests to apply them](%s/attention).", baseURL)
	} else if mr.Answer != "" {
		say("**No plan was started:** %s", mr.Answer)
	}
	report.Lines = lines(mr)
	return report
}

// lines has one for each resource that is affected. Those that a plan leaves unchanged come last.
func lines(mr store.ManualMR) []forge.ManualMRLine {
	var changed, unchanged []forge.ManualMRLine
	add := func(resource string, impact store.Impact) {
		line := forge.ManualMRLine{Resource: resource, Impact: string(impact)}
		if impact == store.Unchanged {
			unchanged = append(unchanged, line)
		} else {
			changed = append(changed, line)
		}
	}
	for _, root := range mr.Roots {
		impacts := make([]store.Impact, len(root.Resources))
		if root.Outcome != nil {
			impacts = root.Outcome.Impacts
		}
		for i, id := range root.Resources {
			add(id.String(), impacts[i])
		}
		if len(impacts) > len(root.Resources) {
			add("the rest of "+string(root.ID), impacts[len(root.Resources)])
		}
	}
	return append(changed, unchanged...)
}
