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
)

// capMemory gives the server 1 GiB of writable memory, past which it dies. Each engine that it starts gets as much for itself.
func (s *server) capMemory() {
	s.t.Helper()
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return // The race detector alone maps more than that.
	}
	must(s.t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 1 << 30, Max: 1 << 30}, nil))
}

func (s *server) peakMemory() string {
	s.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	must(s.t, err)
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
	t.Parallel()
	s := startNotes(t, costlyFiles(t))
	s.capMemory()
	browser := s.signIn(alpha)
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
			browser.post("/new/costly", costlyForm(name, tt.field, tt.typed)).expect(422, `id="problem-v-`+tt.field, tt.want)
		})
	}
	for _, value := range []string{deep, "1e999999"} {
		fourAtOnce("sent", func(name string) {
			// Go's encoder would refuse these values.
			body := fmt.Sprintf(`{"action": "create", "environment": "dev", "team": "alpha", "kind": "costly", "name": %q,
				"reason": "For a test", "values": {"anything": %s}}`, name, value)
			refusal := send(t, browser.client, "POST", s.URL+"/api/v1/requests", strings.NewReader(body),
				"Authorization", "Bearer "+s.Tokens[alpha], "Content-Type", "application/json")
			absent(t, refusal.expect(422, `"location":"body.values.anything"`).body, "json:", "float64")
		})
	}
	fourAtOnce("long", func(name string) {
		form := costlyForm(name, "names", numberedLines(8000))
		form.Set("intent", "check")
		browser.post("/new/costly", form).expect(200, `"h7999"`)
	})

	const resource = "dev/alpha/costly/ordinary"
	s.land(s.inReview(resource, `{"anything": "a\u0000b\u001b[2J"}`), "done")
	fourAtOnce("read", func(string) {
		file := s.call(alpha, "GET", "/resources/"+resource+"/outputs?format=env", nil)
		file.expect(200, `ANYTHING="a\\u0000b\\u001b[2J"`)
	})
	t.Log(s.peakMemory())
}

// askForFour submits four notes before it waits for any, so that the server works on them at once.
func (s *server) askForFour(values, phase string) []api.Request {
	s.t.Helper()
	var four []api.Request
	for range 4 {
		four = append(four, s.submit(alpha, s.wish("create", "dev/alpha/note/"+strings.ToLower(rand.Text()), values)))
	}
	for i, r := range four {
		four[i] = s.await(r, phase)
	}
	return four
}

func TestACostlyTemplateOrPolicyLeavesACappedServerWorking(t *testing.T) {
	t.Parallel()
	s := newNotes(t, scaffold.Files{
		"modules/note/USAGE.md.tmpl": []byte(`{{ range 1000000000 }}Again and again and again and again. {{ end }}`),
		"policies/greedy.rego": []byte(`package main
deny contains "Never." if {
	data.sutler.request.values.text == "greedy"
	count({sprintf("%0100000d", [n]) | some n in numbers.range(1, 100000)}) < 0
}`),
	})
	s.args = append(s.args, "--workers=4")
	s.start().capMemory()
	for _, r := range s.askForFour(`{"text": "greedy"}`, "held") {
		contains(t, r.WaitingFor, "could not be checked")
	}
	s.land(s.inReview(note, `{}`), "done")
	browser := s.signIn(alpha)
	fourAtOnce("read", func(string) { browser.page("/resources/"+note).expect(200, "usage notes") })
	s.inReview("dev/alpha/note/ordinary", `{}`)
	t.Log(s.peakMemory())
}

func TestAnEngineThatPrintsWithoutEndLeavesACappedServerWorking(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil)
	s.write("engine", fmt.Sprintf("#!/bin/sh\n[ ! -e \"$SCRATCH/endless-$1\" ] || exec cat /dev/zero\nexec %q \"$@\"\n", engine))
	s.args = append(s.args, "--workers=4")
	s.start().capMemory()

	s.hold("endless-show")
	for _, r := range s.askForFour(`{}`, "held") {
		contains(t, r.WaitingFor, "printed more than")
	}
	s.release("endless-show")

	s.hold("endless-apply")
	four := s.askForFour(`{}`, "in_review")
	for _, r := range four {
		s.approve(reviewer2, r).expect(200)
	}
	for _, r := range four {
		s.await(r, "interrupted")
	}
	s.release("endless-apply")
	s.land(s.inReview(note, `{}`), "done")
	t.Log(s.peakMemory())
}
