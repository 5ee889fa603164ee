package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Message is a notice, ready for any channel.
type Message struct {
	request.Notice
	// Subject holds no user's text, so it is safe in a header.
	Subject string
	// Link is where to go next, and Portal the portal's own URL.
	Link, Portal string
}

// TopicTest is the topic of an admin's test, which is about no request.
const TopicTest request.Topic = "test"

// Compose makes the message for a notice.
func Compose(n request.Notice, portal string) Message {
	m := Message{Notice: n, Subject: n.Headline() + ": " + n.Title, Link: portal + "/requests/" + string(n.Request), Portal: portal}
	resourceIsReady := n.Phase == request.Done && n.Topic == request.TopicDone && !n.Deletes && !n.Forgets && !n.AboutTransfer()
	if resourceIsReady || !n.AboutRequest() {
		m.Link = portal + "/resources/" + n.Resource.String()
	}
	if n.Batch != "" {
		m.Link = portal + "/bundles/" + string(n.Batch)
	}
	if account := n.ServiceAccount(); account != "" {
		m.Link = portal + "/service-accounts/" + account
	}
	return m
}

// Redacted says only that there is news, for someone whose right to know it cannot be confirmed.
func Redacted(n request.Notice, portal string) Message {
	return Message{
		Notice:  request.Notice{ID: n.ID, At: n.At},
		Subject: "You have a notification", Link: portal + "/notifications", Portal: portal,
	}
}

// Test is what an admin's test sends.
func Test(id string, by request.Person, at time.Time, portal string) Message {
	return Message{
		Notice:  request.Notice{ID: id, Topic: TopicTest, At: at, By: by, Words: "This is a test. If you can read it, the target works."},
		Subject: "Test notification", Link: portal, Portal: portal,
	}
}

// speaker is who wrote the words, on one line.
func (m Message) speaker() string {
	return strings.Join(strings.Fields(printable(cmp.Or(m.By.Name, "Sutler"))), " ")
}

// maxChatWords, in characters, keeps even fully escaped words within the 4,000 at which Slack
// splits a message, which would leave the second half outside its code block.
const maxChatWords = 600

// chatWords are the words after their speaker's name, cut short for a chat. They are not escaped.
func (m Message) chatWords() string {
	words := m.speaker() + ": " + printable(m.Words)
	if short := fmt.Sprintf("%.*s", maxChatWords, words); short != words {
		return short + "…"
	}
	return words
}

// printable leaves \n as the only way to end a line, and nothing that could reorder the text around it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return '\n'
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return ' '
		}
		return r
	}, text)
}
