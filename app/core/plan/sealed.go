package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// sealed writes out a change's effect, secrets included, so that two plans give the same text
// exactly when they would do the same.
//
// The engine's own JSON would not do. It repeats everything that was read from the server, and some
// of that differs on every read: Kubernetes bumps a quota's resource_version whenever a pod starts,
// and MinIO shuffles a policy's actions. No approval would hold.
func sealed(address string, c *tfjson.Change, s sides) string {
	var b strings.Builder
	fmt.Fprintln(&b, address, c.Actions, encode(c.Importing))
	for _, path := range s.paths {
		before, after := s.before[path].real, s.after[path].real
		untouched := before == after && (c.Actions.Update() || c.Actions.NoOp())
		if (untouched || c.Actions.Forget()) && path != "id" {
			continue
		}
		if before == after {
			after = "the same"
		}
		fmt.Fprintf(&b, "%q %q %q\n", path, unordered(before), after)
	}
	return b.String()
}

// unordered sorts the lists of a JSON document that sits inside a string. It is for values that were
// read; what will be written is sealed as it stands.
func unordered(leaf string) string {
	var text string
	if json.Unmarshal([]byte(leaf), &text) != nil || !json.Valid([]byte(text)) || tooDeep([]byte(text)) {
		return leaf
	}
	var document any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&document) // It is valid.
	sortLists(document)
	return "document " + encode(document)
}

func sortLists(v any) {
	for _, step := range stepsOf(v) {
		sortLists(child(v, step))
	}
	if list, ok := v.([]any); ok {
		slices.SortFunc(list, func(a, b any) int { return cmp.Compare(encode(a), encode(b)) })
	}
}
