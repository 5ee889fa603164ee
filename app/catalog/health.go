package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/request"
)

// The protocols of a probe.
const (
	HTTP = "http"
	TCP  = "tcp"
	DNS  = "dns"
)

type healthBlock struct {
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

func (b healthBlock) attributes() []*hcl.Attribute {
	return slices.DeleteFunc([]*hcl.Attribute{b.When, b.URL, b.Address, b.Name, b.Type, b.Server, b.Records}, func(a *hcl.Attribute) bool { return a == nil })
}

// healthSettings has, for each protocol, first the setting that it needs and then those that it may have.
var healthSettings = map[string][]string{HTTP: {"url", "when"}, TCP: {"address", "when"}, DNS: {"name", "type", "server", "records", "when"}}

func (ff formFile) vetHealth(m *module) error {
	for _, block := range ff.Health {
		settings := healthSettings[block.Protocol]
		if settings == nil {
			return fmt.Errorf(`health %q must be "http", "tcp" or "dns"`, block.Protocol)
		}
		if !slices.ContainsFunc(block.attributes(), func(a *hcl.Attribute) bool { return a.Name == settings[0] }) {
			return fmt.Errorf("health %q needs %s", block.Protocol, settings[0])
		}
		for _, attr := range block.attributes() {
			foreign := func(t hcl.Traversal) bool {
				root, name := reference(t)
				_, declared := m.outputs[name]
				return root != "output" || !declared && m.outputs != nil || slices.Contains(ff.HiddenOutputs, name)
			}
			switch {
			case !slices.Contains(settings, attr.Name), block.Status != nil && block.Protocol != HTTP:
				return fmt.Errorf("line %d: health %q has a setting of another protocol", attr.Range.Start.Line, block.Protocol)
			case slices.ContainsFunc(attr.Expr.Variables(), foreign) || !evaluable(attr.Expr):
				return fmt.Errorf("line %d: this may use only published outputs, as output.name, and the functions that Sutler has", attr.Range.Start.Line)
			}
		}
	}
	return nil
}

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

// Probes works out the kind's checks for a resource with those outputs. It reports false if they lack one that is needed.
func (k *Kind) Probes(outputs []request.Output) (probes []Probe, complete bool) {
	values := map[string]cty.Value{}
	for _, output := range outputs {
		values[output.Name], _ = readJSON(output.Value)
		if values[output.Name] == cty.NilVal {
			delete(values, output.Name)
		}
	}
	ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"output": cty.ObjectVal(values)}}
	budget := bounded.NewBudget(nil)
	complete = true
	get := func(attr *hcl.Attribute, absent cty.Value) cty.Value {
		if attr == nil {
			return absent
		}
		value, diags := budget.Evaluate(attr.Expr, ctx)
		if value, ok := known(value, absent.Type()); ok && !diags.HasErrors() {
			return value
		}
		complete = false
		return absent
	}
	text := func(attr *hcl.Attribute) string { return strings.TrimSpace(get(attr, cty.StringVal("")).AsString()) }
	for _, block := range k.form.Health {
		if get(block.When, cty.True).False() {
			continue
		}
		p := Probe{Protocol: block.Protocol, Target: text(block.URL) + text(block.Address), Statuses: block.Status}
		p.Question = DNSQuestion{Name: text(block.Name), Type: strings.ToUpper(text(block.Type)), Server: text(block.Server)}
		for _, record := range get(block.Records, cty.ListValEmpty(cty.String)).Elements() {
			p.Records = append(p.Records, plainText(record))
		}
		probes = append(probes, p)
	}
	return probes, complete
}
