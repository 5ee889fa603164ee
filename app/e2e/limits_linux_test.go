package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// capMemory gives the server 1 GiB of writable memory, past which it dies. Each engine that it starts gets as much for itself.
func capMemory(s *Server) {
	s.T.Helper()
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return // The race detector alone maps more than that.
	}
	Must(s.T, unix.Prlimit(s.Process.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 1 << 30, Max: 1 << 30}, nil))
}

func peakMemory(s *Server) string {
	s.T.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Process.Pid))
	Must(s.T, err)
	return string(regexp.MustCompile(`VmHWM:.*`).Find(status))
}

// fourAtOnce gives each call a name of its own for its resource.
func fourAtOnce(prefix string, call func(name string)) {
	var calls sync.WaitGroup
	for i := range 4 {
		calls.Go(func() { call(fmt.Sprint(prefix, "-", i)) })
	}
	calls.Wait()
}

func TestSmallCostlyInputsLeaveACappedServerWorking(t *testing.T) {
	tier.Exhaustive(t)
	t.Parallel()
	s := StartNotes(t, CostlyFiles(t))
	capMemory(s)
	browser := s.SignIn(Alpha)
	deep := strings.Repeat("[", 30_000) + strings.Repeat("]", 30_000)

	for _, tt := range []struct{ field, typed, want string }{
		{"names", deep, "32 levels deep"},
		{"anything", deep, "32 levels deep"},
		{"turns", "1000", "too much work"},
		{"told", "1000", "too much work"},
		{"floored", "1e600000000", "a number is too"},
		{"decoded", "1e-999999", "a number is too"},
	} {
		fourAtOnce("typed", func(name string) {
			browser.Post("/new/costly", costlyForm(name, tt.field, tt.typed)).Expect(422, `id="problem-v-`+tt.field, tt.want)
		})
	}
	for _, value := range []string{deep, "1e999999"} {
		fourAtOnce("sent", func(name string) {
			// Go's encoder would refuse these values.
			body := fmt.Sprintf(`{"action": "create", "environment": "dev", "team": "alpha", "kind": "costly", "name": %q,
				"reason": "For a test", "values": {"anything": %s}}`, name, value)
			refusal := Send(t, browser.HTTP, "POST", s.URL+"/api/v1/requests", strings.NewReader(body),
				"Authorization", "Bearer "+s.Tokens[Alpha], "Content-Type", "application/json")
			Absent(t, refusal.Expect(422, `"location":"body.values.anything"`).Body, "json:", "float64")
		})
	}
	fourAtOnce("long", func(name string) {
		form := costlyForm(name, "names", numberedLines(8000))
		form.Set("intent", "check")
		browser.Post("/new/costly", form).Expect(200, `"h7999"`)
	})

	const resource = "dev/alpha/costly/ordinary"
	s.Land(s.InReview(resource, `{"anything": "a\u0000b\u001b[2J"}`), "done")
	fourAtOnce("read", func(string) {
		file := s.Call(Alpha, "GET", "/resources/"+resource+"/outputs?format=env", nil)
		file.Expect(200, `ANYTHING="a\\u0000b\\u001b[2J"`)
	})
	t.Log(peakMemory(s))
}

// askForFour submits four notes before it waits for any, so that the server works on them at once.
func askForFour(s *Server, values, phase string) []api.Request {
	s.T.Helper()
	var four []api.Request
	for range 4 {
		four = append(four, s.Submit(Alpha, s.Submission("create", "dev/alpha/note/"+strings.ToLower(rand.Text()), values)))
	}
	for i, r := range four {
		four[i] = s.Await(r, phase)
	}
	return four
}

func TestACostlyTemplateOrPolicyLeavesACappedServerWorking(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, scaffold.Files{
		"modules/note/USAGE.md.tmpl": []byte(`{{ range 1000000000 }}Again and again and again and again. {{ end }}`),
		"policies/greedy.rego": []byte(`package main
deny contains "Never." if {
	data.sutler.request.values.text == "greedy"
	count({sprintf("%0100000d", [n]) | some n in numbers.range(1, 100000)}) < 0
}`),
	})
	s.Args = append(s.Args, "--workers=4")
	capMemory(s.Start())
	for _, r := range askForFour(s, `{"text": "greedy"}`, "held") {
		Contains(t, r.WaitingFor, "could not be checked")
	}
	s.Land(s.InReview(Note, `{}`), "done")
	browser := s.SignIn(Alpha)
	fourAtOnce("read", func(string) { browser.Page("/resources/"+Note).Expect(200, "usage notes") })
	s.InReview("dev/alpha/note/ordinary", `{}`)
	t.Log(peakMemory(s))
}

func TestAnEngineThatPrintsWithoutEndLeavesACappedServerWorking(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, nil)
	s.Write("engine", fmt.Sprintf("#!/bin/sh\n[ ! -e \"$SCRATCH/endless-$1\" ] || exec cat /dev/zero\nexec %q \"$@\"\n", EngineProgram()))
	s.Args = append(s.Args, "--workers=4")
	capMemory(s.Start())

	s.Touch("endless-show")
	for _, r := range askForFour(s, `{}`, "held") {
		Contains(t, r.WaitingFor, "printed more than")
	}
	s.Remove("endless-show")

	s.Touch("endless-apply")
	four := askForFour(s, `{}`, "in_review")
	for _, r := range four {
		s.Approve(Reviewer2, r).Expect(200)
	}
	for _, r := range four {
		s.Await(r, "interrupted")
	}
	s.Remove("endless-apply")
	s.Land(s.InReview(Note, `{}`), "done")
	t.Log(peakMemory(s))
}
