package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

// echoEngine stands in for the real engine. It prints the state that it reads.
type echoEngine struct{ runner.Executor }

func (echoEngine) Run(ctx context.Context, command runner.Command) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, command.Env["TF_HTTP_ADDRESS"], nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	_, err = io.Copy(command.Stdout, resp.Body)
	return errors.Join(err, resp.Body.Close())
}

// complaints keeps what would fail a test.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestAReplayFollowsTheStateAndSaysHowToRecordWhatItLacks(t *testing.T) {
	var state atomic.Value
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, state.Load()) }))
	defer backend.Close()
	dir, failures := t.TempDir(), &complaints{TB: t}
	open := func(mode Mode) *Executor {
		library, err := Open(dir, mode)
		if err != nil {
			t.Fatal(err)
		}
		return New(failures, library, nil)
	}
	show := func(ctx context.Context, e *Executor, text string) (string, error) {
		state.Store(text)
		var out strings.Builder
		env := runner.Env{"TF_HTTP_ADDRESS": backend.URL}
		err := e.Run(ctx, runner.Command{Args: []string{"show"}, Env: env, Stdout: &out, Stderr: io.Discard})
		return out.String(), err
	}
	states := func(port int) []string {
		return []string{"empty", fmt.Sprintf("%s at 127.0.0.1:%d, port %[2]d", newUUID(), port)}
	}

	recorder := open(Record)
	recorder.Wrap(echoEngine{})
	for _, text := range states(22001) {
		if _, err := show(t.Context(), recorder, text); err != nil {
			t.Fatal(err)
		}
	}
	if err := recorder.library.Save(true); err != nil {
		t.Fatal(err)
	}

	player := open(Replay)
	for _, text := range states(22002) {
		if got, err := show(t.Context(), player, text); got != text || err != nil {
			t.Errorf("replayed %q (%v), want %q", got, err, text)
		}
	}

	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := show(brief, player, "unknown"); err == nil || failures.text != "" {
		t.Errorf("a command without a recording that is cancelled ends with %v, and the complaint %q", err, failures.text)
	}
	player.patience = 0
	if _, err := show(t.Context(), player, "unknown"); err == nil || !strings.Contains(failures.text, "make record") {
		t.Errorf("a command without a recording ends with %v, and the complaint %q", err, failures.text)
	}
}
