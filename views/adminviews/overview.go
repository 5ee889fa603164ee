package adminviews

import (
	"fmt"
	"strconv"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Overview is the view model of the overview.
type Overview struct {
	admin.Overview
	Overdrawn []platform.Pool
	// Targets takes the place of the portal's list.
	Targets []Target
	// TestResult says how the test went that was just sent to a target, if any.
	TestResult string
	TestFailed bool
}

// Target is a target of notifications, and how its deliveries have gone.
type Target struct {
	Name string
	// Audience says whom it tells what.
	Audience               string
	Sent, Waiting, GivenUp int
	// Problem is why the latest delivery that has not arrived did not, or "".
	Problem string
	// Unknown are the names in its filter that the catalog lacks.
	Unknown []string
}

// spans are the tabs that choose how many days are shown.
func (v Overview) spans() (tabs []ui.Tab) {
	for _, days := range admin.OverviewSpans {
		tabs = append(tabs, ui.Tab{Label: ui.Count(days, "day"), URL: "/overview?days=" + strconv.Itoa(days), Current: days == len(v.Days)})
	}
	return tabs
}

var openPhases = []request.Phase{
	request.Planning, request.InReview, request.Approved, request.Applying, request.Held, request.Failed, request.Interrupted,
}

// queue returns a bar for each phase that an open request can be in, and their sum.
func (v Overview) queue() (bars []ui.Datum, total int) {
	for _, phase := range openPhases {
		n, status := v.Open[phase], widgets.PhaseStatus(phase)
		bars = append(bars, ui.Datum{
			Label: status.Label,
			Text:  ui.Number(n),
			URL:   "/requests?phase=" + string(phase),
			Value: float64(n),
			Tone:  status.Tone,
		})
		total += n
	}
	return bars, total
}

// stopped counts the requests that need a person to go on.
func (v Overview) stopped() int {
	return v.Open[request.Held] + v.Open[request.Failed] + v.Open[request.Interrupted]
}

// readySummary goes beside the median time to ready.
func (v Overview) readySummary() string {
	return "median of " + ui.Count(len(v.Whole.Ready), "request") + "; 90% within " + ui.Duration(v.Whole.TimeToReady(90))
}

// daily returns a column for each day, with the value and the words that of gives for it.
func (v Overview) daily(tone ui.Tone, of func(admin.Period) (float64, string)) (points []ui.Datum) {
	for _, day := range v.Days {
		value, text := of(day)
		points = append(points, ui.Datum{Label: day.Start.Format("2 Jan"), Text: text, Value: value, Tone: tone})
	}
	return points
}

func failures(day admin.Period) (float64, string) {
	return float64(day.Failures), ui.Count(day.Failures, "failure")
}

func timeToReady(day admin.Period) (float64, string) {
	if len(day.Ready) == 0 {
		return 0, "none done"
	}
	return day.TimeToReady(50).Seconds(), fmt.Sprintf("%s (%s done)", ui.Duration(day.TimeToReady(50)), ui.Number(len(day.Ready)))
}
