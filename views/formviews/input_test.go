package formviews

import (
	"strings"
	"testing"
)

func TestALongDescriptionIsFoldedAfterASentenceOrElseAWord(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("words ", n)) }
	for _, tt := range []struct{ start, between, rest string }{
		{"It is short. It stays whole.", "", ""},
		{"The first sentence. The second.", " ", words(50)},
		{"A paragraph", "\n\n", words(50)},
		{words(40), " ", words(10)},
	} {
		if start, rest := splitHelp(tt.start + tt.between + tt.rest); start != tt.start || rest != tt.rest {
			t.Errorf("got %q and %q, want %q and %q", start, rest, tt.start, tt.rest)
		}
	}
}
