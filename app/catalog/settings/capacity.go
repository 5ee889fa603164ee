package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Capacity is how much of something, such as GPUs, an environment or one of its targets has to give.
type Capacity struct {
	Name string `hcl:"name,label"`
	// Target is "" for a capacity of the whole environment.
	Target string
	// Counts say what each kind takes of it. Kind and Field are a short way to write a single one, which Parse adds to Counts.
	Counts []*Count `hcl:"counts,block"`
	Kind   string   `hcl:"kind,optional"`
	Field  string   `hcl:"field,optional"`
	// Ignores names the kinds that are left out on purpose, although they look as if they took some.
	Ignores []string `hcl:"ignores,optional"`
	// Unit is what the totals count, for a field with values such as "32Gi".
	Unit  string   `hcl:"unit,optional"`
	Total *float64 `hcl:"total,optional"`
	// PerTeam is for each team that Teams does not name.
	PerTeam *float64           `hcl:"per_team,optional"`
	Teams   map[string]float64 `hcl:"teams,optional"`
	// Totals go by group. A group that they do not name has a capacity of zero.
	Totals map[string]float64 `hcl:"totals,optional"`
	// By is the field that holds the group, for each count that does not say so itself.
	By string `hcl:"by,optional"`
}

// AllCapacities lists the capacities of the whole environment, and then those of each target.
func (e *Environment) AllCapacities() []*Capacity {
	all := slices.Clone(e.Capacities)
	for _, t := range e.Targets {
		all = append(all, t.Capacities...)
	}
	return all
}

// CountedKinds lists the kinds that any of the capacities counts, in the order of their names.
func CountedKinds(capacities ...*Capacity) []string {
	var kinds []string
	for _, c := range capacities {
		for _, count := range c.Counts {
			kinds = append(kinds, count.Kind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// CountsOf returns the counts of one kind. What they take is added up.
func (c *Capacity) CountsOf(kind string) []*Count {
	return slices.DeleteFunc(slices.Clone(c.Counts), func(count *Count) bool { return count.Kind != kind })
}

// AppliesTo reports whether the capacity counts a resource of that kind in that target, which may be "".
func (c *Capacity) AppliesTo(kind, target string) bool {
	inScope := c.Target == "" || c.Target == target
	return inScope && slices.ContainsFunc(c.Counts, func(count *Count) bool { return count.Kind == kind })
}

// TeamTotal returns how much one team may have. It reports false for a team that has no total of its own.
func (c *Capacity) TeamTotal(team string) (float64, bool) {
	if total, named := c.Teams[team]; named || c.PerTeam == nil {
		return total, named
	}
	return *c.PerTeam, true
}

// Use is what one resource takes of a capacity.
type Use struct {
	// Amounts go by group. The only group is "" where the capacity has no Totals.
	Amounts map[string]float64
	// Empty names the fields that should hold an amount, and do not.
	Empty []string
	// Unknown is true if a variable that decides the use is missing altogether, so that the resource may take more than Amounts.
	Unknown bool
}

// Of returns the amount in one group, or with "" in all groups together.
func (u Use) Of(group string) float64 {
	if group != "" {
		return u.Amounts[group]
	}
	var sum float64
	for _, amount := range u.Amounts {
		sum += amount
	}
	return sum
}

// UseOf says what a resource of the kind takes when its variables have those values.
func (c *Capacity) UseOf(kind string, vars map[string]cty.Value) Use {
	use := Use{Amounts: map[string]float64{}}
	for _, count := range c.CountsOf(kind) {
		count.addTo(&use, vars)
	}
	return use
}

func (c *Capacity) normalize(d declared) error {
	totals := slices.AppendSeq(slices.Collect(maps.Values(c.Teams)), maps.Values(c.Totals))
	for _, total := range []*float64{c.Total, c.PerTeam} {
		if total != nil {
			totals = append(totals, *total)
		}
	}
	if len(totals) == 0 || slices.Min(totals) < 0 {
		return errors.New("it needs total, per_team, teams or totals, and none may be below 0")
	}
	c.Teams, c.Totals = cleanKeys(c.Teams), cleanKeys(c.Totals)
	return errors.Join(c.linkCounts(), d.resolve("team", slices.Sorted(maps.Keys(c.Teams))), validateUnit(c.Unit))
}

// linkCounts turns kind and field into a count, and gives each count what it takes from the capacity.
func (c *Capacity) linkCounts() error {
	short := c.Kind != "" || c.Field != ""
	switch {
	case short && len(c.Counts) > 0:
		return errors.New("it has counts blocks, and also kind or field; move kind and field into a counts block of their own")
	case len(c.Counts) == 0 && (c.Kind == "" || c.Field == ""):
		return errors.New(`it needs kind and field, or a block for each kind, such as counts "quota" { field = "gpus" }`)
	case c.By != "" && len(c.Totals) == 0, short && c.By == "" && len(c.Totals) > 0:
		return errors.New(`by and totals go together, as in by = "gpu_type" and totals = { a100 = 8 }`)
	case short:
		c.Counts = []*Count{{Kind: c.Kind, Field: c.Field, short: true}}
	}
	for i, kind := range c.Ignores {
		c.Ignores[i] = request.CleanName(kind)
	}
	for i, count := range c.Counts {
		count.link(c)
		if slices.Contains(c.Ignores, count.Kind) {
			return fmt.Errorf("it both counts and ignores kind %q; remove one of the two", count.Kind)
		}
		if slices.ContainsFunc(c.Counts[:i], count.repeats) {
			return fmt.Errorf("it counts the field %q of kind %q twice; remove one of the two blocks", count.Field, count.Kind)
		}
	}
	return nil
}

func cleanKeys(totals map[string]float64) map[string]float64 {
	clean := map[string]float64{}
	for key, total := range totals {
		clean[request.CleanName(key)] = total
	}
	return clean
}
