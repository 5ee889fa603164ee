package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/printable"
	"github.com/sutler-portal/sutler/app/core/request"
)

// plain keeps other people's text from moving the cursor, or from reordering what is around it.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// sheet lines up what is separated by tabs. Nothing reaches the terminal through it but plain text.
type sheet struct{ text strings.Builder }

// line keeps each cell's own lines in its column, behind a bar, so that none can pass for a line of Sutler's.
func (s *sheet) line(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("\t", " ", "\n", "\n"+strings.Repeat("\t", i)+"| ").Replace(plain(cell))
	}
	s.text.WriteString(strings.Join(cells, "\t") + "\n")
}

func (s *sheet) heading(title string) { s.text.WriteString("\n" + title + "\n") }

func (s *sheet) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(w, s.text.String())
	return cmp.Or(err, w.Flush())
}

func printJSON(out io.Writer, v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(out, printable.Text(text.String())) // JSON itself leaves DEL and the C1 controls raw.
	return err
}

func resourceOf(r api.Request) string {
	return request.ResourceID{Environment: r.Environment, Team: r.Team, Kind: r.Kind, Name: r.Name}.String()
}

// progress is a request's way on one line.
func progress(r api.Request) string {
	var steps []string
	next := map[string]string{string(request.SutlersTurn): "…", string(request.ReviewersTurn): "…", string(request.TeamsTurn): "✗", "": "✗"}[r.Turn]
	for _, step := range r.Progress {
		mark := "✓"
		if !step.Reached {
			mark, next = next, "·"
		}
		steps = append(steps, mark+" "+step.Name)
	}
	return strings.Join(steps, "  ")
}

// age is short, for a column.
func age(since time.Time) string {
	switch d := max(time.Since(since), 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

func (s *sheet) summary(r api.Request) {
	s.line(r.Title)
	s.line("  Request", r.ID+"  "+r.URL)
	s.line("  Progress", progress(r))
	s.line("  Now", fmt.Sprintf("%s for %s. %s", r.Phase, age(r.WaitingSince), r.WaitingFor))
}

func (s *sheet) detail(d api.Detail) {
	s.summary(d.Request)
	s.line("  Asked by", d.RequestedBy)
	if s.line("  Why", d.Reason); d.Caveat != "" {
		s.line("  Note", d.Caveat)
	}
	if d.Ticket != "" {
		s.line("  Ticket", d.Ticket)
	}
	s.guardrails(d.Guardrails)
	if !d.FrozenUntil.IsZero() {
		s.line("  Frozen", "Nothing is applied here before "+request.Moment(d.FrozenUntil)+".")
	}
	for _, objection := range d.Objections {
		s.line("  Objection", objection.By+": "+objection.Note)
	}
	for _, sentence := range d.ForGood {
		s.line("  For good", sentence)
	}
	for _, sentence := range d.NotAskedFor {
		s.line("  Not asked for", sentence)
	}
	for _, name := range d.ChangedFiles {
		s.line("  Changed file", name)
	}
	for _, message := range d.Withheld {
		s.line("  Message", message)
	}
	for _, warning := range d.Warnings {
		label := "  Engine warns"
		if warning.FailedCheck {
			label = "  Failed check"
		}
		s.line(label, warning.Words())
	}
	s.heading("Values")
	for _, v := range d.Values {
		text := cmp.Or(v.Value, "not set")
		if v.Before != nil {
			text = cmp.Or(*v.Before, "not set") + " → " + text
		}
		s.line("  "+v.Field, text)
	}
	for _, consequence := range d.Consequences {
		s.line("  * " + consequence)
	}
	if d.Applier == "observed" {
		s.line("Observed, not enforced: nothing checks that the applier runs the approved plan.")
	}
	if d.PlanUnread {
		s.heading("Plan: the applier has not reported it, so read it on the merge request")
	} else if d.Plan != nil {
		s.heading("Plan: " + request.Summary(*d.Plan).String())
	}
	s.changes(d.Changes)
	if also := d.AlsoHappens; also != nil {
		s.heading("Also happens, though nobody asked for it: " + request.Summary(also.Plan).String())
	}
	s.changes(d.Also)
	for _, diagnostic := range d.Diagnostics {
		s.heading(strings.TrimSuffix("Error in "+diagnostic.Field, " in "))
		s.line("", strings.TrimSpace(diagnostic.Summary+"\n"+diagnostic.Detail+"\n"+diagnostic.Where))
	}
	s.heading("Timeline")
	for _, e := range d.Events {
		s.line("  "+age(e.At)+" ago", strings.TrimSpace(e.By+" "+e.Text+"\n"+e.Note))
	}
}

func (s *sheet) changes(changes []plan.Change) {
	for _, change := range changes {
		s.line(fmt.Sprintf("  %s %s", change.Verb, change.Address))
		if change.Imported != "" {
			s.line("      takes over", change.Imported)
		}
		for _, attr := range change.Attributes {
			text := strings.TrimPrefix(attr.Before+" → "+cmp.Or(attr.After, "null"), " → ")
			if attr.ForcesReplacement {
				text += " (forces replacement)"
			}
			s.line("      "+attr.Path, text)
		}
	}
}
