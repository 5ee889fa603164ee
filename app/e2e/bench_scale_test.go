//go:build lab

package e2e

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sutler-portal/sutler/app/api"
)

// fetch is lighter than page, since the client shares the processors with the server.
func (b *session) fetch(ctx context.Context, path string, headers ...string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.URL+path, nil)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := b.client.Do(req)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.Discard, resp.Body); resp.StatusCode >= 300 {
		err = fmt.Errorf("%s answers %s", path, resp.Status)
	}
	return errors.Join(err, resp.Body.Close())
}

func (s *server) signInWide(who string) *session {
	b := s.signIn(who)
	b.client.Transport = &http.Transport{MaxIdleConnsPerHost: 500}
	return b
}

// p50 is the median of the seconds that a page takes while 16 connections ask for it without a pause.
func (b *session) p50(path string) float64 {
	var group errgroup.Group
	var took [16][]float64
	end := time.Now().Add(700 * time.Millisecond)
	for i := range took {
		group.Go(func() error {
			for began := time.Now(); began.Before(end); began = time.Now() {
				if err := b.fetch(context.Background(), path); err != nil {
					return err
				}
				took[i] = append(took[i], time.Since(began).Seconds())
			}
			return nil
		})
	}
	must(b.t, group.Wait())
	return median(slices.Concat(took[:]...))
}

// keepOpen has that many pages of a request in review ask for news, as they do every two seconds.
func (b *session) keepOpen(r api.Request, pages int) (stop func()) {
	path := html.UnescapeString(b.page("/requests/" + r.ID).find(livePath.String()))
	ctx, cancel := context.WithCancel(context.Background())
	var open sync.WaitGroup
	for n := range pages {
		open.Go(func() {
			for pause := 2 * time.Second * time.Duration(n) / time.Duration(pages); ; pause = 2 * time.Second {
				select {
				case <-ctx.Done():
					return
				case <-time.After(pause):
				}
				if err := b.fetch(ctx, path, "HX-Request", "true"); err != nil && ctx.Err() == nil {
					b.t.Error(err)
				}
			}
		})
	}
	return func() { cancel(); open.Wait() }
}

func BenchmarkGrown(b *testing.B) {
	large, small := startGrown(b, 100), startGrown(b, 10)
	big, little := large.signInWide(reviewer2), small.signInWide(reviewer2)
	contains(b, big.text("/inbox"), "501")
	for _, page := range [][2]string{{"Inbox", "/inbox"}, {"Requests", "/requests"}, {"Resources", "/resources"}, {"Resource", "/resources/dev/alpha/plain/r0"}} {
		b.Run(page[0], func(b *testing.B) {
			took := timings{}
			for range 5 {
				took["healthz"] = append(took["healthz"], big.p50("/healthz"))
				took["page"] = append(took["page"], big.p50(page[1]))
				took["tenth"] = append(took["tenth"], little.p50(page[1]))
			}
			took.report(b, "page", "healthz", "page", "tenth")
		})
	}
	b.Run("Plan", func(b *testing.B) {
		took := timings{}
		for range plain.rounds {
			took.time("plan", func() { big.watch(large.ask(plain), "in_review") })
			took.time("tenth", func() { little.watch(small.ask(plain), "in_review") })
		}
		took.report(b, "plan", "tenth")
	})
	b.Run("With500LivePages", func(b *testing.B) {
		r, took := big.watch(large.ask(plain), "in_review"), timings{}
		for range 5 {
			took["alone"] = append(took["alone"], big.p50("/requests"))
			stop := big.keepOpen(r, 500)
			settle()
			took["beside"] = append(took["beside"], big.p50("/requests"))
			stop()
		}
		took.report(b, "beside", "alone")
	})
	b.Run("Memory", func(b *testing.B) { large.reportMemory(b, "grown") })
}

// reportMemory gives the resident size, which counts the pages of the program's own file, and the part of it that is data.
func (s *server) reportMemory(b *testing.B, when string) {
	b.ReportMetric(0, "ns/op")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	must(b, err)
	for field, unit := range map[string]string{"VmRSS": "-rss-MiB", "RssAnon": "-data-MiB"} {
		size, err := strconv.ParseFloat(reply{t: b, body: string(status)}.find(field+`:\s*(\d+)`), 64)
		must(b, err)
		b.ReportMetric(size/1024, when+unit)
	}
}

func BenchmarkMemory(b *testing.B) {
	s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).start()
	page := s.signIn(alpha)
	settle()
	s.reportMemory(b, "idle")
	for n := 10; n <= 1000; n += 10 {
		var asked [10]api.Request
		for i := range asked {
			asked[i] = s.ask(plain)
		}
		for i, r := range asked { // One in ten is applied.
			if r = page.watch(r, "in_review"); i == 0 {
				s.land(r, "done")
			} else {
				s.decide(alpha, "cancel", r, nil).expect(200)
			}
		}
		if n == 200 || n == 600 || n == 1000 {
			settle()
			s.reportMemory(b, fmt.Sprint("after-", n))
		}
	}
}
