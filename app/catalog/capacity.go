package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Capacity is how much of a field's amounts an environment has to give.
type Capacity struct {
	Name  string `hcl:"name,label"`
	Kind  string `hcl:"kind"`
	Field string `hcl:"field"`
	// Unit is what the totals count, for a field with values such as "32Gi".
	Unit  string   `hcl:"unit,optional"`
	Total *float64 `hcl:"total,optional"`
	// PerTeam is for each team that Teams does not name.
	PerTeam *float64           `hcl:"per_team,optional"`
	Teams   map[string]float64 `hcl:"teams,optional"`
	// Totals are by the value of the field By. There is nothing of a value that they do not name.
	By     string             `hcl:"by,optional"`
	Totals map[string]float64 `hcl:"totals,optional"`
}

func (c *Capacity) clean(declared map[string]bool) error {
	totals := slices.AppendSeq(slices.Collect(maps.Values(c.Teams)), maps.Values(c.Totals))
	for _, total := range []*float64{c.Total, c.PerTeam} {
		if total != nil {
			totals = append(totals, *total)
		}
	}
	switch {
	case len(totals) == 0 || slices.Min(totals) < 0:
		return errors.New("it needs total, per_team, teams or totals, and none may be below 0")
	case (c.By == "") != (len(c.Totals) == 0):
		return errors.New(`by and totals go together, as in by = "gpu_type" and totals = { a100 = 8 }`)
	}
	c.Teams, c.Totals = cleanKeys(c.Teams), cleanKeys(c.Totals)
	teams := Only(slices.Sorted(maps.Keys(c.Teams)))
	return errors.Join(teams.clean("team", declared), vetUnit(c.Unit))
}

func cleanKeys(totals map[string]float64) map[string]float64 {
	clean := map[string]float64{}
	for key, total := range totals {
		clean[request.CleanName(key)] = total
	}
	return clean
}

func (c *Capacity) vet(m *module) error {
	if by := m.variable(c.By); c.By != "" && (by == nil || !by.typ.IsPrimitiveType()) {
		return fmt.Errorf("by is %q, and the module has no such variable that holds one value", c.By)
	}
	return vetAmount(m, c.Field)
}

// TeamTotal reports false for a team that has no total of its own.
func (c *Capacity) TeamTotal(team string) (float64, bool) {
	if total, named := c.Teams[team]; named || c.PerTeam == nil {
		return total, named
	}
	return *c.PerTeam, true
}

// Use is what one resource takes of a capacity. Group is its value of the field By.
type Use struct {
	Amount float64
	Group  string
}

// Use reports false where the field holds no amount.
func (f *Form) Use(c *Capacity, values tfvars.Values) (use Use, ok bool) {
	s := f.scope(Verdict{Values: values})
	if c.By != "" {
		if group, ok := known(s.vars[c.By], cty.String); ok {
			use.Group = request.CleanName(group.AsString())
		}
	}
	use.Amount, ok = s.count(c.Field, c.Unit)
	return use, ok
}
