package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/notify"
)

const signingSecret = "whsec_bm90LWEtcmVhbC1zZWNyZXQtb25seS1mb3ItdGVzdHM="

// receiver is a fake of a chat or a webhook's receiver. It keeps what it has answered with 200, and with status 0 it never answers.
type receiver struct {
	*httptest.Server
	status atomic.Int64
	mu     sync.Mutex
	taken  []posted
}

type posted struct {
	header http.Header
	body   []byte
}

func newReceiver(t *testing.T, status int64) *receiver {
	r := &receiver{}
	r.status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		body, _ := io.ReadAll(call.Body)
		r.mu.Lock()
		status := int(r.status.Load())
		if status == http.StatusOK {
			r.taken = append(r.taken, posted{call.Header, body})
		}
		if r.mu.Unlock(); status == 0 {
			<-t.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

// await returns what has been taken, once that is n messages or more.
func (r *receiver) await(t *testing.T, n int) (taken []posted) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " messages have come"), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		taken = slices.Clone(r.taken)
		return len(taken) >= n
	})
	return taken
}

// types checks each signature, and returns the types of the first n messages and any that came with them, in order of time.
func (r *receiver) types(t *testing.T, n int) (types []string) {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(signingSecret)
	must(t, err)
	var payloads []notify.Payload
	for _, message := range r.await(t, n) {
		var payload notify.Payload
		must(t, verifier.Verify(message.body, message.header))
		must(t, json.Unmarshal(message.body, &payload))
		payloads = append(payloads, payload)
	}
	slices.SortFunc(payloads, func(a, b notify.Payload) int { return a.Timestamp.Compare(b.Timestamp) })
	for _, payload := range payloads {
		types = append(types, payload.Type)
	}
	return types
}

// tell adds to the config file of a server that has not started.
func (s *server) tell(format string, args ...any) *server {
	s.write("server.hcl", s.read("server.hcl")+"\n"+fmt.Sprintf(format, args...))
	return s
}

func (s *server) tellWebhook(name string, r *receiver) *server {
	return s.tell("notify %q {\nwebhook = %q\nsecret = %q\n}", name, r.URL, signingSecret)
}

func TestEachTurnIsToldOnceThoughTargetsFailHangAndTheServerRestarts(t *testing.T) {
	t.Parallel()
	prompt, late, chat := newReceiver(t, 200), newReceiver(t, 503), newReceiver(t, 200)
	s := newNotes(t, nil).tellWebhook("prompt", prompt).tellWebhook("late", late).
		tell("notify \"Chat\" {\nslack = %q\ntopics = [\"Changes requested\", \"failed\"]\nteams = [\"alpha\"]\n}", chat.URL+"/hooks/chat-secret").start()
	r := s.inReview(note, `{"text": "a-private-value"}`)
	s.decide(reviewer2, "request-changes", r, api.Explanation{Reason: "Fewer, <!channel>"}).expect(200)
	s.amend(alpha, r, `{"gpus": 1}`).expect(200)
	s.land(s.await(r, "in_review"), "done")
	s.await(s.submit(beta, s.wish("create", "dev/beta/note/theirs", `{"fault": "plan"}`)), "held")
	told := []string{"request.review", "request.changes_requested", "request.review", "request.done", "request.failed"}
	equal(t, "what was told", prompt.types(t, len(told)), told)

	b := s.signIn(admin)
	contains(t, b.text("/overview"), "late 0 sent 5 waiting", "it answered 503")
	s.stop(syscall.SIGTERM)
	late.status.Store(200)
	s.tellWebhook("hanging", newReceiver(t, 0)).start()
	b = s.signIn(admin)
	b.post("/targets/late/resend", nil).expect(303)
	equal(t, "what was told late", late.types(t, len(told)), told)

	s.hold("fail-apply")
	s.land(s.inReview("dev/alpha/note/two", `{}`), "failed")
	b.post("/targets/prompt/test", nil).expect(200, "prompt has accepted the test")
	equal(t, "all that was told", prompt.types(t, len(told)+3), append(told, "request.review", "request.failed", "test"))
	messages := chat.await(t, 2)
	contains(t, string(messages[0].body), "Changes requested: Create note one for alpha in dev", `Fewer, \u0026lt;!channel\u0026gt;`)
	contains(t, string(messages[1].body), "Apply failed: Create note two")
	chat.Close()
	failure := b.post("/targets/chat/test", nil).expect(409, "The test to chat failed", "refused")
	absent(t, failure.body+s.read("server.log"), "chat-secret", signingSecret)
	absent(t, fmt.Sprintf("%s", prompt.await(t, 0)), "a-private-value")
	s.stop(syscall.SIGKILL) // A gentle stop would wait for the hanging target.
}

func TestThePortalTellsEachPersonWhatIsTheirs(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	browsers := map[string]*session{}
	for _, who := range []string{alpha, beta, reviewer1, reviewer2, prodReviewer, admin} {
		browsers[who] = s.signIn(who)
	}
	check := func(when string, want map[string]string) {
		t.Helper()
		for who, b := range browsers {
			var unread []string
			for _, item := range strings.Split(b.page("/notifications?show=unread").expect(200).body, `<li class="unread">`)[1:] {
				unread = append(unread, strings.TrimSpace(reply{t: t, body: item}.find(`class="badge.*?</svg>([^<]*)`)))
			}
			equal(t, who+"'s unread notices "+when, strings.Join(unread, ", "), want[who])
			equal(t, "whether the bell of "+who+" has the count", strings.Contains(b.text("/profile"), fmt.Sprint("Notifications ", len(unread), " unread")), unread != nil)
		}
	}
	// reviewer-1 asks, and so is not called on to review.
	r := s.await(s.submit(reviewer1, s.wish("create", note, `{}`)), "in_review")
	check("of a new plan", map[string]string{reviewer2: "Ready for review"})
	browsers[reviewer2].page("/requests/" + r.ID + "/live").expect(200)
	check("after a page has updated itself", map[string]string{reviewer2: "Ready for review"})
	browsers[reviewer2].page("/requests/" + r.ID).expect(200)
	s.decide(reviewer2, "comment", r, api.Comment{Text: "What for?"}).expect(200)
	check("after a question", map[string]string{reviewer1: "New comment"})
	s.decide(alpha, "comment", r, api.Comment{Text: "For the launch"}).expect(200)
	seen := browsers[reviewer1].page("/notifications").input("up_to")
	s.land(r, "done")
	check("at the end", map[string]string{reviewer1: "Ready to use, New comment, New comment", reviewer2: "New comment"})

	browsers[reviewer1].post("/notifications/read", url.Values{"up_to": {seen}}).expect(303)
	s.idp.Set(reviewer2, inGroups("ml-beta"))
	browsers[reviewer2] = s.signIn(reviewer2)
	check("after reading, and losing a role", map[string]string{reviewer1: "Ready to use"})
}
