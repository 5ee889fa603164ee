package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Narrow returns a plan that has nothing in it but these changes. Like src, it holds secrets in clear.
func Narrow(src []byte, changes []Change) ([]byte, error) {
	doc, err := readDocument(src)
	if err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	kept := map[string]bool{}
	for _, change := range changes {
		kept[change.Address] = true
	}
	return json.Marshal(tfjson.Plan{
		FormatVersion: doc.FormatVersion, TerraformVersion: doc.TerraformVersion,
		ResourceChanges: slices.DeleteFunc(doc.ResourceChanges, func(rc *tfjson.ResourceChange) bool { return !kept[rc.Address] }),
	})
}

// HasEntry reports whether a plan was made with that key in the map variable. It fails for anything but a whole plan of a root
// with that variable.
func HasEntry(planJSON []byte, variable, key string) (bool, error) {
	var doc struct {
		Errored   bool
		Planned   json.RawMessage `json:"planned_values"`
		Variables map[string]struct{ Value json.RawMessage }
	}
	if err := json.Unmarshal(planJSON, &doc); err != nil || doc.Planned == nil {
		return false, errors.New("it is not a plan as `show -json` prints it")
	}
	if doc.Errored {
		return false, errors.New("the plan ended in an error")
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(doc.Variables[variable].Value, &entries); err != nil {
		return false, fmt.Errorf("it has no map %s, so it is a plan of another root module", variable)
	}
	return entries[key] != nil, nil
}
