package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// preview prints what a submission would do. It fails as submitting it would.
func (cmd Submitting) preview(ctx context.Context, c client, t Terminal, s api.Submission) error {
	body := api.PreviewSubmission{Submission: s}
	if s.Reason != "" {
		body.Reason = &s.Reason
	}
	p, err := fetchRetrying[api.Preview](ctx, c, call{path: "/requests/preview", body: body}, 2)
	if err != nil {
		return err
	}
	switch {
	case cmd.JSON:
		err = printJSON(t.Out, p)
	case p.Valid:
		var out sheet
		out.preview(p)
		err = out.print(t.Out)
	}
	if err != nil || p.Valid {
		return err
	}
	lines := []string{"Sutler would refuse this request. Nothing was submitted."}
	for _, problem := range p.Problems {
		lines = append(lines, problemLine(problem.Location, problem.Message))
	}
	return &Failure{Code: exitCodeOf(p.Status), Message: plain(strings.Join(lines, nextLine))}
}

func (s *sheet) preview(p api.Preview) {
	s.line("Sutler would accept this request. Nothing was submitted.")
	s.line("  Request", request.Action(p.Action).Traits().Verb+" "+p.Resource)
	s.note("Target", p.Target)
	s.note("New address", p.To)
	for _, name := range p.FullNames {
		s.line("  Full name", name.Name)
	}
	s.line("  Needs", approvalsText(approvalsWithRequirements(p.Approvals, p.Requirements)))
	s.previewNotes(p)
	s.requirements(p.Requirements, true)
	if request.Action(p.Action).Begins() {
		s.valueRows("Values", p.Values)
	}
	s.valueRows("What changes", p.Changes)
	s.valueRows("What differs from the other environment", p.DiffersFromSource)
	if len(p.Consequences) > 0 {
		s.heading("What you will get")
	}
	for _, consequence := range p.Consequences {
		mark := "  * "
		if consequence.Warning {
			mark = "  * Warning: "
		}
		s.line(mark + consequence.Text)
	}
	s.previewFile(p.File)
}

func (s *sheet) previewNotes(p api.Preview) {
	s.note("Note", p.Caveat)
	if p.LosesData {
		s.note("Risk", "This request loses data.")
	}
	s.losses(p.Losses)
	s.note("Also applied", p.NotAskedFor...)
	for _, field := range p.IgnoredFields {
		s.note("Ignored", "The field "+field+" does not apply with these values.")
	}
	if p.Lease != nil {
		s.note("Temporary", leaseText(*p.Lease))
	}
	for _, lease := range p.Leases {
		s.note("Temporary already", leaseText(lease))
	}
	for _, pool := range p.Capacity {
		s.note("Capacity", fmt.Sprintf("%s: this adds %s, which leaves %s of %s free.",
			poolName(pool.Pool), amount(pool.Asked, pool.Unit), amount(pool.Free, pool.Unit), amount(pool.Total, pool.Unit)))
	}
	if p.Cost != nil {
		s.note("Estimated cost", p.Cost.String())
	}
	if p.Freeze != nil {
		s.note("Frozen", "Nothing is applied here until "+request.EndDate(p.Freeze.Until)+". Reason: "+p.Freeze.Reason)
	}
}

func (s *sheet) previewFile(file api.PreviewFile) {
	if file.Diff == "" {
		return
	}
	place := request.Slot{File: file.Path, Variable: file.Variable, Key: file.Key}
	s.heading("What Sutler will change: " + place.String())
	s.note("Moved to", file.MovesTo)
	_, hunks, _ := strings.Cut(file.Diff, "@@\n") // The lines before that only name the two sides.
	for line := range strings.Lines(hunks) {
		s.line("  " + strings.TrimSuffix(line, "\n"))
	}
}

// approvalsText says what has to happen before a request is applied.
func approvalsText(a api.Approvals) string {
	text := english.Plural(a.Needed, "approval", "") + "."
	if a.Rule != "" {
		text = "No review, if its plan shows nothing unexpected. The rule " + a.Rule + " approves it."
	}
	if a.ManualApply {
		text += " Then a reviewer has to start the apply."
	}
	if a.GraceSeconds > 0 {
		text += " It is deleted " + access.FormatDuration(time.Duration(a.GraceSeconds)*time.Second) + " after the request at the earliest."
	}
	return text
}
