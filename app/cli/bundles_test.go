package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestABundleIsRequestedReviewedAndReadFromATerminal(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, `bundle "pair" {
  part "a" { kind = "note" }
  part "b" {
    kind   = "note"
    values = { text = part.a.outputs.text }
  }
}
kind "note"`)
	repo.Push()
	run := func(who string, args ...string) string {
		t.Helper()
		out, err := s.CLI(who, append([]string{"bundles"}, args...)...)
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return out
	}
	refused := func(who, words string, args ...string) {
		t.Helper()
		_, err := s.CLI(who, append([]string{"bundles"}, args...)...)
		Contains(t, fmt.Sprint(err), words)
	}
	Contains(t, run(Alpha, "catalog"), "pair: Pair", "dev/alpha", "The bundle sets text")
	refused(Alpha, "PART.FIELD=VALUE", "request", "dev/alpha/pair/x", "text=hi", "-r", "A test")
	refused(Alpha, "b.gpus: Ask for 64 GPUs at most.", "request", "dev/alpha/pair/x", "b.gpus=65", "-r", "A test")
	var b api.Bundle
	Must(t, json.Unmarshal([]byte(run(Alpha, "request", "dev/alpha/pair/x", "a.text=passed on", "-r", "A test", "--json")), &b))
	b = s.AwaitBundle(b, "in_review")

	Contains(t, run(Alpha, "list"), b.ID, "Create Pair x for alpha in dev")
	refused(Reviewer2, "Use --seal", "approve", b.ID)
	shown := run(Reviewer2, "show", b.URL)
	Contains(t, shown, "=== Part a ===", "=== Part b ===")
	_, command, _ := strings.Cut(shown, "exactly these plans: sutler bundles ")
	Contains(t, run(Reviewer2, append(strings.Fields(command), "--wait")...), "All parts are finished.")
	Contains(t, strings.Join(strings.Fields(run(Alpha, "outputs", b.ID)), " "), "b.text passed on")
	refused(Alpha, "--confirm", "delete", b.ID, "-r", "Over")
}
