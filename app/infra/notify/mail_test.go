package notify_test

import (
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
)

// brokenSMTP is a fake mail server that gives that answer to a letter, none if it is "", and then hangs up.
func brokenSMTP(t *testing.T, answer string) (port int) {
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		talk := textproto.NewConn(conn)
		for reply, line := "220 fake", ""; line != "DATA" && err == nil; reply = "250 ok" {
			_ = talk.PrintfLine("%s", reply)
			line, err = talk.ReadLine()
		}
		_ = talk.PrintfLine("354 go on")
		if _, _ = talk.ReadDotBytes(); answer != "" {
			_ = talk.PrintfLine("%s", answer)
		}
	}()
	return l.Addr().(*net.TCPAddr).Port
}

func TestALetterIsSentRefusedOrInDoubtByTheAnswerToItsLastLine(t *testing.T) {
	for answer, want := range map[string][2]bool{"250 taken": {false, false}, "451 later": {true, false}, "": {true, true}} {
		list, err := targets(fmt.Sprintf(`smtp {;;host = "127.0.0.1";;port = %d;;security = "none";;from = "sutler@example.com";;}`, brokenSMTP(t, answer)))
		if err != nil {
			t.Fatal(err)
		}
		err = list[0].Send(t.Context(), notify.Compose(request.Notice{ID: "n"}, "https://sutler.example.com"), "a@example.com")
		if got := [2]bool{err != nil, errors.Is(err, notify.ErrUnanswered)}; got != want {
			t.Errorf("%q gives %v", answer, err)
		}
	}
}
