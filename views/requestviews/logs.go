package requestviews

import (
	"fmt"
	"regexp"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
)

// Log is a stretch of what one run of the engine wrote.
type Log struct {
	Run      request.RunID
	Request  request.ID
	Revision int
	// Purpose is the run's purpose as it is stored, and Title the same for a reader.
	Purpose, Title string
	Result         request.Result
	Started, Ended time.Time
	// First is the number of the first of Lines, from 0, and Next that of the line to ask for next.
	First, Next int
	Lines       []string
}

// textPath is the whole log as text.
func (l Log) textPath() string { return paths.Request(l.Request) + "/runs/" + string(l.Run) }

// nextPath is polled for the lines that follow.
func (l Log) nextPath() string { return fmt.Sprintf("%s/log?from=%d", l.textPath(), l.Next) }

var runStatuses = map[request.Result]ui.Status{
	request.Running:   {Tone: ui.Busy, Label: "Running"},
	request.Succeeded: {Tone: ui.Good, Label: "Finished"},
	request.Errored:   {Tone: ui.Bad, Label: "Failed"},
	request.Unseen:    {Tone: ui.Plain, Label: "Stopped"},
}

// hasDuration reports whether the run was seen to end.
func (l Log) hasDuration() bool { return l.Result == request.Succeeded || l.Result == request.Errored }

// logStartsOpen reports whether the i-th log is shown unfolded.
// Only the newest is, and not for a plan that went well or a request that is closed.
func (v Detail) logStartsOpen(i int) bool {
	return i == 0 && v.Closed == nil && (v.Logs[i].Result != request.Succeeded || v.Current.Apply != nil)
}

// lineTones colour the engine's lines as it does on a terminal. The first that matches counts.
var lineTones = []struct {
	pattern *regexp.Regexp
	tone    ui.Tone
}{
	{regexp.MustCompile(`^Error|: (Plan to (delete|replace)|Destroying\.\.\.|Destruction complete|\w+ errored)`), ui.Bad},
	{regexp.MustCompile(`^Warning|: (Plan to update|Modifying\.\.\.|Drift detected)`), ui.Wait},
	{regexp.MustCompile(`^(Plan:|Apply complete)|: (Plan to create|\w+ complete)`), ui.Good},
	{regexp.MustCompile(`: (Creating|Provisioning|Still \w+)`), ui.Busy},
}

func lineTone(line string) ui.Tone {
	for _, rule := range lineTones {
		if rule.pattern.MatchString(line) {
			return rule.tone
		}
	}
	return ui.Plain
}
