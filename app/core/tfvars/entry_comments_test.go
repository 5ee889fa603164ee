package tfvars_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestAnEntrysCommentsAreWrittenAndRemovedInEveryLayout(t *testing.T) {
	ours := func(line string) bool { return strings.Contains(line, "# ours") }
	read := func(text string) *tfvars.Map {
		t.Helper()
		file, err := tfvars.Read("dev.tfvars", text)
		if err != nil {
			t.Fatal(err)
		}
		m, err := file.Map("m")
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	for _, text := range []string{
		"m = {\n  a = {\n    x = 1\n  }\n}\n",
		"m = {\r\n\ta = { # Theirs.\r\n\t\t# Theirs too.\r\n\t\tx = 1\r\n\t}\r\n}\r\n",
		"m = {\n  a = {}\n  b = { x = 2 }\n}\n",
		"m = { a = { x = 1 }, b = { x = 2 } }",
	} {
		theirs := strings.Count(text, "Theirs")
		for _, lines := range [][]string{{"# ours 1", "# ours 2"}, {"# ours 3"}, nil} {
			before := read(text)
			var err error
			text, err = before.PutComments("a", ours, lines)
			if err != nil {
				t.Fatal(err)
			}
			after := read(text)
			sameValues := tfvars.Equal(before.Without(""), after.Without(""))
			if !slices.Equal(after.Comments("a", ours), lines) || after.Comments("b", ours) != nil || !sameValues || strings.Count(text, "Theirs") != theirs {
				t.Errorf("with %q the file is:\n%s", lines, text)
			}
		}
	}
}
