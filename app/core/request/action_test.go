package request_test

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestARevertDestroysOnlyWhatTheRequestItselfMade(t *testing.T) {
	none, old, asked := Content{}, Holding("a = 1"), Holding("a = 2")
	for name, tt := range map[string]struct {
		Draft
		want string
	}{
		"a creation":                    {Draft{Action: Create, Edit: Edit{After: asked}}, "deletes"},
		"a file added by hand":          {Draft{Action: Create, Edit: Edit{Before: asked, After: asked}}, "deletes"},
		"an import":                     {Draft{Action: Import, Edit: Edit{After: asked}}, "forgets"},
		"a change":                      {Draft{Action: Update, Applied: Holding("a = 0"), Edit: Edit{Before: old, After: asked}}, old.Text},
		"putting a removed file back":   {Draft{Action: Update, Applied: old, Edit: Edit{After: asked}}, old.Text},
		"deleting what git has lost":    {Draft{Action: Delete, Applied: old, Removed: old, Edit: Edit{Before: none}}, old.Text},
		"a request to stop managing it": {Draft{Action: Forget, Applied: old, Removed: old, Edit: Edit{Before: old}}, old.Text},
	} {
		r := New("req-1", tt.Draft, by("author"))
		r.StartApply(Apply{})
		r.EndApply(Errored, "", noon)
		err := r.Revert(by("author"), tt.Edit.After, "")
		got := r.Current.Edit.After.Text + map[bool]string{true: "deletes"}[r.Deletes()] + map[bool]string{true: "forgets"}[r.Forgets()]
		if err != nil || got != tt.want || r.Imports() {
			t.Errorf("the revert of %s gives %q (%v), want %q", name, got, err, tt.want)
		}
	}
}

func TestATitleSaysWhetherItsTeamHasTheResourceAfterwards(t *testing.T) {
	id := ResourceID{Environment: "dev", Team: "alpha", Kind: "bucket", Name: "a"}
	for _, action := range []Action{Create, Update, Delete, Import, Forget} {
		title := (&Request{Action: action, Resource: id}).Title()
		for line, want := range map[string]bool{title: !action.Ends(), "Revert: " + title: !action.Begins()} {
			if got, owned, found := ReadTitle(line); got != id || !found || owned != want {
				t.Errorf("%s gives %v, owned: %t", line, got, owned)
			}
		}
	}
}
