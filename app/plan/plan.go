// Package plan turns the engine's JSON into what may be shown and stored: changes with sensitive
// values removed, diagnostics, log lines and outputs. Its input holds secrets in clear; nothing
// that it returns does, except Parsed.Sealed, which is only ever digested.
package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/request"
)

// Verb is what a plan does to one object.
type Verb string

// The verbs, most alarming first.
const (
	Destroy Verb = "destroy"
	Replace Verb = "replace"
	Forget  Verb = "forget"
	Update  Verb = "update"
	Create  Verb = "create"
	Import  Verb = "import"
	Move    Verb = "move"
)

func (v Verb) rank() int {
	return slices.Index([]Verb{Destroy, Replace, Forget, Update, Create, Import, Move}, v)
}

// Change is what happens to one object. The JSON names are a stored format.
type Change struct {
	Address    string      `json:"address"`
	Type       string      `json:"type"`
	Verb       Verb        `json:"verb"`
	Attributes []Attribute `json:"attributes,omitempty"`
}

// Parsed is a plan, read.
type Parsed struct {
	Changes []Change
	Summary request.Summary
	// EngineVersion is the version that made the plan.
	EngineVersion string
	// Existing counts the managed objects that the state held before the plan.
	Existing int
	// Sealed is the changes before redaction, in a fixed order, for the seal.
	Sealed []string
}

// Parse reads the output of `show -json`. It adds every sensitive value that it meets to secrets.
func Parse(src []byte, secrets *Secrets) (Parsed, error) {
	var doc tfjson.Plan
	doc.UseJSONNumber(true)
	if err := json.NewDecoder(bytes.NewReader(src)).Decode(&doc); err != nil {
		return Parsed{}, fmt.Errorf("read the plan: %w", err)
	}
	secrets.learnPlan(&doc)

	parsed := Parsed{EngineVersion: doc.TerraformVersion}
	for _, rc := range doc.ResourceChanges {
		if rc.Mode == tfjson.ManagedResourceMode && rc.Change.Before != nil {
			parsed.Existing++
		}
		if err := parsed.add(rc, secrets); err != nil {
			return Parsed{}, err
		}
	}
	// A root belongs to one resource, so its outputs are part of what is approved.
	for _, name := range slices.Sorted(maps.Keys(doc.OutputChanges)) {
		if change := doc.OutputChanges[name]; !change.Actions.NoOp() {
			if err := parsed.seal("output."+name, change); err != nil {
				return Parsed{}, err
			}
		}
	}
	slices.Sort(parsed.Sealed)
	slices.SortStableFunc(parsed.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Verb.rank(), b.Verb.rank()), cmp.Compare(a.Address, b.Address))
	})
	return parsed, nil
}

func (p *Parsed) add(rc *tfjson.ResourceChange, secrets *Secrets) error {
	verb := verbOf(rc)
	if verb == "" && !rc.Change.Actions.Read() {
		return nil
	}
	if verb == Create || verb == Replace {
		p.Summary.Add++
	}
	if verb == Destroy || verb == Replace {
		p.Summary.Destroy++
	}
	if verb == Update {
		p.Summary.Change++
	}
	if verb != "" {
		p.Changes = append(p.Changes, Change{
			Address: secrets.Scrub(rc.Address), Type: rc.Type, Verb: verb, Attributes: attributes(rc.Change, secrets),
		})
	}
	return p.seal(rc.Address+" "+rc.PreviousAddress+" "+rc.DeposedKey, rc.Change)
}

func (p *Parsed) seal(address string, change *tfjson.Change) error {
	// The engine lists these in no fixed order.
	sorted := *change
	sorted.ReplacePaths = slices.SortedFunc(slices.Values(change.ReplacePaths), func(a, b any) int {
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	text, err := json.Marshal(sorted)
	if err != nil {
		return fmt.Errorf("seal the change of %s: %w", address, err)
	}
	p.Sealed = append(p.Sealed, address+" "+string(text))
	return nil
}

// verbOf is empty for what changes nothing: a no-op, or the reading of a data source.
func verbOf(rc *tfjson.ResourceChange) Verb {
	switch actions := rc.Change.Actions; {
	case actions.Replace():
		return Replace
	case slices.Contains(actions, tfjson.ActionDelete):
		return Destroy
	case slices.Contains(actions, tfjson.ActionForget):
		return Forget
	case actions.Create():
		return Create
	case actions.Read():
		return ""
	case !actions.NoOp():
		return Update
	case rc.Change.Importing != nil:
		return Import
	case rc.PreviousAddress != "":
		return Move
	}
	return ""
}
