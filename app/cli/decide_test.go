package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func TestAPersonConsentsOnlyByTypingWhatIsAskedFor(t *testing.T) {
	for _, tt := range []struct {
		losesData bool
		typed     string
		consents  bool
	}{
		{false, "yes\n", true},
		{false, " Y\r\n", true},
		{false, "no\n", false},
		{false, "\n", false},
		{false, "", false},
		{true, "Logs\n", true},
		{true, "yes\n", false},
		{true, "y\n", false},
	} {
		var d api.Detail
		d.Title, d.Name, d.Seal, d.LosesData = "Change the bucket", "logs", "the seal", tt.losesData
		var screen strings.Builder
		consent, err := askConsent(t.Context(), Terminal{In: strings.NewReader(tt.typed), Err: &screen, Interactive: true}, "approve", d)
		if (err == nil) != tt.consents || (consent.Seal == d.Seal) != tt.consents {
			t.Errorf("%+v: got %+v and %v", tt, consent, err)
		}
		question := "Type yes to approve this plan:"
		if tt.losesData {
			question = "Type logs to approve it:"
		}
		if shown := screen.String(); !strings.HasPrefix(shown, d.Title) || !strings.Contains(shown, question) {
			t.Errorf("want the request and then %q in:\n%s", question, shown)
		}
	}
}

func TestAnInterruptAtTheQuestionIsANo(t *testing.T) {
	keyboard, keys := io.Pipe()
	defer func() { _ = keys.Close() }()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := askConsent(ctx, Terminal{In: keyboard, Err: io.Discard, Interactive: true}, "approve", api.Detail{})
	if err == nil || err.Error() != "You did not confirm, so nothing was done." {
		t.Errorf("got %v, want that nothing was done", err)
	}
}
