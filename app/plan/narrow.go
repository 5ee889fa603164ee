package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Narrow returns a plan that has nothing in it but these changes. Like src, it holds secrets in clear.
func Narrow(src []byte, changes []Change) ([]byte, error) {
	var doc tfjson.Plan
	doc.UseJSONNumber(true)
	if err := json.Unmarshal(src, &doc); err != nil {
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
