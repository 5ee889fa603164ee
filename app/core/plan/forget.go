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

// ForgettingCode is Terraform code that takes objects, which the root no longer has, out of its state and keeps them. A removed
// block cannot name one instance, so each is first moved to a block of its own.
func ForgettingCode(objects []Object) string {
	var b strings.Builder
	for i, o := range objects {
		fmt.Fprintf(&b, "moved {\n  from = %s\n  to   = %s.%s%d\n}\nremoved {\n  from = %[2]s.%[3]s%[4]d\n  lifecycle { destroy = false }\n}\n", o.Address, o.Type, parkedName, i)
	}
	return b.String()
}

// Forgetting writes the plan to take objects out of a state, for where no engine makes one.
func Forgetting(objects []Object, engineVersion string) ([]byte, error) {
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
