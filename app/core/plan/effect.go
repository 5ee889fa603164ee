package plan

import (
	"cmp"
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
	change := Change{
		Address: secrets.Scrub(rc.Address), Type: rc.Type, Verb: verb,
		Attributes: sides.attributes(rc.Change.ReplacePaths, secrets),
	}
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
