package forge

import (
	"fmt"
	"strings"
)

// HandReport is Sutler's comment on a hand-written merge request, about the resources that it affects.
type HandReport struct {
	// Paragraphs are Sutler's own, in Markdown.
	Paragraphs []string
	Lines      []HandLine
	// Link is its page in Sutler.
	Link string
}

// HandLine is one resource in that comment.
type HandLine struct {
	Resource string
	// Fate says what the plan does to the resource. It is "" while there is no plan.
	Fate string
}

const maxManualLines = 50

// Comment is the text of Sutler's comment.
func (r HandReport) Comment() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%s\n\n", Marker, strings.Join(r.Paragraphs, "\n\n"))
	for _, line := range r.Lines[:min(len(r.Lines), maxManualLines)] {
		fmt.Fprintln(&b, strings.TrimSpace("- "+codeSpan(clip(line.Resource, maxAddress))+" "+line.Fate))
	}
	if more := len(r.Lines) - maxManualLines; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	return fmt.Sprintf("%s\n[Details](%s)", &b, r.Link)
}
