package catalog

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Uncounted is a kind that looks as if it hands out what a capacity limits, and that the capacity does not count.
type Uncounted struct {
	Environment string
	Capacity    *settings.Capacity
	// Kind has the variable Field, which looks like an amount of the capacity.
	Kind, Field string
	// Twin names a counted kind with the same module, or is "".
	Twin string
}

// Uncounted lists the kinds through which a team may be able to get round a capacity. It goes by the names of variables, and
// would rather miss a kind than raise a false alarm.
func (c *Catalog) Uncounted(repo fs.FS) []Uncounted {
	var list []Uncounted
	for i := range c.Environments {
		e := &c.Environments[i]
		for _, capacity := range e.AllCapacities() {
			for _, kind := range c.Kinds {
				if found, ok := c.escapes(repo, e, capacity, kind); ok {
					list = append(list, found)
				}
			}
		}
	}
	return list
}

// escapes reports whether one kind looks as if it got round one capacity.
func (c *Catalog) escapes(repo fs.FS, e *settings.Environment, capacity *settings.Capacity, kind *Kind) (Uncounted, bool) {
	root, err := kind.rootIn(e.Name)
	decided := len(capacity.CountsOf(kind.Name)) > 0 || slices.Contains(capacity.Ignores, kind.Name)
	if err != nil || decided || !kind.Environments.Allows(e.Name) {
		return Uncounted{}, false
	}
	for _, v := range root.SlotModule().Variables {
		twin := c.twinCounting(capacity, kind, v.Name)
		suspect := twin != "" || looksLikeAmount(v) && namesCapacity(v.Name, capacity)
		if suspect && !limitedApart(e, capacity, kind.Name, v.Name) && kind.canHandOut(repo, e, capacity.Target, v.Name) {
			return Uncounted{Environment: e.Name, Capacity: capacity, Kind: kind.Name, Field: v.Name, Twin: twin}, true
		}
	}
	return Uncounted{}, false
}

// twinCounting names a kind with the same module of which the capacity counts that field, or is "".
func (c *Catalog) twinCounting(capacity *settings.Capacity, kind *Kind, field string) string {
	for _, count := range capacity.Counts {
		if other := c.Kind(count.Kind); other != nil && kind.Dir != "" && other.Dir == kind.Dir && count.Field == field {
			return other.Name
		}
	}
	return ""
}

// limitedApart reports whether another capacity of the same place puts a total on the field, which shows that it was not forgotten.
// Two blocks with one name do not show that: their author most likely expects them to share a total.
func limitedApart(e *settings.Environment, capacity *settings.Capacity, kind, field string) bool {
	hasTotal := func(c *settings.Capacity) bool { return c.Total != nil || len(c.Totals) > 0 }
	return slices.ContainsFunc(e.AllCapacities(), func(other *settings.Capacity) bool {
		counted := slices.ContainsFunc(other.CountsOf(kind), func(count *settings.Count) bool { return count.Field == field })
		return counted && other.Target == capacity.Target && other.Name != capacity.Name && (hasTotal(other) || !hasTotal(capacity))
	})
}

// canHandOut reports whether a resource of the kind can have more than 0 in that field: in one target, or with "" in any.
func (k *Kind) canHandOut(repo fs.FS, e *settings.Environment, target, field string) bool {
	var places []string
	for _, t := range e.TargetsOf(k.Name) {
		places = append(places, t.Name)
	}
	if len(places) == 0 {
		places = []string{""}
	}
	return slices.ContainsFunc(places, func(place string) bool {
		if target != "" && place != target {
			return false
		}
		slot := request.Slot{Placement: request.Placement{Target: place}}
		form, err := k.Form(repo, request.ResourceID{Environment: e.Name, Kind: k.Name}, slot)
		if err != nil {
			return false
		}
		asked := slices.ContainsFunc(form.Fields, func(f forms.Field) bool { return f.Name == field })
		fixed, isAmount := ctyval.Amount(form.Scope(nil).Vars[field])
		return asked || isAmount && !fixed.IsZero()
	})
}

// looksLikeAmount tells gpu = "2" from gpu = "a100".
func looksLikeAmount(v *tfmodule.Variable) bool {
	if !settings.HoldsAmount(v) {
		return false
	}
	if v.Required() {
		return true
	}
	text, isSet := ctyval.Known(v.Default, cty.String)
	_, isAmount := ctyval.Amount(v.Default)
	return isAmount || !isSet || text.AsString() == ""
}

// namesCapacity reports whether a variable is named after the same thing as the capacity, or as a field that it counts.
func namesCapacity(variable string, capacity *settings.Capacity) bool {
	thing := thingIn(variable)
	sameThing := func(count *settings.Count) bool { return thingIn(count.Field) == thing }
	return thing != "" && (thingIn(capacity.Name) == thing || slices.ContainsFunc(capacity.Counts, sameThing))
}

var (
	wordInName = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)
	// fillers are the words of a name, in the singular, that say how an amount is measured or for which part, and not of what.
	fillers = strings.Fields(`
		amount capacity count limit n num number of quantity quota request requested size total
		gb gi gib mb mi mib tb ti tib core
		per each extra head instance node pod replica worker nvidia`)
)

// thingIn returns what a name is an amount of: "gpu" for gpus, gpu_count and numGPUsPerNode, and "" for size.
// gpu_type and max_gpus are other things.
func thingIn(name string) string {
	var words []string
	for _, word := range wordInName.FindAllString(name, -1) {
		word = strings.TrimSuffix(strings.ToLower(word), "s")
		if !slices.Contains(fillers, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
