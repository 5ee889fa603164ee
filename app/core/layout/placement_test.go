package layout_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAPlacementIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	eu := request.Placement{Target: "eu"}
	for text, want := range map[string]request.Placement{
		"# sutler: target = eu\ngpus = 1\n":                       eu,
		"\ufeff# Notes\r\n\r\n  #Sutler :Target=\"EU\" \r\na = 1": eu,
		"# sutler: target = eu\n# sutler: original_team = alpha":  {Target: "eu", OriginalTeam: "alpha"},
		"text = <<EOT\n# sutler: target = eu\nEOT\n":              {},
	} {
		if got := layout.ReadPlacement(text); got != want {
			t.Errorf("%q records %+v, want %+v", text, got, want)
		}
	}
}

func TestAPlacementIsWrittenOnceAndLeavesTheRestAlone(t *testing.T) {
	t.Parallel()
	const plain = "# Ours.\r\ngpus = 1\r\n"
	placed := layout.WithPlacement(plain, request.Placement{Target: "eu"})
	moved := layout.WithPlacement(placed, request.Placement{Target: "eu", OriginalTeam: "alpha"})
	if want := "# sutler: target = eu\r\n# sutler: original_team = alpha\r\n" + plain; moved != want {
		t.Errorf("got %q, want %q", moved, want)
	}
	if got := layout.WithPlacement(moved, request.Placement{}); got != plain {
		t.Errorf("without a placement it is %q, want %q", got, plain)
	}
}
