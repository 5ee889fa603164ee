package plan

import (
	"encoding/json"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// Object is a managed object in a state.
type Object struct{ Address, Type string }

// parkedName starts the names that objects are moved to on their way out of a state.
const parkedName = "sutler_forgotten_"

// forgetBlocks takes an object's address, and the address that it is parked at.
const forgetBlocks = `moved {
  from = %[1]s
  to   = %[2]s
}
removed {
  from = %[2]s
  lifecycle { destroy = false }
}
`

// ForgetCode returns Terraform code that takes objects, which the root no longer has, out of its state without destroying
// them. A removed block cannot name one instance, so each is first moved to an address of its own.
func ForgetCode(objects []Object) string {
	var b strings.Builder
	for i, o := range objects {
		parked := fmt.Sprintf("%s.%s%d", o.Type, parkedName, i)
		fmt.Fprintf(&b, forgetBlocks, o.Address, parked)
	}
	return b.String()
}

// ForgetPlan returns the JSON of a plan that takes objects out of a state. It is for where the engine makes no such plan.
func ForgetPlan(objects []Object, engineVersion string) ([]byte, error) {
	doc := tfjson.Plan{FormatVersion: "1.0", TerraformVersion: engineVersion}
	for _, o := range objects {
		doc.ResourceChanges = append(doc.ResourceChanges, &tfjson.ResourceChange{
			Address: o.Address, Type: o.Type, Mode: tfjson.ManagedResourceMode,
			Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionForget}, Before: struct{}{}},
		})
	}
	return json.Marshal(doc)
}

func objectsOf(module *tfjson.StateModule) (objects []Object) {
	if module == nil {
		return nil
	}
	for _, resource := range module.Resources {
		if resource != nil && resource.Mode == tfjson.ManagedResourceMode && resource.DeposedKey == "" {
			objects = append(objects, Object{resource.Address, resource.Type})
		}
	}
	for _, inner := range module.ChildModules {
		objects = append(objects, objectsOf(inner)...)
	}
	return objects
}
