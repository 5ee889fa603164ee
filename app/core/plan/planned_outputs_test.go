package plan

import (
	"fmt"
	"slices"
	"testing"
)

func TestAPlanTellsWhichOutputsAreKnownAndKeepsTheSensitiveOnes(t *testing.T) {
	parsed, err := Parse([]byte(`{"format_version": "1.2", "output_changes": {
		"known":   {"actions": ["create"], "after": "a", "after_unknown": false},
		"later":   {"actions": ["create"], "after_unknown": true},
		"list":    {"actions": ["create"], "after": ["a", null], "after_unknown": [false, true]},
		"secret":  {"actions": ["create"], "after": "hunter2-hunter2", "after_sensitive": true},
		"gone":    {"actions": ["delete"], "before": "a"},
		"entries": {"actions": ["update"], "after": {"one": {"uri": "u"}}, "after_unknown": {"one": {"id": true}}}}}`), &Secrets{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, output := range slices.Concat(parsed.After.Outputs, parsed.After.Entry("entries", "one").Outputs) {
		got = append(got, fmt.Sprint(output.Name, " ", IsKnown(output)))
	}
	if want := []string{"entries false", "known true", "later false", "list false", "id false", "uri true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
