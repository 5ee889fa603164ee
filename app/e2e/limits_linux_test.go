package e2e

import (
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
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
