package plan

import (
	"bytes"
	"maps"

	"github.com/sutler-portal/sutler/app/core/request"
)

// notKnownYet stands in an output for each part that only the apply will tell.
const notKnownYet = "sutler: known after apply"

// IsKnown reports whether an output of Parsed.After has its whole value.
func IsKnown(output request.Output) bool { return !bytes.Contains(output.Value, []byte(notKnownYet)) }

// plannedOutputs returns the outputs as the plan would leave them, without those that are sensitive in any part.
func plannedOutputs(doc *document, secrets *Secrets) State {
	values := map[string]any{}
	for name, change := range doc.OutputChanges {
		if !change.Actions.Delete() && !hasMark(change.AfterSensitive) {
			values[name] = withUnknowns(change.After, change.AfterUnknown)
		}
	}
	return publishable(values, secrets)
}

// hasMark reports whether true is anywhere in marks, which has the shape of the value that it is about.
func hasMark(marks any) bool {
	for _, step := range stepsOf(marks) {
		if hasMark(child(marks, step)) {
			return true
		}
	}
	return marks == true
}

// withUnknowns returns a copy of value that has notKnownYet wherever unknown has true.
func withUnknowns(value, unknown any) any {
	if !hasMark(unknown) {
		return value
	}
	marks, isObject := unknown.(map[string]any)
	if !isObject {
		return notKnownYet
	}
	merged := map[string]any{}
	known, _ := value.(map[string]any)
	maps.Copy(merged, known)
	for key, mark := range marks {
		if hasMark(mark) {
			merged[key] = withUnknowns(known[key], mark)
		}
	}
	return merged
}
