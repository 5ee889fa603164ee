package audit

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Query is a filter as a person typed it. A blank field selects everything.
type Query struct {
	Actor  string `query:"actor" doc:"Part of a name or an email address, or a user's ID."`
	Target string `query:"target" doc:"Part of a resource, a request's ID or a seal."`
	Team   string `query:"team"`
	Action string `query:"action"`
	Result string `query:"result"`
	From   string `query:"from" doc:"The first day, in UTC, or an RFC 3339 time."`
	To     string `query:"to" doc:"The last day, in UTC, or an RFC 3339 time."`
}

// Values holds the fields that are filled in, under their names in a URL.
func (q Query) Values() url.Values {
	values := url.Values{
		"actor": {q.Actor}, "target": {q.Target}, "team": {q.Team},
		"action": {q.Action}, "result": {q.Result}, "from": {q.From}, "to": {q.To},
	}
	maps.DeleteFunc(values, func(_ string, value []string) bool { return value[0] == "" })
	return values
}

// Filter selects entries. A zero field selects everything.
type Filter struct {
	// Actor and Target are in lower case, and match a part of Entry.ActorText and Entry.TargetText.
	Actor, Target, Team string
	Action              Action
	Result              Result
	// From and To are both included.
	From, To time.Time
}

// ActorText is what a filter on the actor looks in.
func (e Entry) ActorText() string {
	return strings.ToLower(e.Actor + "\n" + e.ActorEmail + "\n" + e.ActorID)
}

// TargetText is what a filter on the target looks in.
func (e Entry) TargetText() string { return e.Resource + "\n" + e.Request + "\n" + e.Seal }

const maxQueryField = 200

// Filter validates the query and turns it into a Filter. Its error lists every field that is wrong.
func (q Query) Filter() (Filter, error) {
	var problems []fault.Problem
	check := func(field string, ok bool, message string) {
		if !ok {
			problems = append(problems, fault.Problem{Field: field, Message: message})
		}
	}
	text := func(field, typed string) string {
		typed = strings.TrimSpace(typed)
		check(field, utf8.ValidString(typed) && len(typed) <= maxQueryField && !strings.ContainsFunc(typed, unicode.IsControl),
			"Keep this to one short line of text.")
		return request.CleanName(typed)
	}
	moment := func(field, typed string, intoDay time.Duration) time.Time {
		t, ok := parseMoment(strings.TrimSpace(typed), intoDay)
		check(field, ok, "Write the year first, as in 2026-03-31, so that day and month cannot be mixed up.")
		return t
	}
	f := Filter{
		Actor: text("actor", q.Actor), Target: text("target", q.Target), Team: text("team", q.Team),
		Action: Action(text("action", q.Action)), Result: Result(text("result", q.Result)),
		From: moment("from", q.From, 0), To: moment("to", q.To, 24*time.Hour-time.Millisecond),
	}
	check("action", f.Action == "" || slices.Contains(Actions, f.Action), "There is no such action. One is request.approve.")
	check("result", f.Result == "" || slices.Contains(Results, f.Result), "Choose ok, refused, started, failed or unknown.")
	check("to", f.To.IsZero() || !f.To.Before(f.From), "This is before the first day.")
	return f, fault.Invalid(problems...)
}

// parseMoment reads a date or an RFC 3339 time. intoDay is added to a date. A blank text gives the zero time.
func parseMoment(text string, intoDay time.Duration) (time.Time, bool) {
	if day, err := time.Parse("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(text)); err == nil {
		return day.Add(intoDay), true
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return t, err == nil || text == ""
}
