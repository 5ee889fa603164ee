package request_test

import (
	"maps"
	"slices"
	"testing"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestNotesAreReadAsPeopleTypeThem(t *testing.T) {
	want := []Link{{Field: "points_to", To: ResourceID{Environment: "dev", Team: "alpha", Kind: "service", Name: "api"}, Output: "host"}}
	for _, text := range []string{
		"# sutler: link points_to = dev/alpha/service/api host\na = 1\n",
		"\ufeff# About this.\r\n\r\n  #Sutler : LINK  points_to=Dev/Alpha/service/API \t host \r\na = 1\r\n",
		"# sutler: link broken = nowhere\n# sutler: link points_to = dev/alpha/service/api host",
	} {
		if got := Holding(text).Links(); !slices.Equal(got, want) {
			t.Errorf("%q has the links %v", text, got)
		}
	}
}

func TestAValueCannotHoldANote(t *testing.T) {
	text := "a = <<EOT\n# sutler: link points_to = dev/beta/service/api host\nEOT\n"
	if got := Holding(text).Links(); got != nil {
		t.Errorf("it has the links %v", got)
	}
	if got := Holding(text).WithNotes(SecretNote, map[string]string{"token": "one\nb = 2"}).Text; got != "# sutler: secret token = one b = 2\n"+text {
		t.Errorf("with a note it is %q", got)
	}
}

func TestNotesOfOneKindLeaveTheOthersAndTheLineEnds(t *testing.T) {
	content := Holding("# About this.\r\n# sutler: secret token = 1\r\na = 1\r\n").WithNotes(LinkNote, map[string]string{"b": "x y"})
	if want := "# sutler: link b = x y\r\n# sutler: secret token = 1\r\n# About this.\r\na = 1\r\n"; content.Text != want {
		t.Errorf("got %q, want %q", content.Text, want)
	}
}

func TestAnEditsNotesAreLaidOverSomeoneElses(t *testing.T) {
	with := func(notes map[string]string) Content { return Holding("a = 1\n").WithNotes(LinkNote, notes) }
	edit := Edit{Before: with(map[string]string{"same": "1", "gone": "1"}), After: with(map[string]string{"same": "1", "new": "1"})}
	got := with(map[string]string{"same": "2", "gone": "1", "theirs": "2"}).WithNoteChanges(edit).Notes(LinkNote)
	if want := map[string]string{"same": "2", "new": "1", "theirs": "2"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
