package tfstate_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
)

func TestARunReachesOnlyItsOwnStateAndWritesOnlyUnderItsLock(t *testing.T) {
	ctx, s := t.Context(), storetest.Open(t, time.Now)
	ring, err := keys.New(make([]byte, keys.Size))
	backend := &tfstate.Backend{Store: s, Keys: ring, Log: slog.Default()}
	for run, root := range map[string]string{"apply": "a", "rival": "a", "plan": "a", "ended": "a", "stranger": "b"} {
		claim, purpose := store.Claim{Request: request.ID(run)}, store.ApplyRun
		if run == "plan" {
			purpose = store.PlanRun
		}
		r := request.New(claim.Request, request.Draft{Resource: request.ResourceID{Name: run}, Root: request.RootID(root)}, request.Act{})
		createErr := s.Create(ctx, r, store.Idempotency{})
		_, startErr := s.Record(ctx, claim, nil, store.RunStart{ID: request.RunID(run), Purpose: purpose})
		err = errors.Join(err, createErr, startErr)
	}
	_, endErr := s.Record(ctx, store.Claim{Request: "ended"}, nil, store.RunEnd{ID: "ended", Result: request.Succeeded})
	if err := errors.Join(err, endErr); err != nil {
		t.Fatal(err)
	}

	const state = `{"secret":"hunter2"}`
	for _, step := range []struct{ run, passwordOf, call, body, want string }{
		{"apply", "apply", "GET /", "", "404 "},
		{"apply", "apply", "POST /?ID=1", state, "409 "},
		{"plan", "plan", "LOCK /", `{"ID":"0"}`, "403 "},
		{"apply", "apply", "LOCK /", `{"ID":"1"}`, "200 "},
		{"apply", "apply", "LOCK /", `{"ID":"1"}`, "200 "},
		{"rival", "rival", "LOCK /", `{"ID":"2"}`, `423 {"ID":"1"}`},
		{"rival", "rival", "UNLOCK /", `{"ID":"2"}`, "200 "},
		{"rival", "rival", "POST /?ID=2", `{}`, "409 "},
		{"plan", "plan", "POST /?ID=1", `{}`, "403 "},
		{"apply", "apply", "POST /?ID=1", `{"cut off`, "400 "},
		{"apply", "apply", "POST /?ID=1", `{}`, "200 "},
		{"apply", "apply", "POST /?ID=1", state, "200 "},
		{"apply", "apply", "DELETE /", `{}`, "405 "},
		{"plan", "plan", "GET /", "", "200 " + state},
		{"stranger", "stranger", "GET /", "", "404 "},
		{"apply", "stranger", "GET /", "", "401 "},
		{"ended", "ended", "GET /", "", "401 "},
		{"apply", "apply", "UNLOCK /", `{"ID":"1"}`, "200 "},
		{"rival", "rival", "LOCK /", `{"ID":"2"}`, "200 "},
	} {
		method, target, _ := strings.Cut(step.call, " ")
		req, reply := httptest.NewRequestWithContext(ctx, method, target, strings.NewReader(step.body)), httptest.NewRecorder()
		req.SetBasicAuth(step.run, backend.Env(request.RunID(step.passwordOf))["TF_HTTP_PASSWORD"])
		backend.ServeHTTP(reply, req)
		if got := fmt.Sprint(reply.Code, " ", reply.Body); got != step.want {
			t.Fatalf("%+v is answered with %s", step, got)
		}
	}

	sealed, err := s.State(ctx, "a")
	if _, moved := ring.Decrypt("b", sealed); err != nil || strings.Contains(string(sealed), "hunter2") || moved == nil {
		t.Errorf("the stored state is readable, or opens as another root's (%v): %q", err, sealed)
	}
}
