package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/monitor/dispatch"
)

// rig is a dispatcher with one target, a fake receiver, one request in review, and a clock that the test moves.
type rig struct {
	*dispatch.Dispatcher
	t      *testing.T
	passed atomic.Int64
	// status is the receiver's answer, and 0 has it hang up after reading.
	status atomic.Int64
	mu     sync.Mutex
	// ids holds the webhook-id of each call.
	ids []string
	// onCall, if set, is called before the receiver answers.
	onCall func()
}

func newRig(t *testing.T, channel notify.Channel) *rig {
	t.Helper()
	g := &rig{t: t}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.onCall != nil {
			g.onCall()
		}
		if g.ids = append(g.ids, r.Header.Get("webhook-id")); g.status.Load() == 0 {
			panic(http.ErrAbortHandler)
		}
		if g.status.Load() == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "90")
		}
		w.WriteHeader(int(g.status.Load()))
	}))
	t.Cleanup(receiver.Close)
	block := notify.Block{Name: "t", Slack: &receiver.URL}
	if channel == notify.Webhook {
		block = notify.Block{Name: "t", Webhook: &receiver.URL, Secret: strings.Repeat("c2Vj", 8)}
	}
	targets, err := notify.Targets(nil, []notify.Block{block}, g.now)
	g.must(err)
	g.Dispatcher = &dispatch.Dispatcher{Store: storetest.Open(t, g.now), Targets: targets, Log: slog.New(slog.DiscardHandler)}
	r := request.New("req-1", request.Draft{Action: request.Sync}, request.Act{By: request.Person{ID: "author"}, At: g.now()})
	r.Work().Planned(request.Plan{At: g.now()})
	g.must(g.Store.Create(t.Context(), r, store.Idempotency{}))
	g.status.Store(http.StatusOK)
	return g
}

func (g *rig) now() time.Time { return time.Unix(2e9, g.passed.Load()) }

func (g *rig) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// work calls each chore of those kinds until it has no more to do.
func (g *rig) work(kinds ...store.ChoreKind) error {
	for _, chore := range g.Chores() {
		for more := slices.Contains(kinds, chore.Kind); more; {
			var err error
			more, err = chore.Do(g.t.Context())
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// after lets time pass, has the dispatcher work, and checks the calls so far and the deliveries' state.
func (g *rig) after(d time.Duration, calls int, want string) {
	g.t.Helper()
	g.passed.Add(int64(d))
	g.must(g.work(store.NoticeRouting, store.Deliveries))
	traffic, err := g.Store.DeliveryStats(g.t.Context(), "t", time.Unix(0, 0))
	g.must(err)
	g.mu.Lock()
	defer g.mu.Unlock()
	got := fmt.Sprintf("sent %d, waiting %d, given up %d: %s", traffic.Sent, traffic.Waiting, traffic.GivenUp, traffic.Problem)
	if len(g.ids) != calls || !strings.Contains(got, want) {
		g.t.Fatalf("after %s: %d calls and %q, want %d and %q", time.Duration(g.passed.Load()), len(g.ids), got, calls, want)
	}
}

func (g *rig) resend() {
	g.must(g.Store.Resend(g.t.Context(), "t", time.Unix(0, 0), audit.Entry{Time: g.now()}))
}

func TestWorkersThatRaceSendOnce(t *testing.T) {
	g := newRig(t, notify.Slack)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if g.work(store.NoticeRouting, store.Deliveries) != nil {
				t.Error("a worker failed")
			}
		})
	}
	all.Wait()
	g.after(24*time.Hour, 1, "sent 1, waiting 0")
}

func TestARefusalIsTriedAgainWithGrowingPausesForADay(t *testing.T) {
	g := newRig(t, notify.Webhook)
	g.status.Store(http.StatusBadGateway)
	g.after(0, 1, "waiting 1, given up 0: it answered 502")
	g.after(time.Second, 1, "waiting 1")
	g.after(time.Second, 2, "waiting 1")
	g.after(3*time.Second, 2, "waiting 1")
	g.status.Store(http.StatusTooManyRequests)
	g.after(time.Second, 3, "it answered 429")
	g.after(89*time.Second, 3, "waiting 1")
	for calls := 4; calls < 35; calls++ {
		g.after(time.Hour, calls, "waiting 1")
	}
	g.after(time.Hour, 35, "waiting 0, given up 1")
	g.status.Store(http.StatusNoContent)
	g.after(24*time.Hour, 35, "given up 1")
	g.resend()
	g.after(0, 36, "sent 1, waiting 0, given up 0")
	if ids := strings.Join(g.ids, ""); ids != strings.Repeat("req-1-0002", 36) {
		t.Errorf("the IDs are %s", ids)
	}
}

func TestWhatMayHaveArrivedIsRepeatedOnlyWhereItCarriesAnID(t *testing.T) {
	for name, doubt := range map[string]func(*rig) (calls int){
		"the answer is lost": func(g *rig) int {
			g.status.Store(0)
			g.after(0, 1, "no answer came")
			g.status.Store(http.StatusOK)
			return 1
		},
		"the server is killed while it sends": func(g *rig) int {
			g.must(g.work(store.NoticeRouting))
			_, err := g.Store.TakeDelivery(g.t.Context(), "t", time.Minute)
			g.must(err)
			g.after(59*time.Second, 0, "waiting 1")
			return 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			hook, chat := newRig(t, notify.Webhook), newRig(t, notify.Slack)
			hook.after(2*time.Second, doubt(hook)+1, "sent 1")
			calls := doubt(chat)
			chat.after(time.Hour, calls, "given up 1: it was sent, but no answer came")
			chat.resend()
			chat.after(0, calls+1, "sent 1")
		})
	}
}

func TestAfterAnOutagePeopleAreNotAskedToActOnWhatIsOver(t *testing.T) {
	for channel, sent := range map[notify.Channel]int{notify.Slack: 1, notify.Webhook: 3} {
		g := newRig(t, channel)
		change := func(do func(request.Review, request.Act, string) error) {
			_, err := g.Store.Update(t.Context(), "req-1", func(r *request.Request) error { return do(r.Review(), request.Act{At: g.now()}, "why") })
			g.must(err)
		}
		g.status.Store(http.StatusServiceUnavailable)
		change(request.Review.RequestChanges)
		g.after(0, 2, "waiting 2")
		change(request.Review.Reject)
		g.status.Store(http.StatusOK)
		g.after(time.Minute, 2+sent, fmt.Sprintf("sent %d, waiting 0, given up 0", sent))
	}
}

func TestAWebNodeDeliversAndFinishesTheAttemptThatItsStopFinds(t *testing.T) {
	g := newRig(t, notify.Slack)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute) // The timeout only ends a test that would hang.
	defer stop()
	g.mu.Lock()
	g.onCall = stop
	g.mu.Unlock()
	g.must(g.Store.RunJobs(ctx, store.Jobs{Node: store.Node{ID: "web", Web: true}, Chores: g.Chores()}))
	traffic, err := g.Store.DeliveryStats(t.Context(), "t", time.Unix(0, 0))
	if g.must(err); traffic != (store.DeliveryStats{Sent: 1}) {
		t.Errorf("the deliveries are %+v, want one that is sent", traffic)
	}
}
