// Package plan turns the engine's JSON into what may be shown and stored: changes with sensitive
// values removed, diagnostics, log lines and outputs. Its input holds secrets in clear; nothing
// that it returns does, except Effect.Sealed and Effect.Unshown, which are only ever digested,
// and Parsed.Edits, which are only ever tested.
package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/core/request"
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

// Verbs lists them in that order.
var Verbs = []Verb{Destroy, Replace, Forget, Update, Create, Import, Move}

func (v Verb) rank() int { return slices.Index(Verbs, v) }

// Change is what happens to one object. The JSON names are a stored format.
type Change struct {
	Address    string      `json:"address"`
	Type       string      `json:"type"`
	Verb       Verb        `json:"verb"`
	Attributes []Attribute `json:"attributes,omitempty"`
	// Imported is the ID of the real thing that the plan takes over, or "".
	Imported string `json:"imported,omitempty"`
}

// Effect is some or all of what a plan does.
type Effect struct {
	Changes []Change
	Summary request.Summary
	// Sealed is the changes before redaction, in a fixed order, for the seal.
	Sealed []string
	// Unshown has, by name, what Sealed covers and Changes does not show: sensitive values, outputs and the reads of data sources.
	Unshown map[string]string
}

// Part says what an object of a shared root has to do with the request.
type Part int

// The parts.
const (
	Asked Part = iota
	Also
	// Passing is left out of the plan.
	Passing
)

// Sorter says what part an object is.
type Sorter func(address string, exists bool) Part

// Parsed is a plan, read.
type Parsed struct {
	// Effect is what was asked for, and Also the rest.
	Effect
	Also Effect
	// EngineVersion is the version that made the plan.
	EngineVersion string
	// Existing are the addresses of the managed objects that the state held before the plan.
	Existing []string
	// Edits are the updates in place, asked for or not.
	Edits []Edit
	// UndoesDrift reports that some of what was asked for undoes a change that was made outside the engine.
	UndoesDrift bool
	// Outside is what the plan's refresh found changed outside the engine, in the whole root. Before is what the state has, and After
	// what is there. An object that is gone has the verb Destroy, and no attributes.
	Outside []Change
	// FailedChecks are the messages of the check blocks that do not pass.
	FailedChecks []request.EngineWarning
}

// Edit is an update in place, with the object's attributes as JSON. After lacks those that are not known yet.
type Edit struct {
	Type          string
	Before, After json.RawMessage
}

// Parse reads the output of `show -json`. It adds every sensitive value that it meets to secrets. sorter is nil
// for a root that belongs to one resource.
func Parse(src []byte, secrets *Secrets, sorter Sorter) (Parsed, error) {
	doc, err := readDocument(src)
	if err != nil {
		return Parsed{}, fmt.Errorf("read the plan: %w", err)
	}
	secrets.learnPlan(doc)

	parsed := Parsed{EngineVersion: doc.TerraformVersion, FailedChecks: failedChecks(doc.Checks, secrets)}
	drift := map[string]*tfjson.Change{}
	for _, rc := range doc.ResourceDrift {
		drift[rc.Address] = rc.Change
		parsed.addOutside(rc, secrets)
	}
	for _, rc := range doc.ResourceChanges {
		if strings.HasPrefix(rc.Name, parkedName) && rc.PreviousAddress != "" {
			rc.Address, rc.PreviousAddress = rc.PreviousAddress, ""
		}
		exists := rc.Mode == tfjson.ManagedResourceMode && rc.Change.Before != nil && rc.Change.Importing == nil
		if exists {
			parsed.Existing = append(parsed.Existing, rc.Address)
		}
		part := Asked
		if sorter != nil && (verbOf(rc) != "" || rc.Change.Actions.Read()) {
			part = sorter(rc.Address, exists)
		}
		if part != Passing && verbOf(rc) == Update {
			parsed.Edits = append(parsed.Edits, Edit{rc.Type, json.RawMessage(encode(rc.Change.Before)), json.RawMessage(encode(rc.Change.After))})
		}
		maskPlanTime(rc.Change, doc.Timestamp)
		if part == Asked {
			parsed.add(rc, secrets)
			parsed.UndoesDrift = parsed.UndoesDrift || verbOf(rc) != "" && undoes(rc, drift[rc.Address], secrets)
		} else if part == Also && verbOf(rc) != "" {
			parsed.Also.add(rc, secrets)
		}
	}
	// The outputs of a shared root change with every neighbour, so only one resource's own are part of what is approved.
	for name, change := range doc.OutputChanges {
		if sorter == nil && !change.Actions.NoOp() {
			maskPlanTime(change, doc.Timestamp)
			text := sealed("output."+name, change, flattenChange(change, secrets))
			parsed.Sealed = append(parsed.Sealed, text)
			parsed.addUnshown("output."+name, text)
		}
	}
	parsed.sort()
	parsed.Also.sort()
	return parsed, nil
}

func (p *Parsed) addOutside(rc *tfjson.ResourceChange, secrets *Secrets) {
	if rc.Mode != tfjson.ManagedResourceMode || rc.Change == nil {
		return
	}
	change := Change{Address: secrets.Scrub(rc.Address), Type: rc.Type, Verb: Destroy}
	if rc.Change.After != nil {
		change.Verb = Update
		change.Attributes = flattenChange(rc.Change, secrets).attributes(nil, secrets)
	}
	p.Outside = append(p.Outside, change)
}

// undoes compares attribute by attribute, since providers report much drift in ones that no plan touches. drift may be nil.
func undoes(rc *tfjson.ResourceChange, drift *tfjson.Change, secrets *Secrets) bool {
	if drift == nil || drift.After == nil {
		return drift != nil
	}
	outside, planned := flattenChange(drift, secrets), flattenChange(rc.Change, secrets)
	return slices.ContainsFunc(planned.paths, func(path string) bool {
		return planned.differ(path) && planned.after[path].real != Unknown && outside.differ(path)
	})
}

func (p *Effect) sort() {
	slices.Sort(p.Sealed)
	order := map[string]string{}
	for _, change := range p.Changes {
		order[change.Address] = digits.ReplaceAllStringFunc(change.Address, func(n string) string { return fmt.Sprintf("%020s", n) })
	}
	slices.SortStableFunc(p.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Verb.rank(), b.Verb.rank()), cmp.Compare(order[a.Address], order[b.Address]))
	})
}

// digits are padded for sorting, so that [9] comes before [10].
var digits = regexp.MustCompile(`[0-9]+`)

func (p *Effect) add(rc *tfjson.ResourceChange, secrets *Secrets) {
	verb := verbOf(rc)
	if verb == "" && !rc.Change.Actions.Read() {
		return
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
	sides := flattenChange(rc.Change, secrets)
	change := Change{Address: secrets.Scrub(rc.Address), Type: rc.Type, Verb: verb, Attributes: sides.attributes(rc.Change.ReplacePaths, secrets)}
	if importing := rc.Change.Importing; importing != nil {
		p.Summary.Import++
		change.Imported = secrets.Scrub(importing.ID)
	}
	if verb == Forget {
		p.Summary.Forget++
		change.Attributes = nil // They stay as they are.
	}
	if verb != "" {
		p.Changes = append(p.Changes, change)
	}
	text := sealed(rc.Address+" "+rc.PreviousAddress+" "+rc.DeposedKey, rc.Change, sides)
	p.Sealed = append(p.Sealed, text)
	if verb == "" {
		p.addUnshown(change.Address, text)
		return
	}
	for _, path := range sides.paths {
		before, after := sides.before[path], sides.after[path]
		if sides.differ(path) && strings.Contains(before.shown+after.shown, Hidden) {
			p.addUnshown(attributeName(change.Address, secrets.Scrub(path)), before.real+"\n"+after.real)
		}
	}
}

func (p *Effect) addUnshown(name, text string) {
	if p.Unshown == nil {
		p.Unshown = map[string]string{}
	}
	p.Unshown[name] = text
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
