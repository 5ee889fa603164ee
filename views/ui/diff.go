package ui

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

type tonedText struct {
	tone Tone
	text string
}

// diffLines compares two small files and keeps every line of both.
func diffLines(before, after string) []tonedText {
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), len(before)+len(after))
	var lines []tonedText
	add := func(tone Tone, mark, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, tonedText{tone, mark + strings.TrimRight(line, "\r\n")})
		}
	}
	switch {
	case before == after:
		add(Plain, "  ", after)
	case err != nil:
		add(Bad, "- ", before)
		add(Good, "+ ", after)
	}
	for _, hunk := range diff.Hunks {
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				add(Bad, "- ", line.Content)
			case udiff.Insert:
				add(Good, "+ ", line.Content)
			default:
				add(Plain, "  ", line.Content)
			}
		}
	}
	return lines
}
