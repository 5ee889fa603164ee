//go:build lab

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// largeModule has a state of 20 MB: 200,000 texts of about 100 bytes. A new text changes one object of the hundred.
const largeModule = `
variable "name" { type = string }
variable "team" { type = string }
variable "text" {
  type    = string
  default = "first"
}
resource "terraform_data" "part" {
  count = 100
  input = tolist([for i in range(1000) : "${sha256("${count.index} ${i}")} ${count.index == 0 ? var.text : "the same"} in each plan"])
}`

// BenchmarkFourLargeStatesAtOnce reports the most memory that the server has had, while it made four large resources and changed them.
func BenchmarkFourLargeStatesAtOnce(b *testing.B) {
	s := StartNotes(b, scaffold.Files{"modules/large/main.tf": []byte(largeModule), "sutler.hcl": []byte(`
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" { groups = ["ml-alpha"] }
environment "dev" {}
kind "large" { module = "modules/large" }`)})
	for _, action := range []string{"create", "update"} {
		var all []api.Request
		for i := range 4 {
			all = append(all, s.Submit(Alpha, s.Submission(action, fmt.Sprint("dev/alpha/large/n", i), fmt.Sprintf(`{"text": %q}`, action))))
		}
		for i, r := range all {
			all[i] = awaitSlow(s, r, "in_review")
		}
		for _, r := range all {
			s.Approve(Reviewer2, r).Expect(200)
		}
		for _, r := range all {
			awaitSlow(s, r, "done")
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Process.Pid))
		Must(b, err)
		peak, err := strconv.ParseFloat(Reply{T: b, Body: string(status)}.Find(`VmHWM:\s*(\d+)`), 64)
		Must(b, err)
		b.ReportMetric(peak/1024, action+"-peak-MiB")
	}
	b.ReportMetric(0, "ns/op")
}

// awaitSlow is await for a run that may take longer than a test's patience.
func awaitSlow(s *Server, r api.Request, phase string) api.Request {
	s.T.Helper()
	for deadline := time.Now().Add(10 * Patience); time.Now().Before(deadline); time.Sleep(time.Second) {
		if !slices.Contains([]string{"planning", "approved", "applying"}, s.Get(r).Phase) {
			break
		}
	}
	return s.Await(r, phase)
}
