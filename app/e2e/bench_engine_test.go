//go:build lab

package e2e

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func BenchmarkOneRequest(b *testing.B) {
	for _, w := range []load{plain, dnsRecord, bucket} {
		b.Run(w.name, func(b *testing.B) {
			s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).Start()
			page, took := s.SignIn(Alpha), timings{}
			watch(page, askFor(s, w), "in_review") // Both sides then find the provider in the page cache.
			for range w.rounds {
				var r api.Request
				floor := newBare(s, w)
				took.time("bare-plan", func() { Must(b, floor.plan()) })
				took.time("plan", func() { r = watch(page, askFor(s, w), "in_review") })
				if w == bucket {
					continue
				}
				took.time("bare-apply", func() { Must(b, floor.apply()) })
				took.time("apply", func() { s.Approve(Reviewer2, r).Expect(200); watch(page, r, "done") })
			}
			if w == bucket {
				took.report(b, "plan", "bare-plan")
			} else {
				took.report(b, "plan", "bare-plan", "apply", "bare-apply")
			}
		})
	}
}

// A request that fails ends the benchmark.
func BenchmarkTwentyAtOnce(b *testing.B) {
	for _, w := range []load{plain, dnsRecord} {
		b.Run(w.name, func(b *testing.B) {
			s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).Start()
			page, took := s.SignIn(Alpha), timings{}
			for range 3 {
				var floors [20]bare
				for i := range floors {
					floors[i] = newBare(s, w)
				}
				took.time("bare", func() {
					var pairs errgroup.Group
					pairs.SetLimit(2)
					for _, floor := range floors {
						pairs.Go(floor.plan)
					}
					Must(b, pairs.Wait())
				})
				took.time("burst", func() {
					var asked [len(floors)]api.Request
					for i := range asked {
						asked[i] = askFor(s, w)
					}
					watch(page, asked[len(asked)-1], "in_review")
					for _, r := range asked {
						watch(page, r, "in_review")
					}
				})
			}
			took.report(b, "burst", "bare")
		})
	}
}
