package ui

import "github.com/dustin/go-humanize"

// Number writes n with commas between its thousands.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes n and the noun, with an "s" unless n is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
