package ui

import (
	"cmp"
	"regexp"
	"strings"
)

var escape = regexp.MustCompile(`\x1b\[([0-9;?]*)([@-~])`)

var ansiTones = map[string]Tone{
	"31": Bad, "91": Bad, // red
	"32": Good, "92": Good, // green
	"33": Wait, "93": Wait, // yellow
	"34": Busy, "94": Busy, // blue
	"36": Busy, "96": Busy, // cyan
}

// colour splits a line at its ANSI escape sequences. It drops every one but the basic colours.
func colour(line string, base Tone) []tonedText {
	var parts []tonedText
	tone, at := base, 0
	for _, match := range escape.FindAllStringSubmatchIndex(line, -1) {
		parts = append(parts, tonedText{tone, line[at:match[0]]})
		at = match[1]
		codes, command := line[match[2]:match[3]], line[match[4]]
		if command == 'm' {
			tone = applyCodes(codes, tone, base)
		}
	}
	return append(parts, tonedText{tone, line[at:]})
}

// applyCodes returns the tone after the codes of one sequence. A reset goes back to base.
func applyCodes(codes string, tone, base Tone) Tone {
	for code := range strings.SplitSeq(codes, ";") {
		switch code {
		case "38", "48": // What follows describes an extended colour.
			return tone
		case "", "0", "39":
			tone = base
		default:
			tone = cmp.Or(ansiTones[code], tone)
		}
	}
	return tone
}
