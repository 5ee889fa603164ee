package request_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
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
		r.Work().StartApply(Apply{})
		r.Work().SetApplyResult(Errored, "", noon)
		err := r.Rework().Revert(by("author"), tt.Edit.After, "")
		got := r.Current.Edit.After.Text + map[bool]string{true: "deletes"}[r.Deletes()] + map[bool]string{true: "forgets"}[r.Forgets()]
		if err != nil || got != tt.want || r.Imports() {
			t.Errorf("the revert of %s gives %q (%v), want %q", name, got, err, tt.want)
		}
	}
}

// declaredActions reads the constants from the source, so that one which is left out of every list is noticed.
func declaredActions(t *testing.T) (actions []Action) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "action.go", nil, parser.SkipObjectResolution)
	succeeds(t, err)
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if name, ok := spec.Type.(*ast.Ident); ok && name.Name == "Action" {
			value, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			succeeds(t, err)
			actions = append(actions, Action(value))
		}
	}
	return actions
}

func TestEveryActionHasARowThatMakesSense(t *testing.T) {
	if declared := declaredActions(t); !slices.Equal(declared, Actions) {
		t.Errorf("the constants are %q, and the list is %q", declared, Actions)
	}
	verbs := []string{"", AssignVerb, ReleaseVerb}
	for _, action := range Actions {
		row := action.Traits()
		for rule, kept := range map[string]bool{
			"have a verb of its own":                       !slices.Contains(verbs, row.Verb),
			"not both begin and end the resource":          !action.Begins() || !action.Ends(),
			"ask for the name just if it ends a resource":  row.Ends == (row.Consequence != ""),
			"destroy just if it ends something real":       row.Destroys == (row.Ends && !row.StateOnly),
			"be routine only if it sets a thing's values":  !row.Routine || !row.Ends && !row.AppliesGit && !row.StateOnly,
			"compare only with an apply that has happened": !row.ComparesWithLastApply || !row.Begins,
		} {
			if !kept {
				t.Errorf("%s has to %s: %+v", action, rule, row)
			}
		}
		verbs = append(verbs, row.Verb)
	}
}

func TestATitleSaysWhetherItsTeamHasTheResourceAfterwards(t *testing.T) {
	id := ResourceID{Environment: "dev", Team: "alpha", Kind: "bucket", Name: "a"}
	// Commits carry these verbs, so they never change.
	tests := map[Action]struct {
		verb                       string
		read, owned, ownedIfUndone bool
	}{
		Create: {"Create", true, true, false},
		Update: {"Change", true, true, true},
		Sync:   {"Sync", false, false, false}, // It writes no commit.
		Delete: {"Delete", true, false, true},
		Import: {"Import", true, true, false},
		Forget: {"Stop managing", true, false, true},
	}
	for _, action := range Actions {
		if action == Transfer {
			continue // Its title names two teams: see below.
		}
		tt, title := tests[action], (&Request{Action: action, Resource: id}).Title()
		if want := tt.verb + " bucket a for alpha in dev"; title != want {
			t.Errorf("the title of %s is %q, want %q", action, title, want)
		}
		for line, want := range map[string]bool{title: tt.owned, title + " (#7)": tt.owned, "Revert: " + title: tt.ownedIfUndone} {
			if got, owned, found := ReadTitle(line); found != tt.read || found && got != id || owned != want {
				t.Errorf("%s gives %v, owned: %t, found: %t", line, got, owned, found)
			}
		}
	}
	for verb, want := range map[string]bool{AssignVerb: true, ReleaseVerb: false} {
		if got, owned, found := ReadTitle(id.Title(verb)); got != id || !found || owned != want {
			t.Errorf("%s gives %v, owned: %t", verb, got, owned)
		}
	}
}

func TestATransfersTitleSaysWhichTeamHasTheResourceAfterwards(t *testing.T) {
	from := ResourceID{Environment: "dev", Team: "alpha", Kind: "bucket", Name: "a"}
	for want, to := range map[string]ResourceID{
		"Transfer bucket a in dev from alpha to beta":      from.WithTeam("beta"),
		"Transfer bucket a in dev from alpha to beta as b": {Environment: "dev", Team: "beta", Kind: "bucket", Name: "b"},
	} {
		title := (&Request{Action: Transfer, Resource: from, Move: &Move{To: to}}).Title()
		if title != want {
			t.Errorf("the title is %q, want %q", title, want)
		}
		for line, address := range map[string]ResourceID{title + " (#7)": to, "Revert: " + title: from} {
			if got, owned, _ := ReadTitle(line); got != address || !owned {
				t.Errorf("%s gives %v, owned: %t", line, got, owned)
			}
		}
	}
}
