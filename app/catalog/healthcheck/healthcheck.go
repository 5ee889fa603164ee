// Package healthcheck reads the health blocks of a kind's form.hcl, and works out from a resource's outputs what to probe.
package healthcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

// The protocols of a probe.
const (
	HTTP = "http"
	TCP  = "tcp"
	DNS  = "dns"
)

// Probe is one question that a working resource answers.
type Probe struct {
	Protocol string
	// Target is the URL for HTTP, and the address for TCP.
	Target string
	// Statuses are those that count as an answer. Nil is any from 200 to 399.
	Statuses []int
	Question DNSQuestion
	// Records have to be among the answers.
	Records []string
}

// DNSQuestion asks a server about a name. Type is "" for any, and Server "" for the host's own resolver.
type DNSQuestion struct{ Name, Type, Server string }

// Block is a health block as it is written.
type Block struct {
	Protocol string         `hcl:"protocol,label"`
	When     *hcl.Attribute `hcl:"when,optional"`
	URL      *hcl.Attribute `hcl:"url,optional"`
	Status   []int          `hcl:"status,optional"`
	Address  *hcl.Attribute `hcl:"address,optional"`
	Name     *hcl.Attribute `hcl:"name,optional"`
	Type     *hcl.Attribute `hcl:"type,optional"`
	Server   *hcl.Attribute `hcl:"server,optional"`
	Records  *hcl.Attribute `hcl:"records,optional"`
}

// protocols has, for each protocol, the attribute that its block needs and those that it may have.
var protocols = map[string]struct {
	required string
	optional []string
}{
	HTTP: {"url", []string{"when"}},
	TCP:  {"address", []string{"when"}},
	DNS:  {"name", []string{"type", "server", "records", "when"}},
}

// Validate refuses a block that could never give a probe. published reports whether there is such an output for it to use.
func (b Block) Validate(published func(output string) bool) error {
	protocol, exists := protocols[b.Protocol]
	if !exists {
		return fmt.Errorf(`health %q must be "http", "tcp" or "dns"`, b.Protocol)
	}
	attributes := []*hcl.Attribute{b.When, b.URL, b.Address, b.Name, b.Type, b.Server, b.Records}
	attributes = slices.DeleteFunc(attributes, func(a *hcl.Attribute) bool { return a == nil })
	if !slices.ContainsFunc(attributes, func(a *hcl.Attribute) bool { return a.Name == protocol.required }) {
		return fmt.Errorf("health %q needs %s", b.Protocol, protocol.required)
	}
	unavailable := func(t hcl.Traversal) bool {
		root, name := tfmodule.Reference(t)
		return root != "output" || !published(name)
	}
	strayStatus := b.Status != nil && b.Protocol != HTTP
	for _, attr := range attributes {
		line := attr.Range.Start.Line
		belongs := attr.Name == protocol.required || slices.Contains(protocol.optional, attr.Name)
		if !belongs || strayStatus {
			return fmt.Errorf("line %d: health %q has a setting of another protocol", line, b.Protocol)
		}
		if slices.ContainsFunc(attr.Expr.Variables(), unavailable) || !tfmodule.Evaluable(attr.Expr) {
			return fmt.Errorf("line %d: this may use only published outputs, as output.name, and the functions that Sutler has", line)
		}
	}
	return nil
}

// Probes works out the probes of a resource with those outputs. It reports false if they lack one that is needed.
func Probes(blocks []Block, outputs map[string]cty.Value) (probes []Probe, complete bool) {
	e := evaluator{
		ctx:    tfmodule.EvalContext(map[string]cty.Value{"output": cty.ObjectVal(outputs)}),
		budget: bounded.NewBudget(nil),
	}
	for _, block := range blocks {
		if e.value(block.When, cty.True).False() {
			continue
		}
		p := Probe{Protocol: block.Protocol, Target: e.text(block.URL) + e.text(block.Address), Statuses: block.Status}
		p.Question = DNSQuestion{Name: e.text(block.Name), Type: strings.ToUpper(e.text(block.Type)), Server: e.text(block.Server)}
		for _, record := range e.value(block.Records, cty.ListValEmpty(cty.String)).Elements() {
			p.Records = append(p.Records, ctyval.Text(record))
		}
		probes = append(probes, p)
	}
	return probes, !e.failed
}

// evaluator evaluates attributes, and remembers whether any of them failed.
type evaluator struct {
	ctx    *hcl.EvalContext
	budget *bounded.Budget
	failed bool
}

// value gives an attribute's value in the type of fallback, and fallback itself for one that is left out or fails.
func (e *evaluator) value(attr *hcl.Attribute, fallback cty.Value) cty.Value {
	if attr == nil {
		return fallback
	}
	value, diags := e.budget.Evaluate(attr.Expr, e.ctx)
	value, known := ctyval.Known(value, fallback.Type())
	if !known || diags.HasErrors() {
		e.failed = true
		return fallback
	}
	return value
}

func (e *evaluator) text(attr *hcl.Attribute) string {
	return strings.TrimSpace(e.value(attr, cty.StringVal("")).AsString())
}
