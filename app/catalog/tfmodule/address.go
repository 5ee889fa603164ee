package tfmodule

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Step is a module call or a resource in the address of an object.
type Step struct {
	// Block is the address of the block inside its module, such as "module.x" or "aws_s3_bucket.this".
	Block string
	// Key is the for_each key of the instance, if Keyed.
	Key   string
	Keyed bool
}

// ParseAddress splits the address of an object, as a plan or a state has it. It returns nil for what is no address.
func ParseAddress(address string) []Step {
	rest, diags := bounded.ParseTraversal(address)
	if diags.HasErrors() {
		return nil
	}
	var steps []Step
	for len(rest) > 1 {
		var step Step
		step, rest = cutStep(rest)
		steps = append(steps, step)
		if len(rest) > 0 {
			attr, _ := rest[0].(hcl.TraverseAttr)
			rest[0] = hcl.TraverseRoot{Name: attr.Name}
		}
	}
	return steps
}

// cutStep takes a block's address, and any index after it, off the start of a traversal.
func cutStep(traversal hcl.Traversal) (Step, hcl.Traversal) {
	step := Step{Block: addressOf(traversal)}
	rest := traversal[min(strings.Count(step.Block, ".")+1, len(traversal)):]
	if len(rest) == 0 {
		return step, rest
	}
	index, indexed := rest[0].(hcl.TraverseIndex)
	if !indexed {
		return step, rest
	}
	if index.Key.Type() == cty.String {
		step.Key, step.Keyed = index.Key.AsString(), true
	}
	return step, rest[1:]
}

// addressOf names what a traversal starts with, such as local.x, module.x or data.type.x.
func addressOf(traversal hcl.Traversal) string {
	root, name := Reference(traversal)
	if names := attributeNames(traversal); root == "data" && len(names) > 1 {
		name += "." + names[1]
	}
	return root + "." + name
}

// CanonicalAddress writes an address afresh, so that no value in it can be anything but a key. It is "" for what is no address.
func CanonicalAddress(text string) string {
	traversal, diags := bounded.ParseTraversal(text)
	if diags.HasErrors() || len(attributeNames(traversal)) == 0 {
		return ""
	}
	var address string
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			address = part.Name
		case hcl.TraverseAttr:
			address += "." + part.Name
		case hcl.TraverseIndex:
			address += "[" + tfvars.Literal(part.Key) + "]"
		}
	}
	return address
}
