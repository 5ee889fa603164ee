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
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// fetch is lighter than page, since the client shares the processors with the server.
func fetch(ctx context.Context, b *Session, path string, headers ...string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.URL+path, nil)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := b.HTTP.Do(req)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.Discard, resp.Body); resp.StatusCode >= 300 {
		err = fmt.Errorf("%s answers %s", path, resp.Status)
	}
	return errors.Join(err, resp.Body.Close())
}

func signInWide(s *Server, who string) *Session {
	b := s.SignIn(who)
	b.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: 500}
	return b
}

// p50 is the median of the seconds that a page takes while 16 connections ask for it without a pause.
func p50(b *Session, path string) float64 {
	var group errgroup.Group
	var took [16][]float64
	end := time.Now().Add(700 * time.Millisecond)
	for i := range took {
		group.Go(func() error {
			for began := time.Now(); began.Before(end); began = time.Now() {
				if err := fetch(context.Background(), b, path); err != nil {
					return err
				}
				took[i] = append(took[i], time.Since(began).Seconds())
			}
			return nil
		})
	}
	Must(b.T, group.Wait())
	return median(slices.Concat(took[:]...))
}

// keepOpen has that many pages of a request in review ask for news, as they do every two seconds.
func keepOpen(b *Session, r api.Request, pages int) (stop func()) {
	path := html.UnescapeString(b.Page("/requests/" + r.ID).Find(LivePath.String()))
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
				if err := fetch(ctx, b, path, "HX-Request", "true"); err != nil && ctx.Err() == nil {
					b.T.Error(err)
				}
			}
		})
	}
	return func() { cancel(); open.Wait() }
}

func BenchmarkGrown(b *testing.B) {
	large, small := startGrown(b, 100), startGrown(b, 10)
	big, little := signInWide(large, Reviewer2), signInWide(small, Reviewer2)
	Contains(b, big.Text("/inbox"), "501")
	for _, page := range [][2]string{{"Inbox", "/inbox"}, {"Requests", "/requests"}, {"Resources", "/resources"}, {"Resource", "/resources/dev/alpha/plain/r0"}} {
		b.Run(page[0], func(b *testing.B) {
			took := timings{}
			for range 5 {
				took["healthz"] = append(took["healthz"], p50(big, "/healthz"))
				took["page"] = append(took["page"], p50(big, page[1]))
				took["tenth"] = append(took["tenth"], p50(little, page[1]))
			}
			took.report(b, "page", "healthz", "page", "tenth")
		})
	}
	b.Run("Plan", func(b *testing.B) {
		took := timings{}
		for range plain.rounds {
			took.time("plan", func() { watch(big, askFor(large, plain), "in_review") })
			took.time("tenth", func() { watch(little, askFor(small, plain), "in_review") })
		}
		took.report(b, "plan", "tenth")
	})
	b.Run("With500LivePages", func(b *testing.B) {
		r, took := watch(big, askFor(large, plain), "in_review"), timings{}
		for range 5 {
			took["alone"] = append(took["alone"], p50(big, "/requests"))
			stop := keepOpen(big, r, 500)
			settle()
			took["beside"] = append(took["beside"], p50(big, "/requests"))
			stop()
		}
		took.report(b, "beside", "alone")
	})
	b.Run("Memory", func(b *testing.B) { reportMemory(large, b, "grown") })
}

// reportMemory gives the resident size, which counts the pages of the program's own file, and the part of it that is data.
func reportMemory(s *Server, b *testing.B, when string) {
	b.ReportMetric(0, "ns/op")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Process.Pid))
	Must(b, err)
	for field, unit := range map[string]string{"VmRSS": "-rss-MiB", "RssAnon": "-data-MiB"} {
		size, err := strconv.ParseFloat(Reply{T: b, Body: string(status)}.Find(field+`:\s*(\d+)`), 64)
		Must(b, err)
		b.ReportMetric(size/1024, when+unit)
	}
}

func BenchmarkMemory(b *testing.B) {
	s := newBenched(b, "--repo", writeRepo(b, benchFiles(b))).Start()
	page := s.SignIn(Alpha)
	settle()
	reportMemory(s, b, "idle")
	for n := 10; n <= 1000; n += 10 {
		var asked [10]api.Request
		for i := range asked {
			asked[i] = askFor(s, plain)
		}
		for i, r := range asked { // One in ten is applied.
			if r = watch(page, r, "in_review"); i == 0 {
				s.Land(r, "done")
			} else {
				s.Decide(Alpha, "cancel", r, nil).Expect(200)
			}
		}
		if n == 200 || n == 600 || n == 1000 {
			settle()
			reportMemory(s, b, fmt.Sprint("after-", n))
		}
	}
}
