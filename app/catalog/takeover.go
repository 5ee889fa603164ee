package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

type importBlock struct {
	To       *hcl.Attribute `hcl:"to"`
	ID       *hcl.Attribute `hcl:"id"`
	When     *hcl.Attribute `hcl:"when,optional"`
	Optional bool           `hcl:"optional,optional"`
}

type lookupBlock struct {
	Name   *hcl.Attribute `hcl:"name"`
	Type   *hcl.Attribute `hcl:"type,optional"`
	Server *hcl.Attribute `hcl:"server,optional"`
}

// vetTakeover also returns the expressions that are worked out from the module's values.
func (ff formFile) vetTakeover() (computed []*hcl.Attribute, err error) {
	for _, block := range ff.Imports {
		if block.To == nil || block.ID == nil {
			return nil, errors.New(`an import needs both to and id, as in to = "aws_s3_bucket.this" and id = local.bucket`)
		}
		computed = append(computed, block.To, block.ID, block.When)
	}
	if len(ff.Imports) > 0 && !slices.ContainsFunc(ff.Imports, func(b importBlock) bool { return !b.Optional }) {
		return nil, errors.New("every import is optional, so there would be nothing to find")
	}
	if block := ff.Lookup; block != nil && block.Name == nil {
		return nil, errors.New("dns_lookup needs a name")
	} else if block != nil {
		computed = append(computed, block.Name, block.Type, block.Server)
	}
	return computed, nil
}

// Importable reports whether form.hcl says how to take over something that exists.
func (k *Kind) Importable() bool { return len(k.form.Imports) > 0 }

// Import ties one of the module's objects to a real thing.
type Import struct {
	Address, ID string
	// Optional is true where a thing that was made by hand may lack it.
	Optional bool
}

// Code is the engine's import block.
func (i Import) Code() string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}\n", i.Address, tfvars.Literal(cty.StringVal(i.ID)))
}

// SameThing reports whether two imports have one ID, for objects of one block.
func (i Import) SameThing(other Import) bool {
	return strings.EqualFold(i.ID, other.ID) && slices.EqualFunc(stepsOf(i.Address), stepsOf(other.Address), func(a, b step) bool { return a.block == b.block })
}

// Imports says what a resource with these values would take over. Its error is for the platform team to mend.
func (f *Form) Imports(values tfvars.Values) (list []Import, err error) {
	s := f.scope(Verdict{Values: values})
	for _, block := range f.Kind.form.Imports {
		if block.When != nil && s.denies(block.When.Expr) {
			continue
		}
		address, id := canonicalAddress(s.says(block.To.Expr)), s.says(block.ID.Expr)
		if address == "" || id == "" {
			return nil, fmt.Errorf("%s:%d: the import gives no address of a resource, or no ID", block.To.Range.Filename, block.To.Range.Start.Line)
		}
		list = append(list, Import{Address: address, ID: id, Optional: block.Optional})
	}
	if !slices.ContainsFunc(list, func(i Import) bool { return !i.Optional }) {
		return nil, fmt.Errorf("the form.hcl of kind %q has no import for these values", f.Kind.Name)
	}
	return list, nil
}

// canonicalAddress writes an address afresh, so that no value in it can be anything but a key. It is "" for what is none.
func canonicalAddress(text string) (address string) {
	traversal, diags := bounded.ParseTraversal(text)
	if diags.HasErrors() || len(attributeNames(traversal)) == 0 {
		return ""
	}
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

// DNSQuestion asks a server about a name. Type is "" for any, and Server "" for the host's own resolver.
type DNSQuestion struct{ Name, Type, Server string }

// Vacancy is the question that must have no answer before values replace was, which is nil for a new resource. It is nil if
// there is nothing to ask. Its error is for the platform team to mend.
func (f *Form) Vacancy(was, values tfvars.Values) (*DNSQuestion, error) {
	block := f.Kind.form.Lookup
	if block == nil {
		return nil, nil //nolint:nilnil // Most kinds ask nothing.
	}
	ask := func(values tfvars.Values) (q DNSQuestion) {
		s := f.scope(Verdict{Values: values})
		if q.Name = strings.ToLower(s.says(block.Name.Expr)); block.Type != nil {
			q.Type = strings.ToUpper(s.says(block.Type.Expr))
		}
		return q
	}
	q := ask(values)
	switch before := ask(was); {
	case q.Name == "":
		return nil, fmt.Errorf("%s: the name to look up cannot be worked out", block.Name.Range)
	case was == nil || before.Name != q.Name:
		q.Type = ""
	case before.Type == q.Type:
		return nil, nil //nolint:nilnil // The resource has that record already.
	}
	if block.Server != nil {
		server, ok := known(f.platformScope().evaluate(block.Server.Expr), cty.String)
		if !ok {
			return nil, fmt.Errorf("%s: the server has to follow from the platform team's values alone", block.Server.Range)
		}
		q.Server = strings.TrimSpace(server.AsString())
	}
	return &q, nil
}
