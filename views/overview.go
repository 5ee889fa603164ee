package views

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/ui"
)

// Overview is the admins' page.
type Overview struct {
	portal.Overview
	// Said is the result of what was just done to a target, if anything, and Failed whether it is a bad one.
	Said   string
	Failed bool
}

func (v Overview) spans() (tabs []ui.Tab) {
	for _, days := range portal.OverviewSpans {
		tabs = append(tabs, ui.Tab{Label: count(days, "day"), URL: "/overview?days=" + strconv.Itoa(days), Current: days == len(v.Days)})
	}
	return tabs
}

func (v Overview) queue() (points []ui.Datum, total int) {
	for _, phase := range []request.Phase{request.Planning, request.InReview, request.Approved, request.Applying, request.Held, request.Failed, request.Interrupted} {
		n, look := v.Open[phase], phaseStatuses[phase]
		points, total = append(points, ui.Datum{Label: look.label, Text: number(n), URL: "/requests?phase=" + string(phase), Value: float64(n), Tone: look.tone}), total+n
	}
	return points, total
}

func (v Overview) stopped() int {
	return v.Open[request.Held] + v.Open[request.Failed] + v.Open[request.Interrupted]
}

func (v Overview) daily(tone ui.Tone, of func(portal.Day) (float64, string)) (points []ui.Datum) {
	for _, day := range v.Days {
		value, text := of(day)
		points = append(points, ui.Datum{Label: day.Start.Format("2 Jan"), Text: text, Value: value, Tone: tone})
	}
	return points
}

func failures(day portal.Day) (float64, string) {
	return float64(day.Failures), count(day.Failures, "failure")
}

func timeToReady(day portal.Day) (float64, string) {
	if len(day.Ready) == 0 {
		return 0, "none done"
	}
	return day.TimeToReady(50).Seconds(), fmt.Sprintf("%s (%s done)", ui.Duration(day.TimeToReady(50)), number(len(day.Ready)))
}

// audience says whom a target tells what. It never shows a URL, which is a secret.
func audience(t notify.Target) string {
	if t.Name == notify.People {
		return "Mails each person their own notifications."
	}
	parts := []string{map[notify.Channel]string{notify.Mail: "Mail to " + strings.Join(t.Recipients, ", "), notify.Slack: "Chat", notify.Webhook: "Signed webhook"}[t.Channel]}
	for i, list := range [][]string{words(t.Topics), t.Environments, t.Teams, t.Kinds} {
		if len(list) > 0 {
			parts = append(parts, []string{"topics", "environments", "teams", "kinds"}[i]+": "+strings.Join(list, ", "))
		}
	}
	return strings.Join(parts, " · ")
}
