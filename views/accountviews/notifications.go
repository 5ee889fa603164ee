package accountviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/notices"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
)

// Notifications is the view model of a page of a person's notices.
type Notifications struct {
	notices.Notices
	// Items takes the place of the portal's list.
	Items []Notification
}

// Notification is a notice, and whether the reader has yet to read it.
type Notification struct {
	request.Notice
	Unread bool
}

// path is the page that the notice is about.
func (n Notification) path() string {
	if n.Batch != "" {
		return paths.Bundle(n.Batch)
	}
	if n.AboutRequest() {
		return paths.Request(n.Request)
	}
	if account := n.ServiceAccount(); account != "" {
		return paths.ServiceAccount(account)
	}
	return paths.Resource(n.Resource)
}

// explanation is what Sutler itself says. Unlike a person's words, it is shown in full.
func (n Notification) explanation() string {
	if n.By.ID != "" {
		return n.Next
	}
	return strings.TrimSpace(n.Words + " " + n.Next)
}

// offersMarkRead is true only on the first page, since the button marks all up to the newest notice that is shown.
func (v Notifications) offersMarkRead(f page.Frame) bool {
	return f.Unread > 0 && len(v.Items) > 0 && f.Location().Chosen("after") == ""
}

var topicLooks = map[request.Topic]ui.Look{
	request.TopicReview:    {Tone: ui.Wait, Icon: "clock"},
	request.TopicApply:     {Tone: ui.Wait, Icon: "play"},
	request.TopicChanges:   {Tone: ui.Wait, Icon: "pencil"},
	request.TopicComment:   {Tone: ui.Plain, Icon: "comment"},
	request.TopicDone:      {Tone: ui.Good, Icon: "check"},
	request.TopicFailed:    {Tone: ui.Bad, Icon: "alert"},
	request.TopicRejected:  {Tone: ui.Plain, Icon: "cross"},
	request.TopicCancelled: {Tone: ui.Plain, Icon: "cross"},
	request.TopicDrift:     {Tone: ui.Wait, Icon: "tilde"},
	request.TopicOutOfSync: {Tone: ui.Wait, Icon: "tilde"},
	request.TopicUnhealthy: {Tone: ui.Bad, Icon: "alert"},
	request.TopicLease:     {Tone: ui.Wait, Icon: "clock"},
	request.TopicApproved:  {Tone: ui.Wait, Icon: "check"},
	request.TopicDelayed:   {Tone: ui.Wait, Icon: "clock"},
	request.TopicAmended:   {Tone: ui.Plain, Icon: "pencil"},
	request.TopicRetried:   {Tone: ui.Plain, Icon: "play"},
	request.TopicToken:     {Tone: ui.Wait, Icon: "key"},
	request.TopicUnlocked:  {Tone: ui.Wait, Icon: "check"},
}
