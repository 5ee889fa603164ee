package ui

import "fmt"

// Datum is one value of a chart. Text is that value in words, and URL may be "".
type Datum struct {
	Label, Text, URL string
	Value            float64
	Tone             Tone
}

// peak returns the point with the greatest value.
func peak(points []Datum) (top Datum) {
	for _, p := range points {
		if p.Value > top.Value {
			top = p
		}
	}
	return top
}

// share is value as a percentage of top. It keeps a value that is not zero in sight, however small.
func share(value, top float64) float64 {
	if value <= 0 {
		return 0
	}
	return max(100*value/top, 2)
}

func percent(n float64) string { return fmt.Sprintf("%.2f%%", n) }

// stacked returns where each part starts when they are laid end to end, and where the last one ends.
func stacked(parts []Datum) (starts []float64, sum float64) {
	for _, p := range parts {
		starts = append(starts, sum)
		sum += p.Value
	}
	return starts, sum
}
