package widgets

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestAJSONDocumentIsIndentedOnlyWhereThatHidesNothing(t *testing.T) {
	const policy = `"{\"Effect\":\"Allow\"}"`
	if before, after, ok := documents(plan.Attribute{After: policy}); !ok || before != "" || after != "{\n  \"Effect\": \"Allow\"\n}\n" {
		t.Errorf("a new policy reads %q, %q, %t", before, after, ok)
	}
	for name, attr := range map[string]plan.Attribute{
		"plain text":            {After: `"hello"`},
		"a broken document":     {After: `"{\"a\":"`},
		"an unknown new value":  {Before: policy, After: plan.Unknown},
		"a change of spaces":    {Before: policy, After: `"{\"Effect\": \"Allow\"}"`},
		"a right-to-left order": {After: `"{\"a\":\"\u202eb\"}"`},
	} {
		if _, _, ok := documents(attr); ok {
			t.Errorf("%s is shown as a document", name)
		}
	}
}
