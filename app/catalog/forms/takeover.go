package forms

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// importBlock says how to take over a real thing that exists already.
type importBlock struct {
	To       *hcl.Attribute `hcl:"to"`
	ID       *hcl.Attribute `hcl:"id"`
	When     *hcl.Attribute `hcl:"when,optional"`
	Optional bool           `hcl:"optional,optional"`
}

// lookupBlock names a DNS record that a new resource must not take over by accident.
type lookupBlock struct {
	Name   *hcl.Attribute `hcl:"name"`
	Type   *hcl.Attribute `hcl:"type,optional"`
	Server *hcl.Attribute `hcl:"server,optional"`
}

func (ff *formFile) validateTakeover() error {
	for _, block := range ff.Imports {
		if block.To == nil || block.ID == nil {
			return errors.New(`an import needs both to and id, as in to = "aws_s3_bucket.this" and id = local.bucket`)
		}
	}
	if len(ff.Imports) > 0 && !slices.ContainsFunc(ff.Imports, func(b importBlock) bool { return !b.Optional }) {
		return errors.New("every import is optional, so there would be nothing to find")
	}
	if ff.Lookup != nil && ff.Lookup.Name == nil {
		return errors.New("dns_lookup needs a name")
	}
	return nil
}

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
	sameBlock := func(a, b tfmodule.Step) bool { return a.Block == b.Block }
	return strings.EqualFold(i.ID, other.ID) &&
		slices.EqualFunc(tfmodule.ParseAddress(i.Address), tfmodule.ParseAddress(other.Address), sameBlock)
}

// Imports says what a resource with these values would take over. Its error is for the platform team to fix.
func (f *Form) Imports(values tfvars.Values) ([]Import, error) {
	s := f.Scope(values)
	var list []Import
	for _, block := range f.file.Imports {
		if block.When != nil && s.IsFalse(block.When.Expr) {
			continue
		}
		address, id := tfmodule.CanonicalAddress(s.Text(block.To.Expr)), s.Text(block.ID.Expr)
		if address == "" || id == "" {
			at := block.To.Range
			return nil, fmt.Errorf("%s:%d: the import gives no address of a resource, or no ID", at.Filename, at.Start.Line)
		}
		list = append(list, Import{Address: address, ID: id, Optional: block.Optional})
	}
	if !slices.ContainsFunc(list, func(i Import) bool { return !i.Optional }) {
		return nil, fmt.Errorf("the form.hcl of kind %q has no import for these values", f.kind)
	}
	return list, nil
}

// DNSLookup returns the DNS question that must have no answer before values replace was, which is nil for a new resource.
// It is nil if there is nothing to ask. Its error is for the platform team to fix.
func (f *Form) DNSLookup(was, values tfvars.Values) (*healthcheck.DNSQuestion, error) {
	block := f.file.Lookup
	if block == nil {
		return nil, nil //nolint:nilnil // Most kinds ask nothing.
	}
	q, before := block.question(f.Scope(values)), block.question(f.Scope(was))
	switch {
	case q.Name == "":
		return nil, fmt.Errorf("%s: the name to look up cannot be worked out", block.Name.Range)
	case was == nil || before.Name != q.Name:
		q.Type = ""
	case before.Type == q.Type:
		return nil, nil //nolint:nilnil // The resource has that record already.
	}
	if block.Server != nil {
		server, ok := ctyval.Known(f.platformScope().Evaluate(block.Server.Expr), cty.String)
		if !ok {
			return nil, fmt.Errorf("%s: the server has to follow from the platform team's values alone", block.Server.Range)
		}
		q.Server = strings.TrimSpace(server.AsString())
	}
	return &q, nil
}

// question gives the name and the type of the record, without the server.
func (b *lookupBlock) question(s *tfmodule.Scope) healthcheck.DNSQuestion {
	q := healthcheck.DNSQuestion{Name: strings.ToLower(s.Text(b.Name.Expr))}
	if b.Type != nil {
		q.Type = strings.ToUpper(s.Text(b.Type.Expr))
	}
	return q
}
