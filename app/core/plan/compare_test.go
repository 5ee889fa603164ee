package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestComparingFindsWhatIsNewChangedOrGone(t *testing.T) {
	change := func(verb plan.Verb, address, after string) plan.Change {
		return plan.Change{Verb: verb, Address: address, Attributes: []plan.Attribute{{Path: "size", After: after}}}
	}
	was := []plan.Change{change(plan.Destroy, "twice", ""), change(plan.Update, "twice", "1"), change(plan.Update, "verb", "1"),
		change(plan.Create, "gone", "1"), change(plan.Create, "same", "1"), change(plan.Create, "value", "1")}
	is := []plan.Change{change(plan.Destroy, "twice", ""), change(plan.Replace, "verb", "1"),
		change(plan.Create, "new", "1"), change(plan.Create, "same", "1"), change(plan.Create, "value", "2")}
	name := func(c *plan.Change) string {
		if c == nil {
			return "nothing"
		}
		return fmt.Sprint(c.Verb, " ", c.Address)
	}
	var got []string
	for _, d := range plan.Compare(was, is) {
		got = append(got, name(d.Was)+" > "+name(d.Is))
	}
	want := []string{"update verb > replace verb", "nothing > create new", "create value > create value", "update twice > nothing", "create gone > nothing"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
