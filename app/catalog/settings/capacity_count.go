package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/quantity"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Count says how much each resource of one kind takes of a capacity.
type Count struct {
	Kind  string `hcl:"kind,label"`
	Field string `hcl:"field"`
	// Times is a field that the amount is multiplied by, such as the number of replicas. It may be "".
	Times string `hcl:"times,optional"`
	// Unit is what a plain number in Field stands for. A value such as "32Gi" has its own.
	Unit *string `hcl:"unit,optional"`
	// By is the field that holds the group, and Group is the group of a kind that has no such field.
	// One of them is set if the capacity has Totals.
	By    string `hcl:"by,optional"`
	Group string `hcl:"group,optional"`

	capacity *Capacity
	// short is true for the count that the capacity's own kind and field stand for.
	short bool
}

// unspecified is the group of a resource whose field By is empty.
const unspecified = "unspecified"

// AsWritten reports whether a value of Field is the amount that is counted, with nothing to multiply it by.
func (n *Count) AsWritten() bool { return n.Times == "" && n.plainUnit() == "" }

func (n *Count) plainUnit() string {
	if n.Unit == nil {
		return ""
	}
	return *n.Unit
}

// addTo adds what a resource with those variables takes.
func (n *Count) addTo(use *Use, vars map[string]cty.Value) {
	read := func(field string) cty.Value {
		value, has := vars[field]
		if !has {
			use.Unknown = true
			return cty.DynamicVal
		}
		return value
	}
	amount, ok := countUnits(n.withUnit(read(n.Field)), n.capacity.Unit)
	if !ok {
		use.Empty = append(use.Empty, n.Field)
	}
	if amount == 0 {
		return
	}
	if n.Times != "" {
		times, ok := countUnits(read(n.Times), "")
		if !ok {
			use.Empty = append(use.Empty, n.Times)
			times = 1
		}
		amount *= times
	}
	group := n.Group
	if n.By != "" {
		group = groupIn(read(n.By))
	}
	use.Amounts[group] += amount
}

// withUnit writes the count's unit after a plain number.
func (n *Count) withUnit(value cty.Value) cty.Value {
	if _, isAmount := ctyval.Amount(value); !isAmount || n.plainUnit() == "" {
		return value
	}
	text := strings.TrimSpace(ctyval.Text(value))
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return value
	}
	return cty.StringVal(text + n.plainUnit())
}

func groupIn(value cty.Value) string {
	text, known := ctyval.Known(value, cty.String)
	if !known {
		return unspecified
	}
	return cmp.Or(request.CleanName(text.AsString()), unspecified)
}

// WithoutRaises returns the variables less what a lease has added to them.
func WithoutRaises(vars map[string]cty.Value, raises []request.Raise) map[string]cty.Value {
	rest := maps.Clone(vars)
	for _, raise := range raises {
		now, isAmount := ctyval.Amount(rest[raise.Field])
		by, _ := quantity.Parse(raise.By) // Sutler wrote it.
		if isAmount {
			rest[raise.Field] = cty.StringVal(now.SubFloor(by).String())
		}
	}
	return rest
}

func (n *Count) link(c *Capacity) {
	n.capacity = c
	n.Kind, n.Group = request.CleanName(n.Kind), request.CleanName(n.Group)
	if n.By == "" && n.Group == "" {
		n.By = c.By
	}
}

func (n *Count) repeats(other *Count) bool {
	return n.Kind == other.Kind && n.Field == other.Field && n.Times == other.Times
}

func (n *Count) normalize(declared) error {
	grouped := len(n.capacity.Totals) > 0
	_, hasTotal := n.capacity.Totals[n.Group]
	switch {
	case n.By != "" && n.Group != "":
		return errors.New("it has both by and group; remove one of the two")
	case grouped && n.By == "" && n.Group == "":
		return errors.New(`the capacity has totals, so this needs the field that picks one, as in by = "gpu_type", ` +
			`or the one that this kind always uses, as in group = "a100"`)
	case !grouped && (n.By != "" || n.Group != ""):
		return errors.New("by and group need totals in the capacity, as in totals = { a100 = 8 }")
	case n.Group != "" && !hasTotal:
		return fmt.Errorf("group is %q, which the capacity's totals do not list", n.Group)
	}
	return validateUnit(n.plainUnit())
}

func (n *Count) validate(m *tfmodule.Module) error {
	if n.By != "" && !holdsOneValue(m.Variable(n.By)) {
		return fmt.Errorf("by is %q, and the module has no such variable that holds one value", n.By)
	}
	if n.Times != "" && !HoldsAmount(m.Variable(n.Times)) {
		return fmt.Errorf("times is %q, and the module has no such variable that holds a number", n.Times)
	}
	if err := validateAmount(m, n.Field); err != nil {
		return err
	}
	// Otherwise 32 gigabytes would be counted as 32 bytes, and no request would ever be refused.
	if unit := n.capacity.Unit; unit != "" && n.Unit == nil && !n.short && isNumber(m.Variable(n.Field)) {
		return fmt.Errorf(`the capacity is in %[1]s, and %[2]s is a plain number; add unit = %[1]q if it is a number of %[1]s, `+
			`or unit = "" if it has no unit`, unit, n.Field)
	}
	return nil
}

// holdsOneValue reports whether there is such a variable, and it is no collection. One without a type goes by its default.
func holdsOneValue(v *tfmodule.Variable) bool { return v != nil && likelyType(v).IsPrimitiveType() }

func isNumber(v *tfmodule.Variable) bool { return likelyType(v).Equals(cty.Number) }

func likelyType(v *tfmodule.Variable) cty.Type {
	if v.Type.Equals(cty.DynamicPseudoType) && !v.Required() {
		return v.Default.Type()
	}
	return v.Type
}
