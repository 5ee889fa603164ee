package apptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sutler-portal/sutler/app/infra/notify"
)

// SigningSecret signs the notifications that AddWebhook asks for.
const SigningSecret = "whsec_bm90LWEtcmVhbC1zZWNyZXQtb25seS1mb3ItdGVzdHM="

// Receiver is a fake of a chat or a webhook's receiver. It keeps what it has answered with 200, and with status 0 it never answers.
type Receiver struct {
	*httptest.Server
	Status atomic.Int64
	mu     sync.Mutex
	taken  []Posted
}

// Posted is one message that a Receiver has taken.
type Posted struct {
	header http.Header
	Body   []byte
}

// NewReceiver starts a Receiver that answers with that status.
func NewReceiver(t *testing.T, status int64) *Receiver {
	r := &Receiver{}
	r.Status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		body, _ := io.ReadAll(call.Body)
		r.mu.Lock()
		status := int(r.Status.Load())
		if status == http.StatusOK {
			r.taken = append(r.taken, Posted{call.Header, body})
		}
		r.mu.Unlock()
		if status == 0 {
			<-t.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

// Await returns what has been taken, once that is n messages or more.
func (r *Receiver) Await(t *testing.T, n int) (taken []Posted) {
	t.Helper()
	Eventually(t, fmt.Sprint(n, " messages have come"), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		taken = slices.Clone(r.taken)
		return len(taken) >= n
	})
	return taken
}

// Types checks each signature, and returns the types of the first n messages and any that came with them, in order of time.
func (r *Receiver) Types(t *testing.T, n int) (types []string) {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(SigningSecret)
	Must(t, err)
	var payloads []notify.Payload
	for _, message := range r.Await(t, n) {
		var payload notify.Payload
		Must(t, verifier.Verify(message.Body, message.header))
		Must(t, json.Unmarshal(message.Body, &payload))
		payloads = append(payloads, payload)
	}
	slices.SortFunc(payloads, func(a, b notify.Payload) int { return a.Timestamp.Compare(b.Timestamp) })
	for _, payload := range payloads {
		types = append(types, payload.Type)
	}
	return types
}

// AddWebhook has the server notify a receiver.
func (s *Server) AddWebhook(name string, r *Receiver) *Server {
	return s.AddConfig("notify %q {\nwebhook = %q\nsecret = %q\n}", name, r.URL, SigningSecret)
}
