package forge

import (
	"fmt"
	"strings"
)

// HandReport is what a merge request that was written by hand says about the resources that it affects.
type HandReport struct {
	// Paragraphs are Sutler's own, in Markdown.
	Paragraphs []string
	Lines      []HandLine
	// Link is its page in Sutler.
	Link string
}

// HandLine is one resource. Fate is Sutler's word for what its plan does, or "".
type HandLine struct{ Resource, Fate string }

const maxHandLines = 50

// Comment is the text of Sutler's comment.
func (r HandReport) Comment() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%s\n\n", Marker, strings.Join(r.Paragraphs, "\n\n"))
	for _, line := range r.Lines[:min(len(r.Lines), maxHandLines)] {
		fmt.Fprintln(&b, strings.TrimSpace("- "+inert(clip(line.Resource, maxAddress))+" "+line.Fate))
	}
	if more := len(r.Lines) - maxHandLines; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	return fmt.Sprintf("%s\n[Details](%s)", &b, r.Link)
}
