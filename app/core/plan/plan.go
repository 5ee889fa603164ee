// Package plan turns the engine's JSON into what may be shown and stored: changes with sensitive
// values removed, diagnostics, log lines and outputs. Its input holds secrets in clear; nothing
// that it returns does, except Effect.Sealed and Effect.Unshown, which are only ever digested,
// Parsed.Edits, which are only ever tested, and State.SecretOutputs, which are encrypted.
package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Part says what an object of a shared root has to do with the request.
type Part int

// The parts.
const (
	// Requested is an object of the request's own entry.
	Requested Part = iota
	// Unrelated is an object that the plan changes though the request did not ask for that.
	Unrelated
	// Ignored is an object that is left out of the plan, such as one of an entry that was landing while the plan ran.
	Ignored
)

// Classifier says which Part the object at an address is. exists is true if the state holds the object.
type Classifier func(address string, exists bool) Part

// Parsed is what Parse reads from a plan.
type Parsed struct {
	// Effect is what was asked for, and Unrelated the rest.
	Effect
	Unrelated Effect
	// EngineVersion is the version that made the plan.
	EngineVersion string
	// Existing are the addresses of the managed objects that the state held before the plan.
	Existing []string
	// Edits are the updates in place, asked for or not.
	Edits []Edit
	// UndoesDrift reports that some of what was asked for undoes a change that was made outside the engine.
	UndoesDrift bool
	// Drift is what the plan's refresh found changed outside the engine, in the whole root. Before is what the state has, and After
	// what is there. An object that is gone has the verb Destroy, and no attributes.
	Drift []Change
	// After has the outputs as the apply would leave them. What is not known yet is a text that IsKnown finds.
	After State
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
func Parse(src []byte, secrets *Secrets, sorter Classifier) (Parsed, error) {
	doc, err := readDocument(src)
	if err != nil {
		return Parsed{}, fmt.Errorf("read the plan: %w", err)
	}
	secrets.learnPlan(doc)

	parsed := Parsed{EngineVersion: doc.TerraformVersion, FailedChecks: failedChecks(doc.Checks, secrets)}
	parsed.After = plannedOutputs(doc, secrets)
	drift := map[string]*tfjson.Change{}
	for _, rc := range doc.ResourceDrift {
		drift[rc.Address] = rc.Change
		parsed.addOutside(rc, secrets)
	}
	for _, rc := range doc.ResourceChanges {
		restoreParkedAddress(rc)
		exists := rc.Mode == tfjson.ManagedResourceMode && rc.Change.Before != nil && rc.Change.Importing == nil
		if exists {
			parsed.Existing = append(parsed.Existing, rc.Address)
		}
		verb := verbOf(rc)
		changes := verb != ""
		part := Requested
		if sorter != nil && (changes || rc.Change.Actions.Read()) {
			part = sorter(rc.Address, exists)
		}
		if part != Ignored && verb == Update {
			parsed.Edits = append(parsed.Edits, editOf(rc))
		}
		maskPlanTime(rc.Change, doc.Timestamp)
		switch {
		case part == Requested:
			parsed.add(rc, secrets)
			if changes && !parsed.UndoesDrift {
				parsed.UndoesDrift = undoes(rc, drift[rc.Address], secrets)
			}
		case part == Unrelated && changes:
			parsed.Unrelated.add(rc, secrets)
		}
	}
	// The outputs of a shared root change with every neighbour, so only one resource's own are part of what is approved.
	if sorter == nil {
		parsed.addOutputs(doc, secrets)
	}
	parsed.sort()
	parsed.Unrelated.sort()
	return parsed, nil
}

// restoreParkedAddress gives an object that is being forgotten its real address again, in place of the one it is parked at.
func restoreParkedAddress(rc *tfjson.ResourceChange) {
	if strings.HasPrefix(rc.Name, parkedName) && rc.PreviousAddress != "" {
		rc.Address, rc.PreviousAddress = rc.PreviousAddress, ""
	}
}

func editOf(rc *tfjson.ResourceChange) Edit {
	return Edit{Type: rc.Type, Before: json.RawMessage(encode(rc.Change.Before)), After: json.RawMessage(encode(rc.Change.After))}
}

// addOutputs seals the outputs that change. They are not shown.
func (p *Effect) addOutputs(doc *document, secrets *Secrets) {
	for name, change := range doc.OutputChanges {
		if change.Actions.NoOp() {
			continue
		}
		maskPlanTime(change, doc.Timestamp)
		text := sealed("output."+name, change, flattenChange(change, secrets))
		p.Sealed = append(p.Sealed, text)
		p.addUnshown("output."+name, text)
	}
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
	p.Drift = append(p.Drift, change)
}

// undoes reports whether a planned change reverts drift, which may be nil. It compares attribute by attribute, since providers
// report much drift in attributes that no plan touches.
func undoes(rc *tfjson.ResourceChange, drift *tfjson.Change, secrets *Secrets) bool {
	if drift == nil {
		return false
	}
	if drift.After == nil { // The object was deleted outside the engine.
		return true
	}
	outside, planned := flattenChange(drift, secrets), flattenChange(rc.Change, secrets)
	return slices.ContainsFunc(planned.paths, func(path string) bool {
		return planned.differ(path) && planned.after[path].real != Unknown && outside.differ(path)
	})
}
