//go:build lab

package e2e

import (
	"fmt"
	"html"
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

const threeIndependentParts = `
bundle "three" {
  part "a" { kind = %q }
  part "b" { kind = %[1]q }
  part "c" { kind = %[1]q }
}
`

// watchBundle is watch for a bundle.
func watchBundle(b *Session, q api.Bundle, phase string) api.Bundle {
	b.T.Helper()
	for next, deadline := "/bundles/"+q.ID, time.Now().Add(Patience); time.Now().Before(deadline); {
		q = b.GetBundle(q)
		if q.Phase == phase {
			return q
		}
		if q.Phase != "planning" && q.Phase != "approved" && q.Phase != "applying" {
			b.T.Fatalf("%s is %s: %s", q.Name, q.Phase, q.WaitingFor)
		}
		if match := LivePath.FindStringSubmatch(b.Page(next).Body); match != nil {
			next = html.UnescapeString(match[1])
		}
	}
	b.T.Fatalf("gave up waiting until %s is %s", q.Name, phase)
	return q
}

// Each is timed from submitting until it is done, with a reviewer who approves at once.
func BenchmarkBundleOfThree(b *testing.B) {
	for _, w := range []load{plain, dnsRecord} {
		b.Run(w.name, func(b *testing.B) {
			files := benchFiles(b)
			files["sutler.hcl"] = fmt.Appendf(files["sutler.hcl"], threeIndependentParts, w.kind)
			s := newBenched(b, "--repo", writeRepo(b, files))
			// The server gets its default of four workers. With the two of the other benchmarks, the third part would wait for its turn.
			s.Args = slices.DeleteFunc(s.Args, func(arg string) bool { return arg == "--workers=2" })
			s.Start()
			page, took := s.SignIn(Alpha), timings{}
			one := func() {
				r := watch(page, askFor(s, w), "in_review")
				s.Approve(Reviewer2, r).Expect(200)
				watch(page, r, "done")
			}
			three := func() {
				submission := s.BundleSubmission("dev/alpha/three/"+freshName(), fmt.Sprintf(`{"a": %s, "b": %[1]s, "c": %[1]s}`, w.values))
				q := watchBundle(page, s.SubmitBundle(Alpha, submission), "in_review")
				s.DecideBundle(Reviewer2, "approve", q, api.Consent{Seal: q.Seal}).Expect(200)
				watchBundle(page, q, "done")
			}
			one() // Both sides then find the provider in the page cache.
			for range w.rounds {
				took.time("one", one)
				took.time("three", three)
			}
			took.report(b, "three", "one")
		})
	}
}
