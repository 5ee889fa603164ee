//go:build lab

package e2e

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/api"
)

func BenchmarkOneRequest(b *testing.B) {
	for _, w := range []load{plain, dnsRecord, bucket} {
		b.Run(w.name, func(b *testing.B) {
			s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).start()
			page, took := s.signIn(alpha), timings{}
			page.watch(s.ask(w), "in_review") // Both sides then find the provider in the page cache.
			for range w.rounds {
				var r api.Request
				floor := s.bare(w)
				took.time("bare-plan", func() { must(b, floor.plan()) })
				took.time("plan", func() { r = page.watch(s.ask(w), "in_review") })
				if w == bucket {
					continue
				}
				took.time("bare-apply", func() { must(b, floor.apply()) })
				took.time("apply", func() { s.approve(reviewer2, r).expect(200); page.watch(r, "done") })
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
			s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).start()
			page, took := s.signIn(alpha), timings{}
			for range 3 {
				var floors [20]bare
				for i := range floors {
					floors[i] = s.bare(w)
				}
				took.time("bare", func() {
					var pairs errgroup.Group
					pairs.SetLimit(2)
					for _, floor := range floors {
						pairs.Go(floor.plan)
					}
					must(b, pairs.Wait())
				})
				took.time("burst", func() {
					var asked [len(floors)]api.Request
					for i := range asked {
						asked[i] = s.ask(w)
					}
					page.watch(asked[len(asked)-1], "in_review")
					for _, r := range asked {
						page.watch(r, "in_review")
					}
				})
			}
			took.report(b, "burst", "bare")
		})
	}
}
