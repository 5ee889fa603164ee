package forge

import (
	"fmt"
	"strings"
)

// ManualMRReport is Sutler's comment on a hand-written merge request, about the resources that it affects.
type ManualMRReport struct {
	// Paragraphs are Sutler's own, in Markdown.
	Paragraphs []string
	Lines      []ManualMRLine
	// Link is its page in Sutler.
	Link string
}

// ManualMRLine is one resource in that comment.
type ManualMRLine struct {
	Resource string
	// Impact says what the plan does to the resource. It is "" while there is no plan.
	Impact string
}

const maxManualLines = 50

// Comment is the text of Sutler's comment.
func (r ManualMRReport) Comment() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%s\n\n", Marker, strings.Join(r.Paragraphs, "\n\n"))
	for _, line := range r.Lines[:min(len(r.Lines), maxManualLines)] {
		fmt.Fprintln(&b, strings.TrimSpace("- "+codeSpan(clip(line.Resource, maxAddress))+" "+line.Impact))
	}
	if more := len(r.Lines) - maxManualLines; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	return fmt.Sprintf("%s\n[Details](%s)", &b, r.Link)
}
