package stories

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestEachTurnIsToldOnceThoughTargetsFailHangAndTheServerRestarts(t *testing.T) {
	t.Parallel()
	prompt, late, chat := NewReceiver(t, 200), NewReceiver(t, 503), NewReceiver(t, 200)
	s := NewNotes(t, nil).AddWebhook("prompt", prompt).AddWebhook("late", late).
		AddConfig("notify \"Chat\" {\nslack = %q\ntopics = [\"Changes requested\", \"failed\"]\nteams = [\"alpha\"]\n}", chat.URL+"/hooks/chat-secret").Start()
	r := s.InReview(Note, `{"text": "a-private-value"}`)
	s.Decide(Reviewer2, "request-changes", r, api.Explanation{Reason: "Fewer, <!channel>"}).Expect(200)
	s.Amend(Alpha, r, `{"gpus": 1}`).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/note/theirs", `{"fault": "plan"}`)), "held")
	told := []string{"request.review", "request.changes_requested", "request.review", "request.done", "request.failed"}
	Equal(t, "what was told", prompt.Types(t, len(told)), told)

	b := s.SignIn(Admin)
	Contains(t, b.Text("/overview"), "late 0 sent 5 waiting", "it answered 503")
	s.Stop(syscall.SIGTERM)
	late.Status.Store(200)
	s.AddWebhook("hanging", NewReceiver(t, 0)).Start()
	b = s.SignIn(Admin)
	b.Post("/targets/late/resend", nil).Expect(303)
	Equal(t, "what was told late", late.Types(t, len(told)), told)

	s.Touch("fail-apply")
	s.Land(s.InReview("dev/alpha/note/two", `{}`), "failed")
	b.Post("/targets/prompt/test", nil).Expect(200, "prompt has accepted the test")
	Equal(t, "all that was told", prompt.Types(t, len(told)+3), append(told, "request.review", "request.failed", "test"))
	messages := chat.Await(t, 2)
	Contains(t, string(messages[0].Body), "Changes requested: Create note one for alpha in dev", `Fewer, \u0026lt;!channel\u0026gt;`)
	Contains(t, string(messages[1].Body), "Apply failed: Create note two")
	chat.Close()
	failure := b.Post("/targets/chat/test", nil).Expect(409, "The test to chat failed", "refused")
	Absent(t, failure.Body+s.Read("server.log"), "chat-secret", SigningSecret)
	Absent(t, fmt.Sprintf("%s", prompt.Await(t, 0)), "a-private-value")
}
