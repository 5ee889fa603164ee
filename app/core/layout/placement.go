package layout

import (
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// A resource's own file records its placement in comments, which the engine ignores. So git alone says where each resource is:
//
//	# sutler: target = eu
//	# sutler: original_team = alpha
//
// The comments are a stored format. They count only before the first value, where no requester's text can be.
const (
	targetNote       = "target"
	originalTeamNote = "original_team"
	originalNameNote = "original_name"
)

var placementNote = regexp.MustCompile(`(?i)^\s*#\s*sutler\s*:\s*(target|original_team|original_name)\s*=\s*"?([^"]*?)"?\s*$`)

// ReadPlacement returns what the comments in a resource's own file record. A name in it may be one that does not exist.
func ReadPlacement(text string) request.Placement {
	var p request.Placement
	head, _ := request.SplitHead(text)
	for _, line := range head {
		match := placementNote.FindStringSubmatch(line)
		switch {
		case match == nil:
		case strings.EqualFold(match[1], targetNote):
			p.Target = request.CleanName(match[2])
		case strings.EqualFold(match[1], originalNameNote):
			p.OriginalName = request.CleanName(match[2])
		default:
			p.OriginalTeam = request.CleanName(match[2])
		}
	}
	return p
}

// WithPlacement returns the text of a resource's own file with comments that record p. Text that has those already stays as it is.
func WithPlacement(text string, p request.Placement) string {
	if ReadPlacement(text) == p {
		return text
	}
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	var b strings.Builder
	for _, note := range [][2]string{{targetNote, p.Target}, {originalTeamNote, p.OriginalTeam}, {originalNameNote, p.OriginalName}} {
		if note[1] != "" {
			b.WriteString("# sutler: " + note[0] + " = " + note[1] + lineEnd)
		}
	}
	head, rest := request.SplitHead(text)
	for _, line := range head {
		if !placementNote.MatchString(line) {
			b.WriteString(line)
		}
	}
	return b.String() + rest
}
