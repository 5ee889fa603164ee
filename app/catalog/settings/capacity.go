package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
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
	// Totals go by the value of the field By. A value that they do not name has a capacity of zero.
	By     string             `hcl:"by,optional"`
	Totals map[string]float64 `hcl:"totals,optional"`
}

// TeamTotal returns how much one team may have. It reports false for a team that has no total of its own.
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

// UseIn says what the resource with that scope takes. It reports false where the field holds no amount.
func (c *Capacity) UseIn(s *tfmodule.Scope) (Use, bool) {
	amount, ok := countUnits(s.Vars[c.Field], c.Unit)
	use := Use{Amount: amount}
	if c.By != "" {
		if group, known := ctyval.Known(s.Vars[c.By], cty.String); known {
			use.Group = request.CleanName(group.AsString())
		}
	}
	return use, ok
}

func (c *Capacity) normalize(d declared) error {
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
	return errors.Join(d.resolve("team", slices.Sorted(maps.Keys(c.Teams))), validateUnit(c.Unit))
}

func cleanKeys(totals map[string]float64) map[string]float64 {
	clean := map[string]float64{}
	for key, total := range totals {
		clean[request.CleanName(key)] = total
	}
	return clean
}

func (c *Capacity) validate(m *tfmodule.Module) error {
	if by := m.Variable(c.By); c.By != "" && (by == nil || !by.Type.IsPrimitiveType()) {
		return fmt.Errorf("by is %q, and the module has no such variable that holds one value", c.By)
	}
	return validateAmount(m, c.Field)
}
